"""`dqkit run --no-report` as a whole process, on the videos table at three sizes. "Keyed and
counted" adds `unique` on id and date, and `fill_frequent` by channel, which hold the table on
disk once it outgrows memory. The runs on 100 rows are medians of 21, in turn with `import polars`.
"""

import sys
from pathlib import Path

import dqkit
from benchmarks.harness import DQKIT, ROOT, markdown, race_processes, run_process
from benchmarks.tables import videos


def measure(folder: Path, scale: float) -> str:
    plain = ROOT / "rules/videos.yml"
    dqkit.Rules.load(plain).append(
        {"fill_frequent": {"column": "category_id", "by": "channel_title"}},
        {"unique": ["video_id", "date"]},
    ).save(folder / "keyed.yml")

    def command(rules: Path, source: Path) -> list[str | Path]:
        return [*DQKIT, "run", rules, source, "--out", folder / "out", "--no-report"]

    importing = [sys.executable, "-c", "import polars"]
    small = race_processes({"run": command(plain, videos(folder, 100)), "import": importing}, 21)
    start, polars = (each.seconds for each in small.values())
    sources = [videos(folder, int(rows * scale)) for rows in (1_000_000, 10_000_000)]
    rows = []
    for name, rules in {"Row steps": plain, "Keyed and counted": folder / "keyed.yml"}.items():
        one = race_processes({name: command(rules, sources[0])})[name]
        ten = run_process(command(rules, sources[1]))
        growth = f"{ten.seconds / one.seconds:.1f}x"
        rows.append((name, f"{one.seconds:.2f}", f"{ten.seconds:.1f}", growth, f"{ten.gib:.2f}"))
    header = ["", "1M rows, s", "10M rows, s", "Growth (goal: 12x)", "Peak GiB at 10M (goal: 2)"]
    return (
        f"{markdown(header, rows)}\n\nOn 100 rows a run takes {start * 1000:.0f} ms, which is "
        f"{start / polars:.2f}x the {polars * 1000:.0f} ms of importing Polars (goal: 2x)."
    )
