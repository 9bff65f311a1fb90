"""One module per panel, each with a template of the same name."""
