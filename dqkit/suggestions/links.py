"""Find which columns determine which, from pairs of rows that share a key."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dqkit.suggestions.draft import Draft

_CELLS = 1_000_000  # of the sample
_PAIRS = 600
_KEY_PARTS = 12  # columns that are tried in pairs, as two-column keys


@dataclass(frozen=True)
class Link:
    column: str
    agreement: float
    """The share of pairs of rows with one key that have the same value."""
    strength: float
    """How far that is from chance, at 0, towards always, at 1."""


class Links:
    def __init__(self, draft: Draft) -> None:
        self.names = draft.names
        height = draft.table.height
        size = min(height, 60_000, max(4_000, _CELLS // max(len(self.names), 1)))
        rows = np.random.default_rng(0).choice(height, size, replace=False)
        sample = pl.DataFrame(
            {str(at): draft.column(name).texts.gather(rows) for at, name in enumerate(self.names)}
        )
        # Each value as a number from 1, and 0 where it is missing.
        ranks = sample.select(pl.all().rank("dense").fill_null(0).cast(pl.Int32))
        self._codes = np.ascontiguousarray(ranks.to_numpy()).reshape(size, len(self.names))
        tallies = [np.bincount(codes)[1:].astype(float) for codes in self._codes.T]
        self._chance = np.array(
            [(n * (n - 1)).sum() / max(n.sum() * (n.sum() - 1), 1) for n in tallies]
        )
        self.distinct = {name: len(tally) for name, tally in zip(self.names, tallies, strict=True)}
        self._found: dict[tuple[str, ...], list[Link]] = {}

    def of(self, *key: str, least: float = 0.3) -> list[Link]:
        """The columns that a key determines with at least this strength."""
        if key not in self._found:
            self._found[key] = self._scan(key)
        return [link for link in self._found[key] if link.strength >= least]

    def determines(self, key: str, column: str, strength: float = 0.85) -> bool:
        return any(link.column == column and link.strength >= strength for link in self.of(key))

    def two_column_keys(self) -> list[tuple[tuple[str, str], list[Link]]]:
        """Pairs of columns that determine what neither does alone."""
        parts = [name for name in self.names if 1 < self.distinct[name] <= len(self._codes) / 8]
        found = []
        for first, second in combinations(parts[:_KEY_PARTS], 2):
            alone = {
                link.column
                for name in (first, second)
                for link in self.of(name)
                if link.strength > 0.75
            }
            if not alone & {first, second}:
                links = [
                    link
                    for link in self.of(first, second)
                    if link.column not in alone and link.strength >= 0.85
                ]
                found += [((first, second), links)] if links else []
        return found

    def _scan(self, key: tuple[str, ...]) -> list[Link]:
        left, right = self._pairs(key)
        if len(left) < 8:
            return []
        one, other = self._codes[left], self._codes[right]
        compared = ((one > 0) & (other > 0)).sum(axis=0)
        agreement = ((one == other) & (one > 0)).sum(axis=0) / np.maximum(compared, 1)
        strength = (agreement - self._chance) / np.maximum(1 - self._chance, 1e-9)
        # Enough pairs that chance would have set several of them apart.
        telling = (compared * (1 - self._chance) >= 6) & (strength >= 0.15)
        return [
            Link(self.names[at], float(agreement[at]), float(strength[at]))
            for at in np.flatnonzero(telling)
            if self.names[at] not in key
        ]

    def _pairs(self, key: tuple[str, ...]) -> tuple[NDArray[Any], NDArray[Any]]:
        codes = np.zeros(len(self._codes), np.int64)
        whole = np.ones(len(self._codes), bool)
        for name in key:
            part = self._codes[:, self.names.index(name)]
            codes, whole = codes * (self.distinct[name] + 1) + part, whole & (part > 0)
        order = np.argsort(codes, kind="stable")
        same = np.flatnonzero((codes[order][1:] == codes[order][:-1]) & whole[order][1:])
        same = same[:: -(-len(same) // _PAIRS) or 1]
        return order[same], order[same + 1]
