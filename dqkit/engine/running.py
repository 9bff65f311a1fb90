"""Takes a plan and a source to a finished `Run` on this machine."""

from collections.abc import Callable, Iterable
from contextlib import closing
from typing import TYPE_CHECKING

import polars as pl

from dqkit.engine import outputs
from dqkit.engine.bookkeeping import PIECE
from dqkit.engine.intake import as_read
from dqkit.engine.ledger import Ledger
from dqkit.engine.local import LocalEngine
from dqkit.engine.progress import Progress
from dqkit.engine.run import Run
from dqkit.engine.shelf import Shelf
from dqkit.engine.summary import count_totals, summarise
from dqkit.errors import DqkitError
from dqkit.frames import ROW, compacted, data_columns
from dqkit.io.source import Source
from dqkit.rules.cells import frame_of
from dqkit.rules.planning import Plan

if TYPE_CHECKING:
    from dqkit.profiling.model import TableProfile
    from dqkit.profiling.tally import Tally


def users_columns(rows: pl.DataFrame) -> pl.DataFrame:
    return frame_of(rows, data_columns(rows.columns))


def run_in_memory(plan: Plan, source: Source) -> Run:
    """Run, and keep the rows, so that they can be profiled or saved later."""
    clean = Shelf(users_columns(plan.output))
    run, engine = _execute(plan, source, lambda records: None, clean.add, keep_all=True)
    run.clean, run.holds = clean.scan(), (run.holds, clean)
    run.make_profiles = lambda: (
        profile_of(engine.records.empty, engine.records),
        profile_of(clean.empty, clean),
    )
    return run


def run_streaming(
    plan: Plan, source: Source, write: Callable[[pl.DataFrame], None], profiled: bool
) -> Run:
    """Run, and hand each clean batch to `write`. The caller says where `clean` then is."""
    if not profiled:
        return _execute(plan, source, lambda records: None, write, keep_all=False)[0]
    before, after = _tally(as_read(source.empty())), _tally(plan.output)

    def tally_and_write(rows: pl.DataFrame) -> None:
        write(rows)
        after.add(rows)

    run, _ = _execute(plan, source, before.add, tally_and_write, keep_all=False)
    run.make_profiles = lambda: (before.finish(), after.finish())
    return run


def _execute(
    plan: Plan,
    source: Source,
    on_read: Callable[[pl.DataFrame], None],
    on_clean: Callable[[pl.DataFrame], None],
    keep_all: bool,
) -> tuple[Run, LocalEngine]:
    origin = Shelf(outputs.origins(plan.output))
    with closing(Progress(source)) as progress:

        def read(records: pl.DataFrame) -> None:
            on_read(records)
            progress.advance("read", records.height)

        engine = LocalEngine(plan, source, read, keep_all)
        for rows in engine.clean_batches():
            on_clean(users_columns(rows))
            origin.add(outputs.origins(rows))
            progress.advance("clean", rows.height)
    return assemble(plan, source, engine.ledger, engine.rejectable(), origin), engine


def assemble(
    plan: Plan, source: Source, ledger: Ledger, records: Iterable[pl.DataFrame], origin: Shelf
) -> Run:
    """A run from its ledger, still without its clean rows and profiles."""
    changes, flags, rejections = map(ledger.table, ("changes", "flags", "rejections"))
    lines = outputs.by_row(rejections)
    rejected = Shelf(outputs.rejected_rows(as_read(source.empty()), lines.clear()))
    for batch in filter(len, records) if lines.height else ():
        first, last = lines["row"].search_sorted(pl.Series([batch[ROW][0], batch[ROW][-1] + 1]))
        if first < last:
            rejected.add(compacted(outputs.rejected_rows(batch, lines[first:last])))
    # Where one step changed a column, its changes are its cells, unless rows were split.
    once = {} if PIECE in plan.output else ledger.changed_once()
    settled = sum(once.values()) == sum(each["changed"] for each in ledger.figures.values())
    others = changes.clear() if settled else changes.filter(~pl.col("column").is_in(list(once)))
    totals = count_totals(others, flags, rejections)
    totals.cells_changed += sum(once.values())
    return Run(
        plan,
        summarise(plan, source.name, source.parts, ledger.figures, totals),
        clean=users_columns(plan.output).lazy(),
        rejected=rejected.scan(),
        changes=changes,
        flags=flags,
        lineage=outputs.lineage(origin.scan(), source.parts),
        rejections=rejections,
        origin=origin.scan().select(ROW),
        make_profiles=_not_profiled,
        inputs=(*source.paths, *plan.files),
        holds=(ledger, rejected, origin),
    )


def _not_profiled() -> "tuple[TableProfile, TableProfile]":
    raise DqkitError("This run was made without a report. Run it again with one.")


def _tally(empty: pl.DataFrame) -> "Tally":
    from dqkit.profiling.tally import Tally

    return Tally(users_columns(empty).schema)


def profile_of(empty: pl.DataFrame, batches: Iterable[pl.DataFrame]) -> "TableProfile":
    tally = _tally(empty)
    for batch in batches:
        tally.add(batch)
    return tally.finish()
