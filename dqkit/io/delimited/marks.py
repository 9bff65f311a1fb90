"""Where the quotes, separators and line ends of a block are, as one bit for each byte.

Polars parses regular CSV fast, but misreads stray quotes and does not tell of ragged records.
These bitmaps show whether a block is regular, and give each record's end and number of cells.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dqkit.io.delimited.records import Dialect

Bits = NDArray[np.uint64]
Positions = NDArray[np.intp]

_CACHED_BYTES = 2**18
_ONE, _LAST = np.uint64(1), np.uint64(63)


class Marks:
    def __init__(self, block: bytes | memoryview, dialect: Dialect) -> None:
        self._bytes = np.frombuffer(block, np.uint8)
        found = _find(self._bytes, "\n\r" + dialect.separator + (dialect.quote or ""))
        self._feeds, self._returns, self._separators = found[:3]
        self._quotes = found[3] if dialect.quote else np.zeros_like(self._feeds)
        self._odd = _odd_so_far(self._quotes)
        self._lone_returns = self._returns & ~_before(self._feeds)

    @property
    def lines(self) -> int:
        return int(np.bitwise_count(self._feeds | self._lone_returns).sum())

    def faults(self, flipped: bool = False) -> Positions:
        """Quotes that neither open nor close a cell, and lines that end in CR alone.

        A stray quote flips which bytes count as quoted, from there on.
        """
        quoted = ~self._odd if flipped else self._odd
        cannot_open, cannot_close = self._misplaced
        return _positions((cannot_open & quoted) | (cannot_close & ~quoted))

    def ends(self, flipped: bool = False) -> Positions:
        """The line feeds that end a record."""
        return _positions(self._feeds & (self._odd if flipped else ~self._odd))

    def cells(self, ends: Positions) -> Positions:
        """How many cells each record has. An empty line has none."""
        separators = self._separators & ~self._odd
        words, bits = ends >> 6, (ends & 63).astype(np.uint64)
        totals = np.bitwise_count(separators).cumsum(dtype=np.intp)
        so_far = totals[words] - np.bitwise_count(separators[words] >> bits)
        lengths = np.diff(ends, prepend=-1) - 1
        empty = (lengths == 0) | ((lengths == 1) & (self._bytes[ends - 1] == ord("\r")))
        return np.where(empty, 0, np.diff(so_far, prepend=0) + 1)

    @cached_property
    def _misplaced(self) -> tuple[Bits, Bits]:
        edges = self._feeds | self._separators | self._quotes
        cannot_open = self._quotes & ~_after(edges)
        cannot_close = self._quotes & ~_before(edges | self._returns)
        return cannot_open, cannot_close | self._lone_returns


def _find(data: NDArray[np.uint8], characters: str) -> Bits:
    found = np.zeros((len(characters), (len(data) // 64 + 1) * 8), np.uint8)
    for start in range(0, len(data), _CACHED_BYTES):
        piece = data[start : start + _CACHED_BYTES]
        for bitmap, character in zip(found, characters, strict=True):
            bits = np.packbits(piece == ord(character), bitorder="little")
            bitmap[start // 8 : start // 8 + len(bits)] = bits
    return found.view("<u8")


def _odd_so_far(marks: Bits) -> Bits:
    """Set wherever an odd number of marks lie at or before the byte."""
    odd = marks.copy()
    for distance in (1, 2, 4, 8, 16, 32):
        odd ^= odd << np.uint64(distance)
    odd[1:] ^= -np.bitwise_xor.accumulate(odd[:-1] >> _LAST)
    return odd


def _after(marks: Bits) -> Bits:
    """The bytes that follow a mark, and the first byte."""
    moved = marks << _ONE
    moved[1:] |= marks[:-1] >> _LAST
    moved[0] |= _ONE
    return moved


def _before(marks: Bits) -> Bits:
    moved = marks >> _ONE
    moved[:-1] |= marks[1:] << _LAST
    return moved


def _positions(marks: Bits) -> Positions:
    words = np.flatnonzero(marks != 0)
    bits = np.flatnonzero(np.unpackbits(marks[words].view(np.uint8), bitorder="little").view(bool))
    positions: Positions = (words[bits >> 6] << 6) | (bits & 63)
    return positions
