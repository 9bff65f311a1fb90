"""The wording of a run's rules, without the values that it could quote of sensitive columns."""

import re

from dqkit.engine.run import Run
from dqkit.rules.step import Step

_HIDDEN = "•••"
# Quoted text, and numbers other than masks and the end of a name.
_LITERALS = [r"(?<!\w)'(?:[^']|'')*'", '"[^"]*"', r"\b(?=9*[0-8])[0-9]+\b"]


def step_wording(run: Run, step: Step) -> dict[str, str | None]:
    """A step's name, description, `where` and note. A note is free text, so it goes as a whole."""
    description = re.sub(r"(?<=\w)\.\.$", ".", step.describe())
    texts = {"name": step.name, "description": description, "where": step.where}
    if not _touches(run, step):
        return texts | {"note": step.note}
    tokens = _bare_values(step)
    return {key: text and _hidden(run, text, tokens) for key, text in texts.items()} | {
        "note": None
    }


def reason_wording(run: Run, reason: str | None) -> str | None:
    if not reason or not _mentions(run, reason):
        return reason
    steps = [each.step for each in run.plan.steps if _touches(run, each.step)]
    return _hidden(run, reason, [value for step in steps for value in _bare_values(step)])


def _bare_values(step: Step) -> list[str]:
    """What a step's wording shows without quotes. A regex can spell out values."""
    return [getattr(step, "regex", None) or "", *getattr(step, "tokens", [])]


def parameters(run: Run) -> dict[str, str]:
    entries = run.plan.rules.steps
    used = str(
        [entries[each.number - 1].fields for each in run.plan.steps if _touches(run, each.step)]
    )
    params = run.summary["params"].items()
    return {name: _HIDDEN if f"${{{name}}}" in used else value for name, value in params}


def _touches(run: Run, step: Step) -> bool:
    if not run.sensitive:
        return False
    columns = getattr(step, "columns", [])
    return columns is None or _mentions(run, f"{step.describe()} {step.where} {columns}")


def _mentions(run: Run, text: str) -> bool:
    return any(re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", text) for name in run.sensitive)


def _hidden(run: Run, text: str, tokens: list[str]) -> str:
    words = (rf"(?<!\w){re.escape(token)}(?!\w)" for token in tokens if token)
    return re.sub(
        "|".join([*words, *_LITERALS]),
        lambda found: found[0] if found[0][1:-1] in run.sensitive else _HIDDEN,
        text,
    )
