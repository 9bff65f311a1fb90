"""The rule file format and the steps."""

from dqkit.rules.file import Rules

__all__ = ["Rules"]
