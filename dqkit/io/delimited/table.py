"""A CSV file: its head settles the layout, and the rest is read in blocks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import polars as pl

from dqkit.errors import LimitError, ReadError
from dqkit.io.delimited.records import NEVER_CLOSED, QuoteError, read_records, split_lines
from dqkit.io.delimited.sniffing import find_dialect, separator_hint
from dqkit.io.finding import suffix_of
from dqkit.io.grid import Grid, cells_from_rows
from dqkit.io.layout import Layout, find_layout
from dqkit.io.limits import MIB, RECORD_BYTES
from dqkit.io.options import ReadOptions
from dqkit.io.table import FileTable
from dqkit.io.text import TextStream, open_text

HEAD_BYTES = 2**16
HEAD_RECORDS = 200
BLOCK_BYTES = 8 * MIB


class DelimitedTable(FileTable):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path, options)
        with open_text(path, options.encoding) as stream:
            layout = self._read_head(stream)
        self._layout = layout or Layout(0, {})
        if layout is None:
            return
        layout.assumed["separator"] = self._dialect.separator
        if layout.gaps:
            self._keep_used_gaps(layout)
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
            self._check_size(data, self._above + 1)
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

    def _keep_used_gaps(self, layout: Layout) -> None:
        """An unnamed column among named ones is dropped only if it is empty to the end."""
        for cells in self._cells():
            for at in layout.gaps:
                if (cells[str(at)].str.strip_chars() != "").any():
                    layout.labels[at] = ""

    def _cells(self) -> Iterator[pl.DataFrame]:
        with open_text(self.path, self.options.encoding) as stream:
            line, rest = 0, b""
            while True:
                more = stream.read(max(BLOCK_BYTES, len(rest)))
                data = rest + more
                end = _line_end(data) if more else len(data)
                while line < self._above and end:
                    cut = _first_line_end(data, end)
                    line, data, end = line + 1, data[cut:], end - cut
                try:
                    cells, used, lines = self._read_block(stream, data, end)
                except QuoteError as error:
                    raise self._fault(line + error.line, error.problem) from None
                line, rest, self.done = line + lines, data[used:], stream.done
                if len(cells):
                    yield cells
                if not more:
                    break
                self._check_size(rest, line + 1)
        if rest:
            raise self._fault(line, NEVER_CLOSED)
        self.assumed["encoding"] = stream.encoding or "utf-8"
        if stream.stray_bytes:
            self.assumed["stray_bytes"] = stream.stray_bytes

    def _read_block(
        self, stream: TextStream, data: bytes, end: int
    ) -> tuple[pl.DataFrame, int, int]:
        """The whole records in `data[:end]`, and how many bytes and lines they take."""
        width = self._layout.width
        lines = split_lines(stream.decode(data[:end]))
        records = list(read_records(lines, self._dialect, width))
        count = records[-1][1] if records else 0
        used = end if count == len(lines) else sum(map(len, data.splitlines(True)[:count]))
        return cells_from_rows([row for row, _ in records], width), used, count

    def _fault(self, lines_above: int, problem: str) -> ReadError:
        return ReadError(f"{self.path}, line {lines_above + 1}: {problem}.")

    def _check_size(self, record: bytes, line: int) -> None:
        if len(record) > RECORD_BYTES:
            raise LimitError(
                f"{self.path}, line {line}: a record is longer than the limit of "
                f"{RECORD_BYTES // MIB} MiB. Look there for a quote that is not closed."
            )


def _line_end(data: bytes) -> int:
    """Where the last whole line ends. A CR at the very end may be half of a CRLF."""
    feed = data.rfind(b"\n")
    return max(feed, data.rfind(b"\r", feed + 1, len(data) - 1)) + 1


def _first_line_end(data: bytes, end: int) -> int:
    match = re.search(rb"\r\n?|\n", data)
    return match.end() if match else end
