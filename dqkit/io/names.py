"""Column names that are distinct, and that cannot be taken for dqkit's own."""

from collections.abc import Mapping, Sequence
from typing import Any

from dqkit.frames import PRIVATE


def name_columns(labels: Mapping[int, str] | Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    """A name for each label (by position), and a note of those that had to be changed."""
    given = labels if isinstance(labels, Mapping) else dict(enumerate(labels))
    wanted = {at: label.replace(PRIVATE, "").replace("\0", "") for at, label in given.items()}
    # A real name is reserved first, so that no made-up name can take it.
    reserved = set(wanted.values())
    names: dict[str, None] = {}
    numbers: dict[str, int] = {}
    renamed = {}
    for at, label in wanted.items():
        name = base = label if label.strip() else f"column_{at + 1}"
        while name in names or (name != label and name in reserved):
            numbers[base] = numbers.get(base, 1) + 1
            name = f"{base}_{numbers[base]}"
        names[name] = None
        if name != given[at]:
            renamed[name] = given[at]
    return list(names), {"renamed_columns": renamed} if renamed else {}
