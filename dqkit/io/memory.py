"""A pandas, Polars or Arrow table as a source."""

import sys
from collections.abc import Iterator
from typing import Any

import polars as pl

from dqkit.errors import ReadError
from dqkit.frames import ROW
from dqkit.io.conversion import from_pandas, without_objects
from dqkit.io.limits import check_columns
from dqkit.io.names import name_columns
from dqkit.io.options import ReadOptions
from dqkit.io.source import BATCH_ROWS, Part, Source


class FrameSource(Source):
    """Holds the values as they were when it was opened. NaN counts as missing."""

    name = "frame"

    def __init__(self, table: Any, options: ReadOptions) -> None:
        pandas = sys.modules.get("pandas")
        if pandas and isinstance(table, pandas.Series):
            table = table.to_frame("value" if table.name is None else table.name)
        if pandas and isinstance(table, pandas.DataFrame):
            self.index = table.index
            labels = [_label(label) for label in table.columns]
            columns = [
                from_pandas(column, decimal_comma=options.wants_comma(label))
                for label, (_, column) in zip(labels, table.items(), strict=True)
            ]
        else:
            labels, columns = _columns(table)
        if not columns:
            raise ReadError("the frame has no columns. Give a table with at least one.")
        check_columns(len(columns), self.name)
        names, assumed = name_columns(labels)
        self._frame = pl.DataFrame(dict(zip(names, map(_without_nan, columns), strict=True)))
        self.schema = self._frame.schema
        self.parts = [Part(self.name, len(self._frame), assumed)]
        self._done = 0.0

    def batches(self) -> Iterator[pl.DataFrame]:
        whole = self.collect()
        for start in range(0, len(whole), BATCH_ROWS):
            self._done = min(1.0, (start + BATCH_ROWS) / len(whole))
            yield whole.slice(start, BATCH_ROWS)

    def collect(self) -> pl.DataFrame:
        return self._frame.hstack([pl.int_range(1, len(self._frame) + 1, eager=True).alias(ROW)])

    def progress(self) -> float:
        return self._done


def _label(label: object) -> str:
    if isinstance(label, tuple):
        return " ".join(filter(None, map(str, label)))
    return "" if label is None else str(label)


def _columns(table: Any) -> tuple[list[str], list[pl.Series]]:
    if isinstance(table, pl.LazyFrame):
        table = table.collect()
    if isinstance(table, pl.Series):
        table = table.to_frame(table.name or "value")
    if isinstance(table, pl.DataFrame):
        return table.columns, [without_objects(column) for column in table.get_columns()]
    if hasattr(table, "column_names") and hasattr(table, "__arrow_c_stream__"):
        return table.column_names, [pl.Series(column) for column in table.columns]
    raise ReadError(
        f"a {type(table).__name__} is not a table. "
        "Give a path, a pandas or Polars frame, or a database URL."
    )


def _without_nan(values: pl.Series) -> pl.Series:
    values = values.alias("value")
    return values.fill_nan(None) if values.dtype.is_float() and values.is_nan().any() else values
