"""Makes the lines of the ledger for one step and one batch."""

import polars as pl

from dqkit.engine.bookkeeping import ROWS
from dqkit.frames import ROW, as_text
from dqkit.rules.cells import constant
from dqkit.rules.step import Test


def flagged_cells(batch: pl.DataFrame, tests: list[Test]) -> pl.DataFrame:
    lines = _in_order([_lines(batch, test) for test in tests])
    return lines.select("row", "column", "value", "reason")


def changed_cells(
    rows: pl.DataFrame, values: dict[str, pl.Series], removed: pl.Series | None
) -> pl.DataFrame | None:
    """The cells whose text differs. A row that the step removes is not changed by it."""
    found, existing = [], set(rows.columns)
    for name, new in values.items():
        if name not in existing:
            continue
        old = rows[name]
        if old.dtype != new.dtype or old.dtype.is_nested() or old.dtype.is_decimal():
            old, new = as_text(old), as_text(new)
        differs = old.ne_missing(new) if removed is None else old.ne_missing(new) & ~removed
        if differs.any():
            places = differs.arg_true()
            texts = {"old": as_text(_pick(old, places)), "new": as_text(_pick(new, places))}
            found.append(_cell_lines(rows, places, name, texts))
    return _in_order(found).drop("place") if found else None


def _pick(values: pl.Series, places: pl.Series) -> pl.Series:
    """Some of the values. Unlike a filter, this lets go of the batch's memory."""
    return values if len(places) == len(values) else values.gather(places)


def _cell_lines(
    rows: pl.DataFrame, places: pl.Series, column: str | None, more: dict[str, pl.Series]
) -> pl.DataFrame:
    named = constant(column, len(places))
    return pl.DataFrame({"place": places, "row": _pick(rows[ROW], places), "column": named, **more})


def _lines(batch: pl.DataFrame, test: Test) -> pl.DataFrame:
    places = test.failed.arg_true()
    count = len(places)
    known = test.column is not None and test.column in batch
    value = as_text(_pick(batch[test.column], places)) if known and test.column else None
    other_row = (
        constant(None, count, pl.Int64) if test.other_row is None else _pick(test.other_row, places)
    )
    more = {
        "value": constant(None, count) if value is None else value,
        "reason": constant(test.reason, count),
        "action": constant(test.action, count),
        "other_row": other_row,
    }
    return _cell_lines(batch, places, test.column, more)


def _in_order(parts: list[pl.DataFrame]) -> pl.DataFrame:
    return parts[0] if len(parts) == 1 else pl.concat(parts).sort("place", maintain_order=True)


def rejected_lines(batch: pl.DataFrame, tests: list[Test]) -> pl.DataFrame:
    """One line for each source row of each removed row, with all its reasons."""
    lines = _in_order([_lines(batch, test) for test in tests])
    if len(tests) > 1:
        reasons = pl.col("reason").str.join("; ")
        merged = lines.group_by("place", maintain_order=True).agg(
            pl.exclude("reason").first(), reasons
        )
        lines = merged.select(lines.columns)
    if ROWS in batch:
        lines = lines.with_columns(row=batch[ROWS].gather(lines["place"])).explode("row")
        lines = lines.filter(pl.col("row") > 0)
    return lines.drop("place")
