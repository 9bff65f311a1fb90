"""The full profile of a table: a tally with more room, and what each column is about."""

from collections.abc import Iterable, Mapping

import polars as pl

from dqkit.dictionary import recognise
from dqkit.frames import FAULT
from dqkit.profiling.findings import malformed_records
from dqkit.profiling.model import TableProfile
from dqkit.profiling.tally import Tally

CAPACITY = 100_000


def profile_batches(
    schema: Mapping[str, pl.DataType], batches: Iterable[pl.DataFrame]
) -> TableProfile:
    tally = Tally(schema, CAPACITY)
    malformed = 0
    for batch in batches:
        tally.add(batch)
        malformed += batch[FAULT].count() if FAULT in batch.columns else 0
    profile = tally.finish()
    profile.findings[:0] = malformed_records(malformed)
    for column in profile.columns:
        if column.present and column.type != "decimal":
            values, counts = tally.values(column.name)
            found = recognise(values, counts=counts)
            column.category, column.language = found.category, found.language
    return profile


def profile_frame(frame: pl.DataFrame) -> TableProfile:
    return profile_batches(frame.schema, [frame])
