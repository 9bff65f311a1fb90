import csv

import pytest


@pytest.fixture
def csv_file(tmp_path):
    """Writes rows, the header first, and gives the file."""

    def write(rows, name="input.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
        return tmp_path / name

    return write


@pytest.fixture
def theirs(openrefine, tmp_path):
    """The rows, the header first, that real OpenRefine exports after some operations."""

    def run(source, operations, **options):
        with openrefine.project(source, **options) as project:
            project.apply(operations)
            project.export(tmp_path / "theirs.csv")
        with (tmp_path / "theirs.csv").open(newline="", encoding="utf-8") as file:
            return list(csv.reader(file))

    return run
