"""OpenRefine's operations that make other rows out of a table's rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from dqkit.errors import DqkitError
from dqkit.openrefine.grel.values import Value, is_blank, to_text
from dqkit.openrefine.table import MARKS, Table, is_void


@dataclass(slots=True)
class NewRow:
    sources: list[int]
    cells: dict[str, Value]

    def is_empty(self) -> bool:
        return all(is_void(v) for name, v in self.cells.items() if name not in MARKS.values())


def _rows(table: Table, names: list[str]) -> list[NewRow]:
    columns = [(name, table[name]) for name in names]
    return [NewRow([n], {name: cells[n] for name, cells in columns}) for n in range(table.height)]


def with_marks(table: Table) -> list[str]:
    return [*table.names, *(mark for mark in MARKS.values() if mark in table.batch)]


def split_cells(
    table: Table, column: str, key: str, split: Callable[[str], list[str]]
) -> Iterator[NewRow]:
    """Further parts go into the record's next rows while those have room, then into new rows."""
    pending = _rows(table, with_marks(table))[::-1]
    while pending:
        row = last = pending.pop()
        value = row.cells[column]
        parts = [] if is_void(value) else split(to_text(value))
        yield row if len(parts) < 2 else NewRow(row.sources, row.cells | {column: parts[0]})
        for part in parts[1:]:
            if pending and is_void(pending[-1].cells[column]) and is_void(pending[-1].cells[key]):
                last = pending.pop()
                yield NewRow([*last.sources, *row.sources], last.cells | {column: part})
            else:
                yield NewRow(row.sources, {column: part})


def join_cells(table: Table, column: str, key: str, separator: str) -> Iterator[NewRow]:
    groups: list[list[NewRow]] = []
    for row in _rows(table, with_marks(table)):
        if groups and is_void(row.cells[key]) and not is_void(groups[-1][0].cells[key]):
            groups[-1].append(row)
        else:
            groups.append([row])
    for first, *others in groups:
        if others:
            values = [row.cells[column] for row in [first, *others]]
            first.cells[column] = separator.join(to_text(v) for v in values if not is_blank(v))
        for row in others:
            row.cells[column] = None
            first.sources += row.sources
        yield first
        yield from (row for row in others if not row.is_empty())


def columns_into_rows(
    table: Table,
    columns: list[str],
    cells_for: Callable[[str, Value], dict[str, Value] | None],
    fill_down: bool,
) -> Iterator[NewRow]:
    for row in _rows(table, table.names):
        made = [cells_for(name, row.cells.pop(name)) for name in columns]
        first, *others = [cells for cells in made if cells is not None] or [{}]
        yield NewRow(row.sources, row.cells | first)
        yield from (NewRow(row.sources, row.cells | new if fill_down else new) for new in others)


def rows_into_columns(table: Table, column: str, into: list[str]) -> Iterator[NewRow]:
    rows = _rows(table, table.names)
    for start in range(0, len(rows), len(into)):
        first, *others = group = rows[start : start + len(into)]
        spread = {name: row.cells.pop(column) for name, row in zip(into, group, strict=False)}
        yield NewRow([row.sources[0] for row in group], first.cells | spread)
        yield from (row for row in others if any(v is not None for v in row.cells.values()))


@dataclass
class Columnizer:
    """Spreads a column of values over one column for each key."""

    keys: str
    values: str
    notes: str | None
    into: dict[str, str]
    notes_into: dict[str, str]

    def rows(self, table: Table) -> list[NewRow]:
        others = [n for n in table.names if n not in (self.keys, self.values, self.notes)]
        rows = _rows(table, table.names)
        made = self._by_others(rows, others) if others else self._by_first_key(rows)
        return [row for row in made if not row.is_empty()]

    def _by_others(self, rows: list[NewRow], others: list[str]) -> list[NewRow]:
        """Rows that agree in all other columns become one, and a later value wins."""
        made, groups = [], dict[tuple[str, ...], NewRow]()
        for row in rows:
            kept = {name: row.cells[name] for name in others}
            if is_blank(row.cells[self.keys]):
                made.append(NewRow(row.sources, kept))
                continue
            group = tuple("" if value is None else to_text(value) for value in kept.values())
            if group not in groups:
                groups[group] = NewRow([], kept)
                made.append(groups[group])
            self._put(row, groups[group], groups[group])
        return made

    def _by_first_key(self, rows: list[NewRow]) -> list[NewRow]:
        """A blank key, or the very first key again, starts a record. Repeats take further rows."""
        records, first_key = [[NewRow([], {})]], None
        for row in rows:
            key = None if is_blank(row.cells[self.keys]) else to_text(row.cells[self.keys])
            first_key = first_key or key
            if key is None or key == first_key:
                records.append([NewRow([], {})])
            if key is not None:
                record, name = records[-1], self._column(self.into, key)
                if record[-1].cells.get(name) is not None:
                    record.append(NewRow([], {}))
                self._put(row, next(r for r in record if r.cells.get(name) is None), record[0])
        return [row for record in records for row in record]

    def _put(self, row: NewRow, target: NewRow, noted: NewRow) -> None:
        key = to_text(row.cells[self.keys])
        target.sources += row.sources
        target.cells[self._column(self.into, key)] = row.cells[self.values]
        if self.notes and not is_blank(note := row.cells[self.notes]):
            name = self._column(self.notes_into, key)
            earlier = noted.cells.get(name)
            noted.cells[name] = note if is_blank(earlier) else f"{to_text(earlier)};{to_text(note)}"

    def _column(self, columns: dict[str, str], key: str) -> str:
        if key not in columns:
            raise DqkitError(f'a value of {self.keys} has no column yet. Add it to "into".')
        return columns[key]
