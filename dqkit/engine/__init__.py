"""Runs rules, and keeps the ledger of what they did."""
