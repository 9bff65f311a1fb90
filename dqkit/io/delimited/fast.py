"""Read a block with Polars, where that provably gives what the exact reader would."""

import re
from bisect import bisect_left
from collections.abc import Generator
from contextlib import suppress

import polars as pl

from dqkit.io.delimited.exact import Block, rows_at_once
from dqkit.io.delimited.marks import Marks, Positions
from dqkit.io.delimited.records import Dialect, QuoteError, read_records, swallows
from dqkit.io.grid import PADDED, fold_surplus, surplus
from dqkit.io.text import TextStream

FEW_LONG_RECORDS = 200
_MOST_SURPLUS = 100
_SIGNATURE = re.compile(rb"\x1f\x8b|x[\x01^\x9c\xda]|\(\xb5|\xef\xbb\xbf")
_LINE = re.compile(rb"[^\r\n]*\r?\n")


def read_fast(
    block: memoryview, stream: TextStream, dialect: Dialect, width: int
) -> Generator[pl.DataFrame, None, Block]:
    """Yield the cells of the block's records, as far as this reader can be sure of them."""
    marks = Marks(block, dialect)
    regular, lines, tail = block, marks.lines, None
    if len(marks.faults()):
        mended, tail = _mend(block, marks, dialect)
        regular = memoryview(mended)
        marks = Marks(regular, dialect)
    ends = marks.ends()
    counts = marks.cells(ends)
    if not len(ends) or counts.max() > width + _MOST_SURPLUS:
        return Block(0, 0)
    used = int(ends[-1]) + 1 if tail is None else tail
    lines -= len(bytes(block[used:]).splitlines())
    has_breaks = lines > len(ends)
    step = rows_at_once(max(width, int(counts.max())))
    for first in range(0, len(ends), step):
        start = int(ends[first - 1]) + 1 if first else 0
        own_ends, some = ends[first : first + step] - start, counts[first : first + step]
        records = regular[start : start + int(own_ends[-1]) + 1]
        if has_breaks or (some > width).sum() > FEW_LONG_RECORDS:
            cells = _parse(records, stream, dialect, max(width, int(some.max())))
            if has_breaks and _any_swallows(cells, some, dialect, width):
                # The exact reader names the line, and so ends the pass.
                return Block(0, 0)
            cells = fold_surplus(cells, width)
        else:
            # Reading a few long records twice costs less than more columns for all.
            long = (some > width).nonzero()[0].tolist()
            cells = _parse(records, stream, dialect, width)
            tails = [_row(records, own_ends, at, stream, dialect)[width:] for at in long]
            cells = cells.hstack(list(surplus(long, tails, len(cells)).values()))
        assert len(cells) == len(some)
        yield cells.hstack([pl.Series(PADDED, some < width)]) if some.min() < width else cells
    return Block(used, lines)


def _row(
    block: memoryview, ends: Positions, at: int, stream: TextStream, dialect: Dialect
) -> list[str]:
    line = bytes(block[ends[at - 1] + 1 if at else 0 : ends[at] + 1])
    return next(read_records([stream.decode(line)], dialect))[0]


def _mend(block: memoryview, marks: Marks, dialect: Dialect) -> tuple[bytes, int]:
    """Rewrite the lines with stray quotes as regular CSV. Also tell how many bytes that covers."""
    faults = [marks.faults(flipped).tolist() for flipped in (False, True)]
    ends = [marks.ends(flipped).tolist() for flipped in (False, True)]
    pieces: list[bytes | memoryview] = []
    at, flipped = 0, False
    while True:
        coming = bisect_left(faults[flipped], at)
        fault = faults[flipped][coming] if coming < len(faults[flipped]) else len(block)
        before = bisect_left(ends[flipped], fault)
        start = max(at, ends[flipped][before - 1] + 1 if before else 0)
        pieces.append(block[at:start])
        line = _LINE.match(block, start)
        if line is None or (mended := _rewrite(line[0], dialect)) is None:
            return b"".join(pieces), start
        pieces.append(mended)
        at = line.end()
        flipped ^= bool(line[0].count((dialect.quote or "").encode()) % 2)


def _rewrite(line: bytes, dialect: Dialect) -> bytes | None:
    """None if the line is not a whole record. Latin-1 carries any bytes through unchanged."""
    try:
        row, _ = next(read_records([line.decode("latin-1")], dialect))
    except (QuoteError, StopIteration):
        return None
    quote = dialect.quote or ""
    cells = [quote + cell.replace(quote, quote * 2) + quote for cell in row]
    return (dialect.separator.join(cells) + "\n").encode("latin-1")


def _parse(records: memoryview, stream: TextStream, dialect: Dialect, width: int) -> pl.DataFrame:
    whole = isinstance(records.obj, bytes) and len(records) == len(records.obj)
    # A first line of our own keeps Polars from taking the data for zlib or a byte order mark.
    shield = b"\n" if _SIGNATURE.match(records) else b""
    data = shield + (records.obj if whole else bytes(records))

    def parse(utf8: bytes) -> pl.DataFrame:
        return pl.read_csv(
            utf8,
            has_header=False,
            separator=dialect.separator,
            quote_char=dialect.quote,
            schema={str(at): pl.String for at in range(width)},
            null_values="" if dialect.quote else None,
            missing_columns="insert",
            extra_columns="ignore",
            truncate_ragged_lines=True,
        )[len(shield) :]

    if stream.encoding != "cp1252":
        with suppress(pl.exceptions.ComputeError):
            return parse(data)
    return parse(stream.decode(data).encode())


def _any_swallows(cells: pl.DataFrame, counts: Positions, dialect: Dialect, width: int) -> bool:
    if dialect.multiline is not None:
        return not dialect.multiline
    cell, separator = pl.all(), dialect.separator
    breaks = cell.str.contains("\n", literal=True) | cell.str.contains("\r", literal=True)
    tight = cell.str.contains(pl.escape_regex(separator) + r"[^ \r\n]")
    suspects = cells.select(pl.any_horizontal(breaks & tight).arg_true()).to_series()
    rows = cells[suspects].fill_null("").iter_rows()
    return any(
        swallows(row[: counts[at]], dialect, width) for at, row in zip(suspects, rows, strict=True)
    )
