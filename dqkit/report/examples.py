"""Pick a few lines of a run's ledger to show, and hide what is sensitive in them.

The ledger can outgrow memory, so only short stretches of it are ever collected.
"""

import re
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import polars as pl

from dqkit.engine.intake import SOURCE_MARK, clashes
from dqkit.engine.run import Run
from dqkit.frames import as_text
from dqkit.profiling.excerpts import EXAMPLE_LENGTH, excerpt
from dqkit.profiling.masks import mask
from dqkit.profiling.model import conceal
from dqkit.report.checks import first_name
from dqkit.rules.step import Step

Line = dict[str, Any]

_LOOKED_AT = 300
_CONTEXT_COLUMNS = 5
_LITERALS = [r"(?<!\w)'(?:[^']|'')*'", '"[^"]*"', "“[^”]*”", r"\b[0-9]{4,}\b"]


@dataclass
class Rejected:
    """The first rows that were rejected for one reason, as they were read."""

    columns: list[str]
    culprit: str | None
    rows: list[Line]


def step_examples(run: Run, steps: list[Line], most: int) -> list[dict[str, list[Line]]]:
    """For each of the run's first steps, changes and flags that differ from one another."""
    changes = _by_step(run, run.changes, steps, "changed", ["old", "new"], most)
    flags = _by_step(run, run.flags, steps, "flagged", ["value"], most)
    return [{"changes": one, "flags": other} for one, other in zip(changes, flags, strict=True)]


def _by_step(
    run: Run, table: pl.LazyFrame, steps: list[Line], figure: str, cells: list[str], most: int
) -> list[list[Line]]:
    """The table is in the order of the steps, so the figures tell where each one's lines are."""
    found = []
    starts = accumulate((step[figure] for step in steps), initial=0)
    for step, start in zip(steps, starts, strict=False):
        size = min(step[figure], _LOOKED_AT)
        lines = _varied(table.slice(start, size).collect(), cells, most) if size else []
        for line in lines:
            if line["column"] in run.sensitive:
                line |= {name: _concealed(line[name]) for name in cells}
            line["reason"] = without_values(run, line.get("reason"))
        found.append(lines)
    return found


def _varied(lines: pl.DataFrame, cells: list[str], most: int) -> list[Line]:
    """Lines of different shapes first, and then lines of different values."""
    distinct = lines.unique(["column", *cells], keep="first", maintain_order=True)

    def repeats(collapse: bool) -> pl.Series:
        shapes = [mask(distinct[name].str.head(24), collapse) for name in cells]
        return ~pl.DataFrame([distinct["column"], *shapes]).to_struct().is_first_distinct()

    rank = repeats(True).cast(pl.Int8) + repeats(False).cast(pl.Int8)
    return distinct.sort(pl.lit(rank), maintain_order=True).head(most).sort("row").to_dicts()


def rejected_examples(run: Run, reasons: list[Line], most: int) -> list[Rejected]:
    queries = [
        run.rejections.filter(step=each["step"], reason=each["reason"], action=each["action"]).head(
            _LOOKED_AT
        )
        for each in reasons
    ]
    picked = [_varied_rows(query.collect(engine="streaming"), most) for query in queries]
    wanted = sorted({line["row"] for lines in picked for line in lines})
    if not wanted:
        return [Rejected([], None, []) for _ in reasons]
    rows = (
        run.rejected.filter(pl.col("_row").is_in(wanted)).unique("_row").collect(engine="streaming")
    )
    return [_as_read(run, rows, lines) for lines in picked]


def _varied_rows(lines: pl.DataFrame, most: int) -> list[Line]:
    lines = lines.unique("row", keep="first", maintain_order=True)
    varied = _varied(lines, ["value"], most)
    others = lines.filter(~pl.col("row").is_in([line["row"] for line in varied]))
    return sorted(varied + others.head(most - len(varied)).to_dicts(), key=lambda line: line["row"])


def _as_read(run: Run, rows: pl.DataFrame, lines: list[Line]) -> Rejected:
    names = [column.name for column in run.profiles[0].columns]
    step, culprit = lines[0]["step"], lines[0]["column"]
    culprit = culprit and first_name(run, culprit, step)
    places = [rows["_row"].index_of(line["row"]) for line in lines]
    surplus = rows["_extra"].gather(places).count() > 0
    shown = names[: _CONTEXT_COLUMNS - 2 * surplus]
    if surplus and names[-1] not in shown:
        shown.append(names[-1])
    if culprit in names and culprit not in shown:
        shown[-1] = culprit
    found = []
    for line, place in zip(lines, places, strict=True):
        # In a malformed record, a sensitive value may have slipped into any column.
        slipped = bool(run.sensitive) and step == 0

        def cell(name: str, hidden: bool, place: int | None = place) -> str | None:
            value = as_text(rows[name].slice(place or 0, 1))[0]
            return _concealed(value) if hidden else value

        cells = [
            cell(name + SOURCE_MARK * clashes(name), slipped or name in run.sensitive)
            for name in shown
        ]
        found.append({**line, "value": None, "cells": cells, "extra": cell("_extra", slipped)})
    return Rejected(shown, culprit, found)


def without_values(run: Run, text: str | None, step: Step | None = None) -> str | None:
    """A rule's wording, with its literals masked if it concerns a sensitive column."""
    if not text or not run.sensitive:
        return text
    about = (
        f"{text} {step.describe()} {step.where} {getattr(step, 'columns', '')}" if step else text
    )
    names = "|".join(map(re.escape, run.sensitive))
    if not re.search(rf"(?i)(?<!\w)(?:{names}|every column)(?!\w)", about):
        return text
    tokens = [re.escape(token) for token in getattr(step, "tokens", []) if token]
    literal = "|".join([*_LITERALS, *(rf"(?<!\w){token}(?!\w)" for token in tokens)])
    return re.sub(
        literal,
        lambda found: found[0] if found[0][1:-1] in run.sensitive else conceal(found[0]),
        text,
    )


def _concealed(value: str | None) -> str | None:
    return value and conceal(excerpt(value, EXAMPLE_LENGTH))
