"""Steps that do exactly as OpenRefine does, for what an imported history cannot say otherwise."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Literal

import polars as pl
from pydantic import Field

from dqkit.errors import DqkitError
from dqkit.frames import PRIVATE
from dqkit.openrefine.expression import Cell, expression
from dqkit.openrefine.facets import Choices, Facet, Grel, Search, Span
from dqkit.openrefine.grel.arrays import display
from dqkit.openrefine.grel.values import (
    CONTROLS_AND_SPACE,
    ERROR,
    Error,
    Json,
    JsonArray,
    Value,
    guess_number,
    identity,
    is_blank,
    to_text,
)
from dqkit.openrefine.step_parts import Edit, Splitting, per_distinct_cells, refuse_table
from dqkit.openrefine.table import Table, stored
from dqkit.rules.fields import Column, NewColumn, OnFail
from dqkit.rules.scope import Scope
from dqkit.rules.step import Outcome, RowStep, Step, Test, WholeStep, listed


def _storable(value: Value) -> Value:
    if isinstance(value, JsonArray) or (
        isinstance(value, Json) and isinstance(value.content, dict)
    ):
        return to_text(value)
    return value if isinstance(value, str | int | float | datetime | Error | None) else ERROR


class _Transform(Step):
    column: Column
    expression: Grel
    into: NewColumn | None = None
    on_error: Literal["keep", "blank", "store"] = "keep"
    repeat: int = Field(default=0, ge=0, le=1000)
    keep_types: bool = False

    def prepare(self, scope: Scope) -> None:
        refuse_table(self, [self.expression])

    def describe(self) -> str:
        return f"Work out {self.into or self.column} by the GREL {self.expression}."

    def _transform(self, table: Table, only: str | None = None) -> dict[str, pl.Series]:
        evaluate = expression(self.expression).on(table, self.column)
        values = list(table[self.into or self.column])
        for row, old in enumerate(table[self.column]):
            if only is None or table[only][row] == "true":
                values[row] = self._cell(evaluate, row, old)
        return stored(self.into or self.column, values, self.keep_types)

    def _cell(self, evaluate: Callable[[int, Value], Value], row: int, old: Value) -> Value:
        result = evaluate(row, old)
        if result is None or isinstance(result, Cell):
            return result and result.value
        new = _storable(result)
        if isinstance(new, Error) and self.on_error != "store":
            new = old if self.on_error == "keep" else None
        for _ in range(self.repeat):
            if identity(new) == identity(old):
                break
            if isinstance(again := _storable(evaluate(row, new)), Error):
                break
            old, new = new, again
        return new


class GrelStep(_Transform, RowStep):
    """Sets `column`, or the new column `into`, to a GREL expression in which `value` is its cell.

    `on_error` says whether a cell whose result is an error gets the old value, a blank or the
    error's message. `repeat` applies the expression that many more times, until nothing changes.
    With `keep_types`, a column `NAME (type)` tells later GREL which cells are numbers, dates,
    booleans or empty texts.
    """

    keyword = "grel"

    def apply(self, batch: pl.DataFrame) -> Outcome:
        reading = [(expression(self.expression), self.column)]
        return Outcome(per_distinct_cells(batch, reading, self._transform))


class GrelTable(_Transform, WholeStep):
    """As `grel`, for an expression that uses `rowIndex`, `row.record` or `facetCount`.

    It edits the rows in which the column `only` is true. Values of `key` start records.
    """

    keyword = "grel_table"
    takes_where = False
    only: Column | None = None
    key: Column | None = None

    def apply(self, batch: pl.DataFrame) -> Outcome:
        return Outcome(self._transform(Table(batch, self.key), self.only))


class _Facets(Step):
    into: NewColumn
    choices: list[Choices] = Field(default_factory=list)
    searches: list[Search] = Field(default_factory=list)
    spans: list[Span] = Field(default_factory=list)

    @property
    def facets(self) -> list[Facet]:
        return [*self.choices, *self.searches, *self.spans]

    def prepare(self, scope: Scope) -> None:
        if not self.facets:
            raise DqkitError('give "choices", "searches" or "spans".')
        refuse_table(self, [facet.expression for facet in self.facets])

    def describe(self) -> str:
        return f"Select rows by facets on {listed(f.column or 'rows' for f in self.facets)}."

    def _all(self, verdicts: Iterable[list[bool]]) -> dict[str, pl.Series]:
        passed = [all(row) for row in zip(*verdicts, strict=True)]
        return {self.into: pl.Series(passed, dtype=pl.Boolean)}


class FacetStep(_Facets, RowStep):
    """Sets the column `into` to whether a row passes all of some OpenRefine facets.

    `choices` are text facets, `searches` are text filters, and `spans` are numeric and timeline
    facets. Each has a `column` and optionally a GREL `expression`.
    """

    keyword = "facet"

    def apply(self, batch: pl.DataFrame) -> Outcome:
        reading = [(expression(facet.expression), facet.column) for facet in self.facets]
        return Outcome(per_distinct_cells(batch, reading, self._select))

    def _select(self, table: Table) -> dict[str, pl.Series]:
        return self._all(facet.rows(table) for facet in self.facets)


class FacetTable(_Facets, WholeStep):
    """As `facet`, for facets that need the whole table. With `records`, it picks whole records."""

    keyword = "facet_table"
    takes_where = False
    key: Column | None = None
    records: bool = False

    def apply(self, batch: pl.DataFrame) -> Outcome:
        table = Table(batch, self.key)
        return Outcome(self._all(self._verdicts(facet, table) for facet in self.facets))

    def _verdicts(self, facet: Facet, table: Table) -> list[bool]:
        rows = facet.rows(table)
        if not self.records:
            return rows
        passed = [facet.record_passes(rows[r.start : r.stop]) for r in table.records]
        return [passed[number] for number in table.record_numbers]


class MassEdit(RowStep):
    """OpenRefine's mass edit: a cell whose `expression` gives one of `from` becomes `to`."""

    keyword = "refine_edit"
    column: Column
    expression: Grel = "value"
    edits: list[Edit]
    keep_types: bool = False
    _targets: dict[object, Value]

    def prepare(self, scope: Scope) -> None:
        refuse_table(self, [self.expression])
        self._targets = {}
        for edit in self.edits:
            keys = [*filter(None, edit.from_), *[""] * edit.blank, *[ERROR] * edit.error]
            try:
                self._targets |= dict.fromkeys(keys, edit.value())
            except ValueError:
                raise DqkitError(f'"{edit.to}" is not an ISO date.') from None

    def describe(self) -> str:
        return f"Replace values of {self.column} by a list of {len(self.edits):,}."

    def apply(self, batch: pl.DataFrame) -> Outcome:
        reading = [(expression(self.expression), self.column)]
        return Outcome(per_distinct_cells(batch, reading, self._edit))

    def _edit(self, table: Table) -> dict[str, pl.Series]:
        found = expression(self.expression).values(table, self.column)
        keys = (ERROR if isinstance(value, Error) else display(value) for value in found)
        values = list(map(self._targets.get, keys, table[self.column]))
        return stored(self.column, values, self.keep_types)


