"""The local engine: streams batches through the steps, and spills what outgrows memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import polars as pl

from dqkit.engine.applying import Record, count_for
from dqkit.engine.intake import admit, as_read, only_rejected
from dqkit.engine.keyed import apply_spilled
from dqkit.engine.ledger import READING, Ledger, rule_names
from dqkit.engine.preparing import Ready, apply_steps, blamed_on, stretches
from dqkit.engine.shelf import Shelf
from dqkit.frames import compacted
from dqkit.io.source import Source
from dqkit.rules.planning import Plan, Planned
from dqkit.rules.step import Apply, CountedStep, KeyedStep, add_counts

Done = TypeVar("Done")
_THREADS = min(os.cpu_count() or 1, 4)
_BATCH_ROWS = 250_000
_REREAD_BYTES = 400 * 2**20


class LocalEngine:
    """Iterate `clean_batches` to run. Then `ledger` and `rejectable` are complete."""

    def __init__(
        self,
        plan: Plan,
        source: Source,
        on_read: Callable[[pl.DataFrame], None],
        keep_all: bool,
    ) -> None:
        self.plan, self.source, self.on_read = plan, source, on_read
        self.ledger = Ledger(rule_names(plan))
        self.records = Shelf(as_read(source.empty()))
        """The records as they were read: with `keep_all`, all of them."""
        self._keep_all, self._reread = keep_all, False

    def rejectable(self) -> Iterable[pl.DataFrame]:
        """Batches of records that include every rejected one."""
        return map(as_read, self.source.batches()) if self._reread else self.records

    def clean_batches(self) -> Iterator[pl.DataFrame]:
        first, stops = stretches(self.plan)
        if stops and not self._keep_all:
            # Any record may yet be rejected. Large files are cheaper to read again than to spill.
            self._reread = sum(path.stat().st_size for path in self.source.paths) > _REREAD_BYTES
            self._keep_all = not self._reread
        stream = self._read(first)
        for planned, following in stops:
            table = Shelf(planned.input)
            if isinstance(planned.step, CountedStep):
                following.insert(0, (planned, _learn(planned, planned.step, stream, table)))
                stream = table.drain()
            else:
                for batch in stream:
                    table.add(batch)
                stream = self._apply_to_all(planned, table)
            stream = self._recorded(_in_parallel(partial(apply_steps, following), stream))
        return stream

    def _read(self, steps: list[Ready]) -> Iterator[pl.DataFrame]:
        def work(
            batch: pl.DataFrame,
        ) -> tuple[pl.DataFrame, pl.DataFrame, list[tuple[int, Record]]]:
            records = as_read(batch)
            rows, reading = admit(records)
            rows, done = apply_steps(steps, rows)
            return records, rows, [(READING, reading), *done]

        for records, rows, done in _in_parallel(work, self.source.batches()):
            self.on_read(records)
            if not self._reread:
                self.records.add(records if self._keep_all else only_rejected(records, done))
            yield from self._recorded([(rows, done)])

    def _recorded(
        self, results: Iterable[tuple[pl.DataFrame, list[tuple[int, Record]]]]
    ) -> Iterator[pl.DataFrame]:
        for rows, records in results:
            for number, record in records:
                self.ledger.add(number, record)
            yield rows

    def _apply_to_all(self, planned: Planned, table: Shelf) -> Iterator[pl.DataFrame]:
        if isinstance(planned.step, KeyedStep) and table.budget.spilled:
            yield from self._recorded(apply_spilled(planned, planned.step, table))
            return
        whole = pl.concat([planned.input, *table.drain()], rechunk=False)
        for rows in self._recorded([apply_steps([(planned, None)], whole)]):
            yield from rows.iter_slices(_BATCH_ROWS)


def _learn(
    planned: Planned, step: CountedStep, stream: Iterable[pl.DataFrame], table: Shelf
) -> Apply:
    """Count the stream while it goes onto the shelf."""

    def count(batch: pl.DataFrame) -> tuple[pl.DataFrame, list[pl.DataFrame]]:
        with blamed_on(planned):
            return batch, [compacted(counts) for counts in count_for(step, batch)]

    shares = [[counts] for counts in count(planned.input)[1]]
    for batch, counted in _in_parallel(count, stream):
        table.add(batch)
        for parts, counts in zip(shares, counted, strict=True):
            parts.append(counts)
            # Adding up only when the parts have doubled keeps the work linear.
            if sum(part.height for part in parts) > 2 * max(parts[0].height, _BATCH_ROWS):
                parts[:] = [add_counts(parts)]
    with blamed_on(planned):
        return step.learn([add_counts(parts) for parts in shares])


def _in_parallel(
    work: Callable[[pl.DataFrame], Done], batches: Iterable[pl.DataFrame]
) -> Iterator[Done]:
    """Work on a few batches at a time, and yield in order. Polars releases the GIL."""
    with ThreadPoolExecutor(_THREADS) as pool:
        pending: deque[Future[Done]] = deque()
        for batch in batches:
            pending.append(pool.submit(work, batch))
            if len(pending) >= _THREADS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
