"""Turn cells that are known by position into records with named columns."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from dqkit.frames import EXTRA, FAULT
from dqkit.io.layout import Layout

PADDED = "padded"


def cells_from_rows(rows: Sequence[list[str]], width: int) -> pl.DataFrame:
    """The first `width` cells of each row as columns `0`, `1`, …, and the rest in EXTRA."""
    lengths = list(map(len, rows))
    fitted = [row if len(row) == width else (row + [""] * width)[:width] for row in rows]
    flat = pl.Series([cell for row in fitted for cell in row], dtype=pl.String)
    flat = flat.set(flat == "", None)
    columns = {str(at): flat.gather_every(width, at) for at in range(width)}
    if max(lengths, default=0) > width:
        tails = [[cell or None for cell in row[width:]] or None for row in rows]
        columns[EXTRA] = pl.Series(tails, dtype=pl.List(pl.String))
    if min(lengths, default=width) < width:
        columns[PADDED] = pl.Series(lengths) < width
    return pl.DataFrame(columns)


def fold_surplus(cells: pl.DataFrame, width: int) -> pl.DataFrame:
    """Move the columns past `width` into EXTRA."""
    tail = [column for column in cells.get_columns()[width:] if column.null_count() < len(column)]
    if not tail:
        return cells[:, :width]
    surplus = cells[:, width : int(tail[-1].name) + 1]
    used = surplus.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    lists = surplus.filter(used).select(pl.concat_list(pl.all())).to_series()
    return cells[:, :width].hstack([_spread(lists, used).alias(EXTRA)])


def _spread(values: pl.Series, used: pl.Series) -> pl.Series:
    """Put the values back at the rows where `used` holds."""
    return values.gather(pl.select(pl.when(used).then(used.cum_sum() - 1)).to_series())


class Grid:
    """Shapes the cells of one pass over a file, and counts what it finds."""

    def __init__(self, layout: Layout, names: list[str]) -> None:
        self._layout, self._names = layout, names
        self._held_back = 0
        self._started = False
        self.counts: Counter[str] = Counter()

    def shape(self, cells: pl.DataFrame) -> pl.DataFrame:
        cells = self._tidy_surplus(cells)
        cells = self._hold_empty(cells) if len(self._names) == 1 else self._drop_empty(cells)
        if PADDED in cells:
            self.counts["padded_rows"] += int(cells.drop_in_place(PADDED).sum())
        cells.columns = [*self._names, *cells.columns[len(self._names) :]]
        if EXTRA not in cells:
            return cells
        reason = f"the record has more values than the table's {len(self._names)} columns"
        fault = pl.when(pl.col(EXTRA).is_not_null()).then(pl.lit(reason))
        return cells.with_columns(fault.alias(FAULT))

    def _tidy_surplus(self, cells: pl.DataFrame) -> pl.DataFrame:
        """Blank cells after the last value are no surplus."""
        if self._layout.gaps:
            cells = cells.drop(map(str, self._layout.gaps))
        if EXTRA not in cells:
            return cells
        extra = cells.get_column(EXTRA)
        used = extra.is_not_null()
        is_value = (pl.element().str.strip_chars() != "").fill_null(False)
        lists = extra.drop_nulls().list.eval(
            pl.element().filter(is_value.cum_sum(reverse=True) > 0)
        )
        lists = pl.select(pl.when(lists.list.len() > 0).then(lists)).to_series()
        if lists.null_count() == len(lists):
            return cells.drop(EXTRA)
        return cells.with_columns(_spread(lists, used).alias(EXTRA))

    def _drop_empty(self, cells: pl.DataFrame) -> pl.DataFrame:
        empty = _empty_rows(cells)
        if empty is None:
            return cells
        self.counts["empty_lines"] += int(empty.sum())
        return cells.filter(~empty)

    def _hold_empty(self, cells: pl.DataFrame) -> pl.DataFrame:
        """In a table of one column, empty lines are missing values once a value follows."""
        written = ~pl.col(PADDED) if PADDED in cells else pl.repeat(True, pl.len())
        last = cells.select(written.arg_true().last()).item()
        end = 0 if last is None else last + 1
        kept = cells.drop(PADDED, strict=False)[:end]
        if end and self._held_back:
            kept = pl.concat([kept.clear(self._held_back), kept])
        self._held_back = len(cells) - end + (0 if end else self._held_back)
        self.counts["empty_lines"] = self._held_back
        return kept


def _empty_rows(cells: pl.DataFrame) -> pl.Series | None:
    """The rows without a value, or None if there are none."""
    columns = [column for column in cells.get_columns() if column.name != PADDED]
    if not all(column.has_nulls() for column in columns[1:]):
        return None
    empty = columns[0].is_null()
    if PADDED in cells:
        empty |= cells[PADDED] & (columns[0].str.strip_chars() == "")
    for column in columns[1:]:
        empty &= column.is_null()
        if not empty.any():
            return None
    return empty
