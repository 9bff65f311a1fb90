"""Steps that do exactly as OpenRefine's operations on the order and shape of rows do."""

from collections.abc import Iterable

import polars as pl
import pyarrow as pa
from pydantic import Field

from dqkit.errors import DqkitError
from dqkit.openrefine import reshaping
from dqkit.openrefine.grel.values import Value, identity, is_blank, to_text
from dqkit.openrefine.reshaping import NewRow
from dqkit.openrefine.sorting import Criterion
from dqkit.openrefine.step_parts import Splitting
from dqkit.openrefine.table import MARKS, Table, stored
from dqkit.rules.fields import Column, Columns, NewColumn, OneOrMore
from dqkit.rules.scope import Scope
from dqkit.rules.step import Outcome, Test, WholeStep, listed


class RefineFillDown(WholeStep):
    """Fills blank cells with the value above. With `key`, not across the start of a record."""

    keyword = "refine_fill_down"
    column: Column
    key: Column | None = None
    keep_types: bool = False

    def describe(self) -> str:
        return f"Fill blank {self.column} with the value above."

    def apply(self, batch: pl.DataFrame) -> Outcome:
        table, values, above = Table(batch), [], None
        for value, key in zip(table[self.column], table[self.key or ""], strict=True):
            new, above = self._next(value, above if is_blank(key) else None)
            values.append(new)
        return Outcome(stored(self.column, values, self.keep_types))

    def _next(self, value: Value, above: Value) -> tuple[Value, Value]:
        """The cell's new value, and what counts as above the next cell."""
        if not is_blank(value):
            return value, value
        return value if above is None else above, above


class RefineBlankDown(RefineFillDown):
    """Blanks cells that repeat the cell above. With `key`, not across the start of a record."""

    keyword = "refine_blank_down"

    def describe(self) -> str:
        return f"Blank {self.column} where it repeats the cell above."

    def _next(self, value: Value, above: Value) -> tuple[Value, Value]:
        if is_blank(value):
            return value, None
        return None if identity(value) == identity(above) else value, value


class RefineSort(WholeStep):
    """Sorts as OpenRefine does, `by` some criteria. With `key`, it sorts whole records.

    A criterion has a `column`, `of` (string, number, date or boolean) and `descending`.
    """

    keyword = "refine_sort"
    takes_where = False
    by: list[Criterion]
    key: Column | None = None

    def describe(self) -> str:
        return f"Sort by {listed(criterion.column for criterion in self.by)}."

    def apply(self, batch: pl.DataFrame) -> Outcome:
        table = Table(batch, self.key)
        groups = table.records if self.key else [range(n, n + 1) for n in range(table.height)]
        for criterion in reversed(self.by):
            groups = criterion.sort(table, groups)
        return Outcome(take=pl.Series([row for group in groups for row in group], dtype=pl.UInt32))


class Reshape(WholeStep):
    takes_where = False
    repeats_rows = True
    keep_types: bool = False

    def rows(self, table: Table) -> Iterable[NewRow]:
        raise NotImplementedError

    def names(self, table: Table) -> list[str]:
        """The columns of the result."""
        return reshaping.with_marks(table)

    def apply(self, batch: pl.DataFrame) -> Outcome:
        table = Table(batch)
        names, rows = self.names(table), list(self.rows(table))
        if len(set(names)) < len(names):
            raise DqkitError("there would be two columns of one name. Rename one first.")
        values: dict[str, pl.Series] = {}
        for name in names:
            typed = self.keep_types and name not in MARKS.values()
            values |= stored(name, [row.cells.get(name) for row in rows], typed)
        # Arrow builds a column of lists many times faster than Polars does.
        sources = pl.Series(pa.array([row.sources for row in rows], pa.list_(pa.uint32())))
        used = pl.int_range(batch.height, dtype=pl.UInt32, eager=True).is_in(
            sources.explode().implode()
        )
        return Outcome(
            values,
            [Test(None, ~used, "nothing is left of the row", "drop")],
            layout={name: name for name in values},
            take=sources.list.first(),
            folded=sources,
        )


