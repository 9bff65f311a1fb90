"""A central registry of company facilities, fed by batches of activities."""
