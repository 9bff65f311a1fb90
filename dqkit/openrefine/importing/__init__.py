"""From an OpenRefine operation history to dqkit rules."""
