"""The formats that dqkit writes. Each opens on a file, and gives a function that takes batches."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import polars as pl

from dqkit.frames import as_text

Write = Callable[[pl.DataFrame], None]

_HELD_BYTES = 4 * 2**20
_HELD_ROWS = 100_000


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
    """Small batches are held and joined. If they are all there is, Polars writes them at once."""
    held = [pl.DataFrame(schema=schema)]
    stream = None

    def write(batch: pl.DataFrame) -> None:
        held.append(batch)
        if sum(map(len, held)) >= _HELD_ROWS or sum(f.estimated_size() for f in held) > _HELD_BYTES:
            flush()

    def flush() -> None:
        import pyarrow.parquet as pq

        nonlocal stream
        table = pl.concat(held).to_arrow(compat_level=pl.CompatLevel.oldest())
        stream = stream or pq.ParquetWriter(file, table.schema, compression="zstd")
        stream.write_table(table)
        del held[1:]

    try:
        yield write
        if stream is None:
            pl.concat(held).write_parquet(file)
        else:
            flush()
            stream.close()
    finally:
        if stream is not None:
            with suppress(OSError):
                stream.close()


def xlsx_sink(file: BinaryIO, schema: pl.Schema, path: Path) -> AbstractContextManager[Write]:
    from dqkit.io.xlsx import open_sheet

    return open_sheet(file, schema, path)


SINKS: dict[str, Callable[[BinaryIO, pl.Schema, Path], AbstractContextManager[Write]]] = {
    ".csv": csv_sink,
    ".parquet": parquet_sink,
    ".xlsx": xlsx_sink,
}
