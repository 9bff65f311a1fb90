"""The steps, one module per family. `catalog.FAMILIES` lists the modules."""
