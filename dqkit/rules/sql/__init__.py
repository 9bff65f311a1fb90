"""Conditions and derived values: SQL expressions over one row."""
