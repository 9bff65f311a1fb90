"""Finding values and records that mean the same thing."""
