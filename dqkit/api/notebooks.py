"""Helps the shipped notebooks take papermill's parameters safely."""

import ast
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dqkit.errors import DqkitError, hint


def extra_parameters(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """What papermill passed that the notebook does not declare. Papermill itself only warns."""
    declared, passed = _parameter_names(namespace)
    return {name: namespace[name] for name in passed if name not in declared}


def rule_parameters(namespace: Mapping[str, Any], rules: Any) -> dict[str, Any]:
    """The notebook's `params`, and the rules' own parameters passed as in `-r year 2018`."""
    from dqkit.api.running import as_rules

    extra, known = extra_parameters(namespace), list(as_rules(rules).section("params") or ())
    declared, passed = _parameter_names(namespace)
    faults = _unknown(passed, [*known, *declared])
    faults += [
        f'"{name}" is a parameter of both the notebook and the rules. Rename that of the rules.'
        for name in passed
        if name in known and name not in extra
    ]
    if not isinstance(namespace["params"], Mapping):
        faults.append('Pass each parameter of the rules on its own, as in "-r year 2018".')
    if faults:
        raise DqkitError("\n".join(faults))
    return {**namespace["params"], **extra}


def file_stem(source: object) -> str:
    """A plain name for the files that are made for a source."""
    return re.sub(r"\W+", "-", Path(str(source)).stem).strip("-")[-60:] or "table"


def refuse_extra_parameters(namespace: Mapping[str, Any]) -> None:
    """For a notebook that takes only the parameters which it declares."""
    declared, passed = _parameter_names(namespace)
    if faults := _unknown(passed, declared):
        raise DqkitError("\n".join(faults))


def _unknown(passed: list[str], known: list[str]) -> list[str]:
    return [f'There is no parameter "{n}". {hint(n, known)}' for n in passed if n not in known]


def _parameter_names(namespace: Mapping[str, Any]) -> tuple[list[str], list[str]]:
    """The names set in the parameters cell, and in the cell that papermill puts after it."""
    cells = list(namespace.get("In", ()))
    for place, cell in enumerate(cells):
        if cell.startswith("# Parameters\n"):
            return _assigned(cells[place - 1]), _assigned(cell)
    return [], []


def _assigned(code: str) -> list[str]:
    names = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]
