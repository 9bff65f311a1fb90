"""Applies a keyed step to a table that is on disk, a share of its keys at a time."""

from collections.abc import Iterator

import polars as pl

from dqkit.engine.applying import Record, guarded
from dqkit.engine.ledger import TABLES
from dqkit.engine.preparing import apply_steps
from dqkit.engine.shelf import Budget, Shelf
from dqkit.frames import PRIVATE
from dqkit.rules.planning import Planned
from dqkit.rules.step import KeyedStep

_PLACE = PRIVATE + "place"
_BATCHES_PER_SHARE = 4


def apply_spilled(
    planned: Planned, step: KeyedStep, table: Shelf
) -> Iterator[tuple[pl.DataFrame, list[tuple[int, Record]]]]:
    """Yield the step's rows in their order, and then its one record."""
    budget = Budget(table.budget.limit)
    count = table.budget.files // _BATCHES_PER_SHARE + 1
    shares = [Shelf(planned.input, budget) for _ in range(count)]
    starts = [0]
    for batch in table.drain():
        places = pl.int_range(starts[-1], starts[-1] + batch.height, eager=True)
        starts.append(starts[-1] + batch.height)
        _deal(
            batch.with_columns(places.alias(_PLACE)),
            step.key(guarded(batch)).hash_rows() % count,
            shares,
        )

    ranges = [Shelf(planned.output, budget) for _ in starts[1:]]
    records = []
    for share in shares:
        if parts := list(share.drain()):
            rows, [(_, record)] = apply_steps([(planned, None)], pl.concat(parts))
            records.append(record)
            _deal(rows, pl.Series(starts[1:]).search_sorted(rows[_PLACE], "right"), ranges)
    for shelf in ranges:
        if parts := list(shelf.drain()):
            yield pl.concat(parts).sort(_PLACE).drop(_PLACE), []
    yield planned.output, [(planned.number, _combined(records))]


def _deal(rows: pl.DataFrame, targets: pl.Series, shelves: list[Shelf]) -> None:
    places = targets.alias("target").to_frame().with_row_index("place")
    for chosen in places.partition_by("target"):
        shelves[chosen["target"][0]].add(rows[chosen["place"]])


def _combined(records: list[Record]) -> Record:
    whole = Record()
    for record in records:
        whole.figures.update(record.figures)
        whole.changed_columns.update(record.changed_columns)
    for name in TABLES:
        if parts := [lines for record in records if (lines := getattr(record, name)) is not None]:
            setattr(whole, name, pl.concat(parts).sort("row", maintain_order=True))
    return whole
