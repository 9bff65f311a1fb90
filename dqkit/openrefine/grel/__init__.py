"""GREL, OpenRefine's expression language, as OpenRefine 3.6 evaluates it."""
