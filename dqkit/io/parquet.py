"""Parquet files, which keep their types."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from dqkit.io.names import name_columns
from dqkit.io.options import ReadOptions
from dqkit.io.source import BATCH_ROWS
from dqkit.io.table import FileTable


class ParquetTable(FileTable):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path, options)
        self._scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        stored = self._scan.collect_schema()
        names, self.assumed = name_columns(stored.names())
        self.schema = pl.Schema(zip(names, stored.dtypes(), strict=True))

    def chunks(self) -> Iterator[pl.DataFrame]:
        total, rows = self._scan.select(pl.len()).collect().item(), 0
        small = total <= BATCH_ROWS // 4
        for chunk in (
            [self._scan.collect()]
            if small
            else self._scan.collect_batches(chunk_size=BATCH_ROWS // 4)
        ):
            rows += len(chunk)
            self.done = rows / max(total, 1)
            chunk.columns = self.schema.names()
            yield chunk
