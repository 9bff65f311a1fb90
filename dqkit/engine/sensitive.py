"""Follows sensitive columns through the steps."""

from collections.abc import Iterator
from typing import Any

from dqkit.frames import data_columns, loose_name
from dqkit.rules.planning import Plan, Planned


def sensitive_columns(plan: Plan) -> set[str]:
    """The columns listed as sensitive, under every name, and all that steps make from them."""
    listed = {loose_name(name) for name in _texts(plan.rules.section("sensitive"))}
    frames = [*(planned.input for planned in plan.steps), plan.output] if listed else []
    found = {name for frame in frames for name in frame.columns if loose_name(name) in listed}
    for planned in plan.steps if found else ():
        found |= _receivers(planned, found)
    # A column that is sensitive under its new name was so under its old one.
    for planned in reversed(plan.steps) if found else ():
        found |= {old for old, new in _renames(planned).items() if new in found}
    return found


def _receivers(planned: Planned, sensitive: set[str]) -> set[str]:
    """The columns into which a step can put sensitive values."""
    if renames := _renames(planned):
        return {new for old, new in renames.items() if old in sensitive}
    fields = planned.step.model_dump(by_alias=True, exclude={"name", "note", "where", "examples"})
    if planned.step.keyword == "swap" or fields.get("from") in list(sensitive):
        columns = set(fields["columns"])
        return columns if (columns | {fields.get("from")}) & sensitive else set()
    # A name can also stand inside an expression.
    mentioned = " ".join(map(loose_name, _texts(fields)))
    if not any(loose_name(name) in mentioned for name in sensitive):
        return set()
    made = set(data_columns(planned.output.columns)) - set(planned.input.columns)
    return made | set(_texts(fields.get("into")))


def _renames(planned: Planned) -> dict[str, str]:
    return planned.step.model_dump()["columns"] if planned.step.keyword == "rename" else {}


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
