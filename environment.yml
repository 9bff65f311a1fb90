# conda env create -f environment.yml && conda activate dqkit && pytest
name: dqkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  # For Spark and OpenRefine.
  - openjdk=17
  # The libraries come from PyPI, because conda-forge's Polars and pandas are older than dqkit needs.
  - pip:
      - --editable .[all]
