"""Writing single cells back to a table, where they still hold what was read.

Cells are a frame of `row`, `key` (a list of texts), `column`, `old` and `new`.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import polars as pl

from dqkit.frames import as_text, find_column
from dqkit.io.database.columns import Column
from dqkit.io.database.connection import Database
from dqkit.io.database.dialects import Dialect, dialect_of
from dqkit.io.database.sinks import about
from dqkit.io.database.snapshot import Snapshot
from dqkit.io.database.staging import check_matches, staging
from dqkit.io.database.values import TRUTH, convert, exact_dtype

PENDING, WRITTEN, ALREADY = "to write", "written", "already so"


def preview_cells(
    database: Database, table: str, key: Sequence[str], cells: pl.DataFrame
) -> pl.DataFrame:
    """The cells with what the table holds `now`, and a `status`."""
    with database.reading() as connection, about(database, table):
        target = _Target(dialect_of(connection), table, key, cells)
        return target.judge(cells, target.read()).drop("at")


def write_cells(
    database: Database,
    table: str,
    key: Sequence[str],
    cells: pl.DataFrame,
    before_commit: Callable[[pl.DataFrame], None] | None,
    restoring: bool = False,
) -> pl.DataFrame:
    """Write the cells that nobody has touched, and return all as `preview_cells` does.

    `before_commit` gets the written cells, with `now` as the database spells the new value.
    `restoring` says that the new values once stood in these very cells.
    """
    with database.writing() as connection, about(database, table):
        target = _Target(dialect_of(connection), table, key, cells)
        target.dialect.check_usable(target.table)
        rows = target.read()
        judged = target.judge(cells, rows)
        pending, others = judged.filter(status=PENDING), judged.remove(status=PENDING)
        if pending.is_empty():
            return judged.drop("at")
        keys = target.keys_at(rows, pending["at"].unique())
        # The verdict that counts is the second, on rows that are locked.
        rows = target.read(keys)
        judged = target.judge(pending, rows)
        pending, late = judged.filter(status=PENDING), judged.remove(status=PENDING)
        for (name,), part in pending.group_by("column", maintain_order=True):
            target.update(name, part, rows, restoring)
        written = target.judge(pending, target.read(keys)).with_columns(status=pl.lit(WRITTEN))
        if before_commit:
            before_commit(written.drop("at"))
    return pl.concat([written, late, others]).drop("at").sort("row", "column")


class _Target:
    """The table that cells go to. Its rows are read as numbered columns, the key's first."""

    def __init__(self, dialect: Dialect, table: str, key: Sequence[str], cells: pl.DataFrame):
        self.dialect = dialect
        self.table = dialect.existing_table(table)
        self.key = [find_column(name, self.table.columns) for name in key]
        changed = set(cells["column"].unique()) - set(self.key)
        columns = self.table.columns.values()
        others = [each.name for each in columns if each.name in changed and not each.generated]
        self.names = [*self.key, *others]
        self.dtypes: dict[str, pl.DataType] = {}

    def read(self, keys: pl.DataFrame | None = None) -> pl.DataFrame:
        """All the rows, or else those with these keys, which are then locked."""
        dialect = self.dialect
        if keys is None:
            rows = Snapshot(dialect.fetch_columns(self.table, self.names)).collect()
            self.dtypes = dict(zip(self.names, rows.dtypes, strict=True))
            return rows
        with staging(dialect, self.table, keys.lazy(), self.key) as (stage, _):
            check_matches(dialect, self.table, stage, self.key)
            rest = f"JOIN {stage} AS s ON {dialect.matched(self.key)}{dialect.for_update}"
            return Snapshot(dialect.fetch_columns(self.table, self.names, rest)).collect()

    def keys_at(self, rows: pl.DataFrame, places: pl.Series) -> pl.DataFrame:
        return pl.DataFrame({name: rows[str(at)][places] for at, name in enumerate(self.key)})

    def judge(self, cells: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
        """Add `at` (the place in `rows`), `now` and `status`."""
        cells = self._located(cells.select("row", "key", "column", "old", "new"), rows)
        parts = [cells.clear().with_columns(now=pl.col("old"), status=pl.lit(""))]
        for (name,), part in cells.group_by("column"):
            if name in self.key or name not in self.names:
                reason = "part of the key" if name in self.key else "no such column"
                parts.append(part.with_columns(now=pl.lit(None, pl.String), status=pl.lit(reason)))
                continue
            now = as_text(rows[str(self.names.index(name))].gather(part["at"]))
            status = _status(self.table.columns[name])
            parts.append(part.with_columns(now=now).with_columns(status=status))
        return pl.concat(parts).drop("matches").sort("row", "column")

    def _located(self, cells: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
        places = rows.columns[: len(self.key)]
        columns = dict(zip(places, (self.table.columns[name] for name in self.key), strict=True))
        keys = pl.DataFrame([as_text(rows[at]) for at in places]).with_row_index("at")
        index = keys.group_by(_canonical(pl.col(at), columns[at]).alias(at) for at in places).agg(
            pl.col("at").first(), matches=pl.len()
        )
        ours = {at: _canonical(pl.col("key").list.get(int(at)), columns[at]) for at in places}
        found = cells.with_columns(**ours).join(index, places, "left")
        # Rows of the run that share a key are as doubtful as rows of the table that do.
        matches = pl.col("matches") * pl.col("row").n_unique().over(places)
        return found.with_columns(matches=matches).drop(places)

    def update(self, name: str, cells: pl.DataFrame, rows: pl.DataFrame, restoring: bool) -> None:
        column, values = self.table.columns[name], cells["new"]
        if column.lenient and restoring and column.kind != "text":
            column = replace(column, kind="other")
        if column.kind == "binary" or (column.lenient and column.kind == "other"):
            # Here the database would keep text as text, so it gets the type that it gave.
            dtype = exact_dtype(lambda: [values], self.dtypes[name])
            values = convert(values, dtype or pl.String())
        table = replace(self.table, columns={**self.table.columns, name: column})
        changes = self.keys_at(rows, cells["at"]).hstack([values.alias(name)]).lazy()
        with staging(self.dialect, table, changes, self.key, cells["row"]) as (stage, _):
            self.dialect.update(table, stage, self.key, [name])


def _status(column: Column) -> pl.Expr:
    now, old, new = (_canonical(pl.col(name), column) for name in ("now", "old", "new"))
    return (
        pl.when(pl.col("at").is_null())
        .then(pl.lit("row not found"))
        .when(pl.col("matches") > 1)
        .then(pl.lit("key repeats"))
        .when(now.eq_missing(new))
        .then(pl.lit(ALREADY))
        .when(now.eq_missing(old))
        .then(pl.lit(PENDING))
        .otherwise(pl.lit("changed since"))
    )


def _canonical(text: pl.Expr, column: Column) -> pl.Expr:
    """One spelling for each value of a typed column, so that 1.50 is 1.5."""
    if column.kind == "boolean":
        return text.str.to_lowercase().replace({word: f"{on:d}" for word, on in TRUTH.items()})
    if column.kind in ("integer", "decimal", "float", "instant", "datetime", "time"):
        bare = text.str.replace(r"\+00(:00)?$", "") if column.kind == "instant" else text
        return bare.str.replace(r"^([-0-9: ]+)(?:\.0+|(\.[0-9]*[1-9])0+)$", "${1}${2}")
    return text
