"""The run history: what each run read and did, and how that moves over time."""
