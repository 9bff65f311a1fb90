"""What can go wrong between dqkit and OpenRefine."""

from dqkit.errors import DqkitError


class OpenRefineError(DqkitError):
    """OpenRefine is missing, did not answer, or did not do as it was asked."""


class UntranslatableError(DqkitError):
    """The other tool's result cannot be reproduced exactly. The message says why."""
