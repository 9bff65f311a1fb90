"""The full profile of a table: a tally with more room, and what each column is about."""

from collections.abc import Iterable, Mapping

import polars as pl

from dqkit.dictionary import recognise
from dqkit.profiling.model import TableProfile
from dqkit.profiling.tally import Tally

CAPACITY = 100_000


def profile_batches(
    schema: Mapping[str, pl.DataType], batches: Iterable[pl.DataFrame]
) -> TableProfile:
    tally = Tally(schema, CAPACITY)
    for batch in batches:
        tally.add(batch)
    profile = tally.finish()
    for column in profile.columns:
        if column.present and column.type != "decimal":
            values, counts = tally.values(column.name)
            found = recognise(values, counts=counts)
            column.category, column.language = found.category, found.language
    return profile


def profile_frame(frame: pl.DataFrame) -> TableProfile:
    return profile_batches(frame.schema, [frame])