class SplitCells(Splitting, Reshape):
    """Splits a cell over the rows of its record, at `separator`, at a `regex` or by `lengths`.

    Rows that it adds are blank in all other columns. Values of `key` start records.
    """

    keyword = "refine_split_cells"
    key: Column

    def describe(self) -> str:
        return f"Split {self.column} over the rows of each record."

    def rows(self, table: Table) -> Iterable[NewRow]:
        return reshaping.split_cells(table, self.column, self.key, lambda t: self.parts(t, 0, "U"))


class JoinCells(Reshape):
    """Joins a record's values of `column` in its first row, and removes the rows left empty."""

    keyword = "refine_join_cells"
    column: Column
    key: Column
    separator: str

    def describe(self) -> str:
        return f"Join the values of {self.column} in each record."

    def rows(self, table: Table) -> Iterable[NewRow]:
        return reshaping.join_cells(table, self.column, self.key, self.separator)


class ColumnsIntoRows(Reshape):
    """Turns `columns` into rows of two columns `into`, for name and value, or of one for the value.

    With `separator`, that one holds the name too. Without `fill_down`, the other columns are
    blank in the rows that it adds.
    """

    keyword = "refine_unpivot"
    columns: Columns
    into: OneOrMore[NewColumn]
    separator: str | None = None
    drop_missing: bool = False
    fill_down: bool = False

    def prepare(self, scope: Scope) -> None:
        if len(self.into) > 2:
            raise DqkitError('"into" names one column or two.')

    def describe(self) -> str:
        return f"Turn {listed(self.columns)} into rows of {listed(self.into)}."

    def names(self, table: Table) -> list[str]:
        return [*(name for name in table.names if name not in self.columns), *self.into]

    def rows(self, table: Table) -> Iterable[NewRow]:
        return reshaping.columns_into_rows(table, self.columns, self._cells, self.fill_down)

    def _cells(self, name: str, value: Value) -> dict[str, Value] | None:
        if value is None and self.drop_missing:
            return None
        if len(self.into) == 2:
            return dict(zip(self.into, [name, value], strict=True))
        if self.separator is not None:
            value = name + self.separator + ("" if value is None else to_text(value))
        return None if value is None else {self.into[0]: value}


class RowsIntoColumns(Reshape):
    """Spreads each run of as many rows of `column` as `into` has names over those columns."""

    keyword = "refine_rows_into_columns"
    column: Column
    into: OneOrMore[NewColumn]

    def describe(self) -> str:
        return f"Spread every {len(self.into)} rows of {self.column} over columns."

    def names(self, table: Table) -> list[str]:
        return [*(name for name in table.names if name != self.column), *self.into]

    def rows(self, table: Table) -> Iterable[NewRow]:
        return reshaping.rows_into_columns(table, self.column, self.into)


class Columnize(Reshape):
    """OpenRefine's "columnize by key/value". `into` gives each value of `keys` its column.

    `notes_into` does the same for the column `notes`. A key that is not listed stops the run.
    """

    keyword = "refine_columnize"
    keys: Column
    values: Column
    into: dict[str, NewColumn]
    notes: Column | None = None
    notes_into: dict[str, NewColumn] = Field(default_factory=dict)

    def describe(self) -> str:
        return f"Spread {self.values} over a column for each value of {self.keys}."

    def names(self, table: Table) -> list[str]:
        others = [n for n in table.names if n not in (self.keys, self.values, self.notes)]
        return [*others, *self.into.values(), *self.notes_into.values()]

    def rows(self, table: Table) -> Iterable[NewRow]:
        columns = self.keys, self.values, self.notes, self.into, self.notes_into
        return reshaping.Columnizer(*columns).rows(table)
