"""The public functions and objects, which join running to reporting."""
