"""Hands a run's tables to Spark: as DataFrames, and as folders of parts."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa

from dqkit.engine.spark.blocks import Block
from dqkit.engine.spark.hadoop import url_of
from dqkit.engine.spark.run import SparkRun
from dqkit.frames import as_text
from dqkit.io.sinks import csv_sink

# Spark has no unsigned integers, and none of 128 bits.
_WIDER = {pl.UInt8: pl.Int16(), pl.UInt16: pl.Int32(), pl.UInt32: pl.Int64()}
_WIDER_STILL = dict.fromkeys([pl.UInt64, pl.Int128], pl.Decimal(38, 0))


def spark_frame(run: SparkRun, name: str) -> Any:
    from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

    empty = _to_arrow(run.schemas[name].to_frame())
    schema = from_arrow_schema(empty.schema, prefer_timestamp_ntz=True)
    arrow = to_arrow_schema(schema, timezone="UTC")

    def write(blocks: Iterator[Block]) -> Iterator[pa.RecordBatch]:
        for block in blocks:
            yield from _to_arrow(block.data).cast(arrow).to_batches()

    return run.table(name).to_spark(schema, write).toDF(*run.schemas[name])


def _to_arrow(rows: pl.DataFrame) -> pa.Table:
    columns = {f"c{n}": _as_spark_holds_it(each.alias("value")) for n, each in enumerate(rows)}
    return pl.DataFrame(columns).to_arrow(compat_level=pl.CompatLevel.oldest())


def _as_spark_holds_it(values: pl.Series) -> pl.Series:
    wider: dict[Any, pl.DataType] = {**_WIDER, **_WIDER_STILL}  # type: ignore[dict-item]
    if values.dtype.base_type() in wider:
        return values.cast(wider[values.dtype.base_type()])
    return (
        as_text(values) if values.dtype in (pl.Categorical, pl.Enum, pl.Time, pl.Null) else values
    )


def write_parts(run: SparkRun, name: str, folder: Path) -> None:
    """Write a table as parts whose names are in the order of the rows."""
    if folder.suffix == ".parquet":
        spark_frame(run, name).write.parquet(url_of(folder))
    else:
        _csv_text(run, name).write.option("lineSep", "\n").text(url_of(folder))
    for path in list(folder.iterdir()):
        if path.name.startswith("part-") and path.stat().st_size:
            number = int(path.name.split("-")[1])
            path.rename(folder / f"part-{number:06}{folder.suffix}")
        else:
            path.unlink()
    if not any(folder.iterdir()):
        header = io.BytesIO()
        with csv_sink(header, run.schemas[name], folder):
            (folder / "part-000000.csv").write_bytes(header.getvalue())


def _csv_text(run: SparkRun, name: str) -> Any:
    """Chunks of text from dqkit's own CSV writer, so that parts read as the local file does."""
    schema = run.schemas[name]

    def write(blocks: Iterator[Block]) -> Iterator[pa.RecordBatch]:
        file = io.BytesIO()

        def written() -> pa.RecordBatch:
            # Spark ends each chunk with a line break.
            text = file.getvalue()[:-1].decode()
            file.truncate(file.seek(0))
            return pa.record_batch({"text": [text]})

        with csv_sink(file, schema, Path(name)) as add:
            yield written()
            for block in blocks:
                add(block.data)
                yield written()

    return run.table(name).to_spark("text string", write)