class SplitColumn(Splitting, RowStep):
    """Splits a column into `into` at `separator`, at a Java `regex` or by `lengths`, untrimmed.

    With `limit`, the last of that many parts takes the rest. With `guess_numbers`, `007` is 7.
    A row with more parts than `into` has names fails.
    """

    keyword = "refine_split"
    into: list[NewColumn]
    limit: int = 0
    guess_numbers: bool = False
    on_fail: OnFail = "reject"

    def describe(self) -> str:
        return f"Split {self.column} into {listed(self.into) or 'no columns'}."

    def apply(self, batch: pl.DataFrame) -> Outcome:
        made = per_distinct_cells(batch, [(expression("value"), self.column)], self._split)
        reason = f"{self.column} has more than {len(self.into)} parts"
        return Outcome(made, [Test(self.column, made.pop(PRIVATE), reason, self.on_fail)])

    def cell_parts(self, value: Value) -> list[Value]:
        parts = [] if is_blank(value) else self.parts(to_text(value), self.limit)
        return [guess_number(part) for part in parts] if self.guess_numbers else parts

    def _split(self, table: Table) -> dict[str, pl.Series]:
        rows = [self.cell_parts(value) for value in table[self.column]]
        made = {PRIVATE: pl.Series([len(row) > len(self.into) for row in rows], dtype=pl.Boolean)}
        for place, name in enumerate(self.into):
            values = [row[place] if place < len(row) else None for row in rows]
            made |= stored(name, values, self.keep_types)
        return made


class AsCreated(RowStep):
    """Reads a column as OpenRefine's options `trim` and `guess_numbers` do in a new project."""

    keyword = "refine_read"
    column: Column
    trim: bool = False
    guess_numbers: bool = False
    keep_types: bool = False

    def describe(self) -> str:
        return f"Read {self.column} as OpenRefine did."

    def apply(self, batch: pl.DataFrame) -> Outcome:
        return Outcome(per_distinct_cells(batch, [(expression("value"), self.column)], self._read))

    def _read(self, table: Table) -> dict[str, pl.Series]:
        values = table[self.column]
        if self.trim:
            values = [text and to_text(text).strip(CONTROLS_AND_SPACE) for text in values]
        if self.guess_numbers:
            values = [text and guess_number(to_text(text)) for text in values]
        return stored(self.column, values, self.keep_types)
