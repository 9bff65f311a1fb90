"""The full profile of a table: a tally with more room, and what each column is about."""

from collections import deque
from collections.abc import Iterable, Mapping
from itertools import chain

import polars as pl

from dqkit.dictionary import recognise
from dqkit.profiling.model import TableProfile
from dqkit.profiling.tally import CAPACITY, Tally

EXACT_ROWS = 100_000
_BATCHES_AHEAD = 8


def profile_batches(
    schema: Mapping[str, pl.DataType], batches: Iterable[pl.DataFrame]
) -> TableProfile:
    """Up to `EXACT_ROWS` rows, there is room for every value of a table of ordinary width."""
    batches, first, rows = iter(batches), deque[pl.DataFrame](), 0
    while (
        rows <= EXACT_ROWS
        and len(first) < _BATCHES_AHEAD
        and (batch := next(batches, None)) is not None
    ):
        first.append(batch)
        rows += batch.height
    tally = Tally(schema, EXACT_ROWS if rows <= EXACT_ROWS else CAPACITY)
    for batch in chain((first.popleft() for _ in range(len(first))), batches):
        tally.add(batch)
    return profile_tally(tally)


def profile_tally(tally: Tally) -> TableProfile:
    profile = tally.finish()
    for column in profile.columns:
        if column.present and column.type != "decimal":
            values, counts = tally.values(column.name)
            found = recognise(values, counts=counts)
            column.category, column.language = found.category, found.language
    return profile


def profile_frame(frame: pl.DataFrame) -> TableProfile:
    return profile_batches(frame.schema, [frame])
