"""Finding the records of a table that describe the same thing. docs/matching.md has the method."""
