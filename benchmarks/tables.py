"""Large tables for the benchmarks."""

from pathlib import Path

import polars as pl

import dqkit
from benchmarks.harness import SHARED


def videos(folder: Path, rows: int) -> Path:
    """The well-formed records of GBvideos.csv, repeated, with one cell in a hundred emptied.

    Each repeat gets ids and view counts of its own.
    """
    path = folder / f"videos-{rows}.csv"
    real = pl.from_pandas(dqkit.read(SHARED / "data" / "real" / "GBvideos.csv"))
    real = real.filter(pl.col("_extra").is_null()).drop("_extra")
    gaps = ["video_id", "views", "likes", "dislikes", "comment_total"]
    with path.open("wb") as file:
        for start in range(0, rows, 1_000_000):
            place = pl.int_range(start, min(start + 1_000_000, rows), eager=True)
            repeat = place // real.height
            table = real[place % real.height].with_columns(
                pl.col("video_id") + repeat.cast(pl.String), pl.col("views").cast(pl.Int64) + repeat
            )
            table.with_columns(
                pl.when(place.shuffle(seed) % 100 > 0).then(name) for seed, name in enumerate(gaps)
            ).write_csv(file, include_header=start == 0)
    return path
