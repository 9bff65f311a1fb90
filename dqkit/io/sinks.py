"""The formats that dqkit writes. Each opens on a file, and gives a function that takes batches."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from queue import Full, Queue
from typing import BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from dqkit.frames import as_text, compacted

Write = Callable[[pl.DataFrame], None]

_FEW_ROWS = 30_000


@contextmanager
def csv_sink(file: BinaryIO, schema: pl.Schema, path: Path) -> Iterator[Write]:
    plain = all(dtype == pl.String or dtype.is_integer() for dtype in schema.values())

    def write(batch: pl.DataFrame) -> None:
        if not plain or len(schema) == 1:
            batch = pl.DataFrame(
                {str(at): as_text(each.alias("value")) for at, each in enumerate(batch)}
            )
        if len(schema) == 1:
            # As "", because readers skip an empty line.
            batch = batch.fill_null("")
        batch.write_csv(file, include_header=False)

    pl.DataFrame(schema=dict.fromkeys(schema, pl.String)).write_csv(file)
    yield write


@contextmanager
def parquet_sink(file: BinaryIO, schema: pl.Schema, path: Path) -> Iterator[Write]:
    """Polars pulls the batches that it writes, so it runs on a thread and is fed by a queue."""
    batches: Queue[pl.DataFrame | None] = Queue(1)

    def pull(*_: object) -> Iterator[pl.DataFrame]:
        while (batch := batches.get()) is not None:
            yield batch

    def offer(batch: pl.DataFrame | None) -> None:
        while not sinking.done():
            with suppress(Full):
                batches.put(batch, timeout=0.05)
                break

    def write(batch: pl.DataFrame) -> None:
        # A few filtered rows keep all the text of their batch alive until a row group is full.
        offer(compacted(batch) if len(batch) < _FEW_ROWS else batch)
        if sinking.done():
            sinking.result()

    with ThreadPoolExecutor(1, thread_name_prefix="dqkit-parquet") as pool:
        sinking = pool.submit(
            register_io_source(pull, schema=schema).sink_parquet, file, compression="snappy"
        )
        try:
            yield write
        finally:
            offer(None)
            # After a failure, Polars' reading thread may still be waiting for a batch.
            with suppress(Full):
                batches.put_nowait(None)
    sinking.result()


def xlsx_sink(file: BinaryIO, schema: pl.Schema, path: Path) -> AbstractContextManager[Write]:
    from dqkit.io.xlsx import open_sheet

    return open_sheet(file, schema, path)


SINKS: dict[str, Callable[[BinaryIO, pl.Schema, Path], AbstractContextManager[Write]]] = {
    ".csv": csv_sink,
    ".parquet": parquet_sink,
    ".xlsx": xlsx_sink,
}
