"""Functions over columns: masks, figures and findings."""
