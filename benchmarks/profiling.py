"""The videos table at a million rows, and a copy in which every id, title, tag list, link and
count is made distinct. Each figure is the median of three whole processes, from the CSV file to
the HTML file. skrub gets the table from Polars, which is its faster way, and runs with its default
options; dqkit's missing and distinct counts are checked against Polars. The report's cost is the
difference between `dqkit run` on `rules/videos.yml` with and without it.
"""

import sys
from importlib.metadata import version
from pathlib import Path

import polars as pl

import dqkit
from benchmarks.harness import DQKIT, ROOT, markdown, race_processes
from benchmarks.tables import videos

_SKRUB = """import sys, polars, skrub
skrub.TableReport(polars.read_csv(sys.argv[1]), verbose=0).write_html(sys.argv[2])"""


def measure(folder: Path, scale: float) -> str:
    repeated = videos(folder, int(1_000_000 * scale))
    tables = {"videos": repeated, "videos, distinct values": _made_distinct(repeated)}
    profiles, reports = [], []
    for name, path in tables.items():
        _check_counts(path)
        run = [*DQKIT, "run", ROOT / "rules" / "videos.yml", path, "--out", folder / "run"]
        used = race_processes(
            {
                "profile": [*DQKIT, "profile", path, "--out", folder / "profile.html"],
                "skrub": [sys.executable, "-c", _SKRUB, path, folder / "skrub.html"],
                "bare": [*run, "--no-report"],
                "full": run,
            }
        )
        ours, peer, bare, full = (each.seconds for each in used.values())
        profiles.append([name, f"{ours:.2f} s", f"{peer:.2f} s", f"{peer / ours:.1f}x", "2x"])
        size = f"{(folder / 'run' / 'report.html').stat().st_size / 1000:.0f} kB"
        reports.append(
            [name, f"{bare:.2f} s", f"{full:.2f} s", f"{full - bare:.2f} s", "about 2 s", size]
        )
    peer_name = f"skrub {version('skrub')}"
    return "\n\n".join(
        [
            markdown(["Table", "dqkit profile", peer_name, "As fast", "Goal"], profiles),
            markdown(["Table", "Run alone", "With report", "Added", "Goal", "Report"], reports),
        ]
    )


def _made_distinct(path: Path) -> Path:
    place = pl.int_range(pl.len())
    texts = pl.col("video_id", "title", "tags", "thumbnail_link") + place.cast(pl.String)
    counts = pl.col("views", "likes", "dislikes", "comment_total").cast(pl.Int64) + 7 * place
    target = path.with_name("distinct.csv")
    pl.read_csv(path, infer_schema=False).with_columns(texts, counts).write_csv(target)
    return target


def _check_counts(path: Path) -> None:
    table = pl.read_csv(path, infer_schema=False)
    ours = [(each.missing, each.distinct) for each in dqkit.profile(path).data.columns]
    if ours != [(each.null_count(), each.drop_nulls().n_unique()) for each in table]:
        raise AssertionError(f"the profile of {path.name} has wrong counts")
