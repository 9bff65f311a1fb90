"""A million generated people in households, a quarter of whom come more than once, with typos,
blanks, initials and moves. Each tool runs once, as a whole process from Parquet to Parquet.

Splink has six blocking rules written for the table (benchmarks/matching_splink.py). Its low
precision comes from taking households for one person; a model written to tell relatives apart
would do better. In the last line, one record in twenty has been moved to a single address.
"""

import sys
from importlib.metadata import version
from pathlib import Path

import polars as pl

from benchmarks.harness import markdown, run_process
from benchmarks.matching_tables import generate, pairwise

_MATCH = """import sys, dqkit
dqkit.match_records(sys.argv[1]).to_frame().to_parquet(sys.argv[2], index=False)"""
_ADDRESS = {"street": "1200 Harbor Street", "city": "Millbrook", "zip": "19801"}


def measure(folder: Path, scale: float) -> str:
    table = generate("people", int(1_000_000 * scale), seed=1)
    ours = [sys.executable, "-c", _MATCH]
    runs = {
        "dqkit": (table, ours),
        f"Splink {version('splink')}": (
            table,
            [sys.executable, "-m", "benchmarks.matching_splink", "people"],
        ),
        f"dqkit, {len(table) // 20:,} at one address": (crowded(table), ours),
    }
    rows, seconds = [], []
    for name, (people, command) in runs.items():
        people.drop("truth").write_parquet(folder / "people.parquet")
        usage = run_process([*command, folder / "people.parquet", folder / "clusters.parquet"])
        clusters = pl.read_parquet(folder / "clusters.parquet").to_series()
        scores = (f"{score:.3f}" for score in pairwise(clusters, people["truth"]))
        rows.append([name, *scores, f"{usage.seconds:.1f}", f"{usage.gib:.2f}"])
        seconds.append(usage.seconds)
    header = [
        f"{len(table):,} records",
        "Precision",
        "Recall",
        "F1",
        "Seconds",
        "Peak GiB (goal: under 4)",
    ]
    ratio = f"dqkit is {seconds[1] / seconds[0]:.1f} times as fast (goal: 2)."
    return f"{markdown(header, rows)}\n\n{ratio}"


def crowded(table: pl.DataFrame) -> pl.DataFrame:
    moved = pl.col("truth").rank("ordinal") <= len(table) // 20
    return table.with_columns(
        pl.when(moved).then(pl.lit(value)).otherwise(name).alias(name)
        for name, value in _ADDRESS.items()
    )
