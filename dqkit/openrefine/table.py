"""A batch as OpenRefine sees it: cells of mixed type, stars, flags and records.

A cell's text is what OpenRefine would export. Where a later step needs more than that, a
column called `NAME (type)` holds, for each cell that is not plain text, what it is.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import pairwise

import polars as pl

from dqkit.frames import data_columns
from dqkit.openrefine.grel.calendars import exported
from dqkit.openrefine.grel.values import (
    CONTROLS_AND_SPACE,
    Error,
    Value,
    is_blank,
    read_number,
    to_text,
)
from dqkit.rules.cells import present_text

TYPE = " (type)"
MARKS = {"starred": "(starred)", "flagged": "(flagged)"}
SELECTED = "(selected)"


def is_helper(name: str) -> bool:
    return name.endswith(TYPE) or name == SELECTED or name in MARKS.values()


def is_void(value: Value) -> bool:
    """The operations that move cells about take white space for blank, and errors for data."""
    return value is None or (isinstance(value, str) and not value.strip(CONTROLS_AND_SPACE))


class Table:
    def __init__(self, batch: pl.DataFrame, key: str | None = None) -> None:
        """`key` is the column whose values start records."""
        self.batch, self.height, self.key = batch, batch.height, key
        self.names = [name for name in data_columns(batch.columns) if not is_helper(name)]
        self._cells: dict[str, list[Value]] = {}

    def __getitem__(self, name: str) -> list[Value]:
        """A column's values. A column that is not there is all null, as in GREL."""
        if name not in self._cells:
            self._cells[name] = self._read(name)
        return self._cells[name]

    def _read(self, name: str) -> list[Value]:
        if name not in self.batch:
            return [None] * self.height
        texts = present_text(self.batch[name]).to_list()
        if name + TYPE not in self.batch:
            return texts
        kinds = self.batch[name + TYPE].to_list()
        return [
            _typed(text, kind) if kind else text for text, kind in zip(texts, kinds, strict=True)
        ]

    @cached_property
    def records(self) -> list[range]:
        """A record runs on through the rows that have data but no key."""
        columns, keys = [self[name] for name in self.names], self[self.key or self.names[0]]
        starts = [
            row
            for row, key in enumerate(keys)
            if not is_blank(key) or all(is_blank(column[row]) for column in columns)
        ]
        first_key = next((row for row, key in enumerate(keys) if not is_blank(key)), self.height)
        starts = [*range(first_key), *(row for row in starts if row >= first_key), self.height]
        return [range(start, end) for start, end in pairwise(starts)]

    @cached_property
    def record_numbers(self) -> list[int]:
        return [number for number, record in enumerate(self.records) for _ in record]


def _typed(text: str | None, kind: str) -> Value:
    """A cell that another step has edited since it got its type is text again."""
    if text is None:
        return "" if kind == "empty" else None
    if kind == "number":
        number = read_number(text)
        return text if number is None else number
    if kind == "boolean":
        return {"true": True, "false": False}.get(text, text)
    if kind == "error":
        return Error(text)
    with suppress(ValueError):
        if exported(moment := datetime.fromisoformat(kind.removeprefix("date "))) == text:
            return moment
    return text


def _kind(value: Value) -> str | None:
    if value is None or isinstance(value, str):
        return "empty" if value == "" else None
    if isinstance(value, datetime):
        return f"date {value.isoformat()}"
    if isinstance(value, Error):
        return "error"
    return "boolean" if isinstance(value, bool) else "number"


def _exported(value: Value) -> str | None:
    if value is None:
        return None
    return exported(value) if isinstance(value, datetime) else to_text(value)


def stored(name: str, values: Sequence[Value], keep_types: bool) -> dict[str, pl.Series]:
    """The values as a column of text and, if asked for, its column of types."""
    texts = [value or None if type(value) is str else _exported(value) for value in values]
    made = {name: pl.Series(texts, dtype=pl.String)}
    if keep_types:
        made[name + TYPE] = pl.Series([_kind(value) for value in values], dtype=pl.String)
    return made
