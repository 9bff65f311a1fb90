"""Working with OpenRefine: driving a real one, and translating to and from its operations."""
