"""Count distinct values in bounded memory."""

from math import sqrt

import polars as pl


class Distinct:
    """Distinct 64-bit hashes: all of them up to `capacity`, then those below a falling ceiling."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._hashes = pl.Series(dtype=pl.UInt64)
        self._halvings = 0
        self._unique = True
        self._repeats = 0

    @property
    def estimated(self) -> bool:
        return self._halvings > 0

    def add(self, hashes: pl.Series, repeats: int = 0) -> None:
        """Add hashes, from which this many repeats have been removed already."""
        self._repeats += repeats
        self._hashes.append(self._below_ceiling(hashes))
        self._unique = False
        if len(self._hashes) > 2 * self._capacity:
            self.compact()

    def merge(self, other: "Distinct") -> None:
        self._halvings = max(self._halvings, other._halvings)
        self._hashes = self._below_ceiling(self._hashes)
        self.add(other._hashes, other._repeats)

    def count(self, among: int) -> int:
        """How many of the `among` hashes that were added are distinct."""
        self.compact()
        count = len(self._hashes) << self._halvings
        # Where nearly all are distinct, the few repeats are known far better than the rest.
        if self.estimated and count > among * (1 - 4 / sqrt(len(self._hashes))):
            return among - self._repeats
        return count

    def compact(self) -> None:
        if not self._unique:
            before = len(self._hashes)
            self._hashes, self._unique = self._hashes.unique(), True
            self._repeats += (before - len(self._hashes)) << self._halvings
        while len(self._hashes) > self._capacity:
            self._halvings += 1
            self._hashes = self._below_ceiling(self._hashes)

    def _below_ceiling(self, hashes: pl.Series) -> pl.Series:
        return hashes.filter(hashes < 2**64 >> self._halvings) if self._halvings else hashes
