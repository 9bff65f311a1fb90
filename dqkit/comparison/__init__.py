"""Sets dqkit's result beside other tools' results, and explains each difference."""
