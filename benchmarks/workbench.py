"""The workbench on a million rows of the videos table, with `rules/videos.yml` already in force.

Each figure is the time from a click reaching the kernel to the new page being ready to send. It is
the median of five different clicks of its kind. The steps are added and undone with the facets of
their column on show; with the profile on show, the cards of changed columns follow afterwards.
The full run is `dqkit run` on the same file and rules, as a whole process with its report. The
workbench's result is checked against that run. What is done once per table or column is listed too.
"""

import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dqkit
from benchmarks.harness import DQKIT, ROOT, markdown, race_processes
from benchmarks.tables import videos
from tests.widgets.analyst import Analyst

_ADDED = ("Trim spaces", "UPPER", "lower", "Strip symbols", "Reject missing")


class Timed(Analyst):
    """Counts the kernel's time, and not that of reading the page."""

    def __init__(self, view: object) -> None:
        self.times: dict[str, list[float]] = defaultdict(list)
        self.spent = 0.0
        super().__init__(view)

    def answer(self, token: str | None, fields: dict[str, list[str]]) -> str:
        start = time.perf_counter()
        page = super().answer(token, fields)
        self.spent += time.perf_counter() - start
        return page

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        self.spent = 0.0
        yield
        self.times[name].append(self.spent)


def measure(folder: Path, scale: float) -> str:
    source, rules = videos(folder, int(1_000_000 * scale)), folder / "rules.yml"
    rules.write_text((ROOT / "rules/videos.yml").read_text())
    command = [*DQKIT, "run", rules, source, "--out", folder / "run"]
    full = race_processes({"run": command})["run"].seconds

    start = time.perf_counter()
    workbench = dqkit.Workbench(source, rules)
    opening = time.perf_counter() - start
    workbench.show("steps")
    analyst = Timed(workbench)
    _click_through(analyst)
    ours = workbench.result.save(folder / "workbench", report=False) / "clean.csv"
    assert ours.read_bytes() == (folder / "run/clean.csv").read_bytes()

    medians = {name: statistics.median(times) for name, times in analyst.times.items()}
    rows = [
        (
            name,
            f"{1000 * seconds:.0f} ms",
            f"{1000 * max(analyst.times[name]):.0f} ms",
            f"{seconds / full:.1%}",
        )
        for name, seconds in medians.items()
        if len(analyst.times[name]) > 1
    ]
    once = {"opening the table": opening} | {
        n: s for n, s in medians.items() if len(analyst.times[n]) == 1
    }
    header = ["Click", "Median (aim: 200 ms)", "Slowest", "Of a full run (goal: 10%)"]
    listed = ", ".join(f"{name} {seconds:.2f} s" for name, seconds in once.items())
    return f"{markdown(header, rows)}\n\nA full run takes {full:.2f} s. Once: {listed}."


def _click_through(analyst: Timed) -> None:
    with analyst.timing("the profile cards"):
        analyst.tab("Profile")
    with analyst.timing("the patterns of the ids"):
        analyst.tab("Facets").press("Patterns")
    for name in ("Facet click, on patterns of ids", "Facet click, on values"):
        for line in analyst.page.select(".wb-facet tbody tr")[:5]:
            with analyst.timing(name):
                analyst.send(line["data-do"])
        analyst.press("Select all").press("channel_title", ".wb-rail")
    for label in _ADDED:
        with analyst.timing("Added step"):
            analyst.press(label)
    for _ in _ADDED:
        with analyst.timing("Undo"):
            analyst.press("Undo")
    with analyst.timing("sorting by views"):
        analyst.tab("Rows").press("views", ".wb-grid")
    for _ in range(5):
        with analyst.timing("Page turn, sorted"):
            analyst.press("Next rows")
