"""Speed: a finished run of `rules/videos.yml` on a million rows is compared with a CSV export of
that job, in which one row in a thousand is removed, one in a hundred has another title, and the
rest are shuffled. The time covers reading the source and the export, aligning, explaining, and
writing the folder with its report; the differences found are checked to be those planted. A run
is `dqkit.clean` from file to folder. All are calls in one process; medians of three.

Accuracy: `dqkit.suggest`'s rules beside OpenRefine's fingerprint and Levenshtein clusters with
every merge accepted, on the hospital table of the Raha collection.
"""

from functools import partial
from pathlib import Path

import polars as pl

import dqkit
from benchmarks.harness import ROOT, SHARED, markdown, median_seconds
from benchmarks.tables import videos


def measure(folder: Path, scale: float) -> str:
    return f"{_speed(folder, int(1_000_000 * scale))}\n\n{_hospital()}"


def _speed(folder: Path, rows: int) -> str:
    source, rules, export = videos(folder, rows), ROOT / "rules/videos.yml", folder / "export.csv"
    result, place = dqkit.clean(source, rules), pl.int_range(pl.len())
    clean = result.run.clean.collect()
    kept = clean.filter(place % 1000 > 0)
    title = pl.when(place % 100 == 0).then(pl.lit("planted")).otherwise("title")
    kept.with_columns(title=title).sample(fraction=1, shuffle=True, seed=0).write_csv(export)
    planted = len(range(0, kept.height, 100)), clean.height - kept.height

    def compare(key: list[str] | None) -> None:
        found = dqkit.compare(source, result, export, key=key, out=folder / "compared")
        (figures,) = found.summary["comparisons"]
        assert (figures["cells_differing"], figures["rows_only_dqkit"]) == planted

    run = partial(dqkit.clean, source, rules, out=folder / "run")
    full, bare = (2 * median_seconds(partial(run, report=report)) for report in (True, False))
    lines = [
        ("Two runs", f"{full:.2f}", "", ""),
        ("Two runs without reports", f"{bare:.2f}", "", ""),
    ]
    for name, key in ("by key", ["video_id", "date"]), ("by content", None):
        seconds = median_seconds(partial(compare, key))
        ratios = f"{seconds / full:.2f}x", f"{seconds / bare:.2f}x"
        lines.append((f"Comparing {name}", f"{seconds:.2f}", *ratios))
    return markdown(
        ["", "Seconds", "Of two runs (goal: 1x or less)", "Of two without reports"], lines
    )


def _hospital() -> str:
    dirty, clean = (SHARED / f"data/repair/hospital/{name}.csv" for name in ("dirty", "clean"))
    summary = dqkit.compare(
        dirty, dqkit.suggest(dirty), "openrefine-clustering", truth=clean
    ).summary
    lines = [
        [
            tool["version"],
            *(f"{score['repair'][name]:.3f}" for name in ("precision", "recall", "f1")),
            f"{score['detection']['f1']:.3f}",
            score["broken"],
        ]
        for tool, score in zip(summary["tools"], summary["truth"]["tools"].values(), strict=True)
    ]
    return markdown(
        ["", "Precision", "Recall", "Repair F1", "Detection F1", "Right cells broken"], lines
    )
