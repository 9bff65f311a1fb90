"""Count distinct values in bounded memory."""

from math import sqrt

import polars as pl


class Distinct:
    """Distinct 64-bit hashes: all of them up to `capacity`, then those below a falling ceiling."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._hashes = pl.Series(dtype=pl.UInt64)
        self._halvings = 0

    @property
    def estimated(self) -> bool:
        return self._halvings > 0

    def add(self, hashes: pl.Series) -> None:
        self._hashes.append(self._below_ceiling(hashes))
        if len(self._hashes) > 2 * self._capacity:
            self._compact()

    def merge(self, other: "Distinct") -> None:
        self._halvings = max(self._halvings, other._halvings)
        self._hashes = self._below_ceiling(self._hashes)
        self.add(other._hashes)

    def count(self, among: int) -> int:
        """How many of the `among` hashes that were added are distinct."""
        self._compact()
        count = len(self._hashes) << self._halvings
        # Sampling error alone must not show as repeated values.
        if self.estimated and count > among * (1 - 4 / sqrt(len(self._hashes))):
            return among
        return count

    def _compact(self) -> None:
        self._hashes = self._hashes.unique()
        while len(self._hashes) > self._capacity:
            self._halvings += 1
            self._hashes = self._below_ceiling(self._hashes)

    def _below_ceiling(self, hashes: pl.Series) -> pl.Series:
        return hashes.filter(hashes < 2**64 >> self._halvings) if self._halvings else hashes
