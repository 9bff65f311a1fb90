"""A CSV file: its head settles the layout, and the rest is read in blocks."""

import re
import sys
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import polars as pl

from dqkit.errors import ReadError
from dqkit.io.delimited.exact import Block, read_exactly
from dqkit.io.delimited.records import NEVER_CLOSED, Dialect, QuoteError, read_records, split_lines
from dqkit.io.delimited.sniffing import find_dialect, separator_hint
from dqkit.io.finding import suffix_of
from dqkit.io.grid import Grid
from dqkit.io.layout import HEAD_RECORDS, Layout, find_layout
from dqkit.io.limits import MIB, RECORD_BYTES, check_record
from dqkit.io.options import ReadOptions
from dqkit.io.table import FileTable
from dqkit.io.text import TextStream, open_text

HEAD_BYTES = 2**16
FAST_BYTES = 2**14
BLOCK_BYTES = 8 * MIB

_LINE_END = re.compile(rb"\r\n?|\n")

Reader = Callable[[memoryview, TextStream, Dialect, int], Generator[pl.DataFrame, None, Block]]


class DelimitedTable(FileTable):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path, options)
        with open_text(path, options.encoding) as stream:
            layout = self._read_head(stream)
        self._layout = layout or Layout(0, {})
        if layout is None:
            return
        layout.assumed["separator"] = self._dialect.separator
        for cells in self._cells() if layout.gaps else ():
            layout.keep_used_gaps(cells)
        names, assumed = layout.describe()
        self.schema = pl.Schema(dict.fromkeys(names, pl.String))
        self.assumed = {"encoding": stream.encoding or "utf-8", **assumed}

    def chunks(self) -> Iterator[pl.DataFrame]:
        grid = Grid(self._layout, self.schema.names())
        for cells in self._cells():
            yield grid.shape(cells)
        self.assumed.update(+grid.counts)

    def _read_head(self, stream: TextStream) -> Layout | None:
        data, size = b"", HEAD_BYTES
        while True:
            more = stream.read(size)
            data, size = data + more, size * 2
            lines = split_lines(stream.decode(data[: _line_end(data)] if more else data))
            records, left = self._head_records(lines)
            filled = sum(any(row) for row, _ in records)
            if not more or filled >= HEAD_RECORDS or (filled > 2 and len(data) > 4 * MIB):
                break
            if len(data) > RECORD_BYTES:
                above = self._above + (records[-1][1] if records else 0)
                check_record(len(data), f"{self.path}, line {above + 1}")
        if left and not more and not filled:
            raise self._fault(self._above + (records[-1][1] if records else 0), NEVER_CLOSED)
        layout = find_layout([row for row, _ in records], self.options, self.path)
        if layout and layout.start:
            self._above += records[layout.start - 1][1]
        return layout

    def _head_records(self, lines: list[str]) -> tuple[list[tuple[list[str], int]], bool]:
        """The records below the skipped lines, and whether an open quote left lines over."""
        options = self.options
        hinted = separator_hint(lines[0]) if lines else None
        self._above = max(options.skip or 0, hinted is not None)
        lines = lines[self._above :]
        usual = "\t" if suffix_of(self.path) in (".tsv", ".tab") else ","
        options = replace(options, separator=options.separator or hinted)
        self._dialect = find_dialect(lines, options, usual)
        try:
            records = list(islice(read_records(lines, self._dialect), HEAD_RECORDS * 5))
        except QuoteError as error:
            raise self._fault(self._above + error.line, error.problem) from None
        return records, (records[-1][1] if records else 0) < len(lines)

    def _cells(self) -> Iterator[pl.DataFrame]:
        with open_text(self.path, self.options.encoding) as stream:
            line, rest, more = 0, b"", True
            while more:
                data = rest + stream.read(max(BLOCK_BYTES, len(rest)))
                more, self.done = len(data) > len(rest), stream.done
                if not more and data and not data.endswith(b"\n"):
                    # DOS ends a file with Ctrl-Z.
                    data = data.removesuffix(b"\x1a") + b"\n"
                block = memoryview(data)[: _line_end(data)]
                while line < self._above and (end := _LINE_END.search(block)):
                    line, block, data = line + 1, block[end.end() :], memoryview(data)[end.end() :]
                used = 0
                for read in self._readers(len(block)):
                    if used == len(block):
                        break
                    try:
                        size, lines = yield from read(
                            block[used:], stream, self._dialect, self._layout.width
                        )
                    except QuoteError as error:
                        raise self._fault(line + error.line, error.problem) from None
                    used, line = used + size, line + lines
                rest = bytes(data[used:])
                check_record(len(rest), f"{self.path}, line {line + 1}")
        if rest:
            raise self._fault(line, NEVER_CLOSED)
        self.assumed["encoding"] = stream.encoding or self.assumed.get("encoding", "utf-8")
        if stream.stray_bytes:
            self.assumed["stray_bytes"] = stream.stray_bytes

    def _readers(self, size: int) -> list[Reader]:
        """The exact reader takes up where the fast one stops."""
        dialect = self._dialect
        # For a small file, importing NumPy takes longer than reading it exactly.
        worthwhile = size >= (FAST_BYTES if "numpy" in sys.modules else FAST_BYTES * 128)
        if not worthwhile or dialect.spaced or not f"{dialect.separator}{dialect.quote}".isascii():
            return [read_exactly]
        from dqkit.io.delimited.fast import read_fast

        return [read_fast, read_exactly]

    def _fault(self, lines_above: int, problem: str) -> ReadError:
        return ReadError(f"{self.path}, line {lines_above + 1}: {problem}.")


def _line_end(data: bytes) -> int:
    """Where the last whole line ends. A CR at the very end may be half of a CRLF."""
    feed = data.rfind(b"\n")
    return max(feed, data.rfind(b"\r", feed + 1, len(data) - 1)) + 1
