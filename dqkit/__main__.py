"""`python -m dqkit` is the `dqkit` command."""

from dqkit.cli import program

program()
