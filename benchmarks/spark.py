"""`rules/videos.yml` on ten million rows in ten Parquet files, to Parquet, on `local[*]`.
Both jobs run once in one session, after a warm-up on one file; starting Spark is left out. The
hand-written job keeps no change log, lineage or rejected rows. The change log's share is the time
to order and write `changes.parquet`; finding the changes is part of the pass over the rows.
"""

import time
from pathlib import Path
from typing import Any

import polars as pl

import dqkit
from benchmarks.harness import ROOT, markdown, median_seconds
from benchmarks.tables import videos
from dqkit.engine.spark.session import spark_session
from dqkit.engine.spark.writing import write_parts

RULES = ROOT / "rules/videos.yml"


def by_hand(spark: Any, source: Path, out: Path) -> None:
    from pyspark.sql import functions as sql

    rows = spark.read.parquet(str(source)).where("video_id IS NOT NULL")
    for name in ("views", "likes", "dislikes", "comment_total"):
        rows = rows.withColumn(name, sql.coalesce(name, sql.lit("0")).cast("long"))
    day = sql.to_date(sql.concat("date", sql.lit(".2017")), "dd.MM.yyyy")
    rows = rows.where(sql.col("date").rlike(r"^\d\d\.\d\d$"))
    rows.withColumn("date", sql.date_format(day, "yyyyMMdd")).write.parquet(str(out))


def _digest(path: Path) -> Any:
    hashes = pl.struct(pl.all()).hash() % 2**32
    return pl.scan_parquet(path).select(pl.len(), hashes.sum()).collect(engine="streaming").row(0)


def measure(folder: Path, scale: float) -> str:
    source = folder / "in"
    source.mkdir()
    table = pl.read_csv(videos(folder, int(1_000_000 * scale)), infer_schema=False)
    for number in range(10):
        part = table.with_columns(pl.col("video_id") + str(number))
        part.write_parquet(source / f"{number}.parquet", compression="snappy")
    options: dict[str, Any] = {"format": "parquet", "report": False}
    start = time.perf_counter()
    spark = spark_session(None, None)
    starting = time.perf_counter() - start
    by_hand(spark, source / "0.parquet", folder / "warm")
    dqkit.clean(source / "0.parquet", RULES, out=folder / "spark", spark=spark, **options)

    hand = median_seconds(lambda: by_hand(spark, source, folder / "hand"), 1)
    start = time.perf_counter()
    result = dqkit.clean(source, RULES, out=folder / "spark", spark=spark, **options)
    ours = time.perf_counter() - start
    log = median_seconds(lambda: write_parts(result.run, "changes", folder / "log.parquet"), 1)
    version = spark.version
    spark.stop()
    local = median_seconds(lambda: dqkit.clean(source, RULES, out=folder / "local", **options), 1)
    outputs = ["hand/*.parquet", "spark/clean.parquet/*", "local/clean.parquet"]
    assert len({_digest(folder / name) for name in outputs}) == 1
    return markdown(
        ["", "Seconds", ""],
        [
            (f"PySpark {version} by hand", f"{hand:.1f}", ""),
            ("dqkit on Spark", f"{ours:.1f}", f"{ours / hand:.2f}x that (goal: 2x or less)"),
            ("of which the change log", f"{log:.1f}", f"{log / ours:.0%}"),
            ("dqkit's local engine", f"{local:.1f}", f"{local / hand:.2f}x"),
            ("Starting Spark", f"{starting:.1f}", ""),
        ],
    )
