"""JSON Lines. As in any text file, values stay text: 1.10 is not turned into 1.1."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from dqkit.errors import ReadError
from dqkit.io.limits import MIB, check_columns, check_record
from dqkit.io.names import name_columns
from dqkit.io.options import ReadOptions
from dqkit.io.table import FileTable
from dqkit.io.text import open_text

BLOCK_BYTES = 2 * MIB
KEPT_BYTES = 128 * MIB

Record = dict[str, Any]


class JsonLinesTable(FileTable):
    """A key can first appear on the last line, so opening reads the whole file."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path, options)
        self._keys: dict[str, None] = {}
        self._kept: list[pl.DataFrame] | None = []
        size = 0.0
        for records in self._blocks():
            self._keys.update(dict.fromkeys(chain.from_iterable(records)))
            check_columns(len(self._keys), path)
            if self._kept is not None:
                self._kept.append(self._frame(records))
                size += self._kept[-1].estimated_size()
                self._kept = self._kept if size <= KEPT_BYTES else None
        names, renamed = name_columns(list(map(_text, self._keys)))
        self.schema = pl.Schema(dict.fromkeys(names, pl.String))
        self.assumed |= renamed

    def chunks(self) -> Iterator[pl.DataFrame]:
        kept, self._kept = self._kept, None
        for frame in kept or map(self._frame, self._blocks()):
            nothing = pl.repeat(None, len(frame), dtype=pl.String, eager=True)
            columns = frame.get_columns() + [nothing] * (len(self.schema) - frame.width)
            yield pl.DataFrame(dict(zip(self.schema, columns, strict=True)))

    def _frame(self, records: list[Record]) -> pl.DataFrame:
        columns = {}
        for at, key in enumerate(self._keys):
            values = [record.get(key) for record in records]
            try:
                columns[str(at)] = pl.Series(values, dtype=pl.String)
            except (TypeError, UnicodeError):
                texts = [value if value is None else _text(value) for value in values]
                columns[str(at)] = pl.Series(texts, dtype=pl.String)
        return pl.DataFrame(columns, height=len(records)).with_columns(pl.all().replace("", None))

    def _blocks(self) -> Iterator[list[Record]]:
        with open_text(self.path, self.options.encoding) as stream:
            above, rest, more = 0, b"", True
            while more:
                data = rest + stream.read(max(BLOCK_BYTES, len(rest)))
                more = len(data) > len(rest)
                end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1 if more else len(data)
                text, rest = stream.decode(data[:end]), data[end:]
                lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
                self.done = stream.done
                # Only the careful parser tells a number from a text.
                quick = None if self.options.decimal_comma else _quick(lines)
                if records := quick or self._careful(lines, above):
                    yield records
                above += len(lines) - 1
                check_record(len(rest), f"{self.path}, line {above + 1}")
        self.assumed |= stream.assumed

    def _careful(self, lines: list[str], above: int) -> list[Record]:
        records = []
        for number, line in enumerate(lines, above + 1):
            if not line.strip():
                continue
            try:
                records.append(_record(line, self.options))
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", error)
                raise ReadError(
                    f"{self.path}, line {number}: this is not a JSON record ({cause}). "
                    "Write one whole object, {…}, on each line."
                ) from None
        return records


class _Number(str):
    """A number as it was typed."""

    __slots__ = ()


def _distinct(pairs: list[tuple[str, Any]]) -> Record:
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return record


_QUICK = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
_CAREFUL = json.JSONDecoder(
    parse_int=_Number, parse_float=_Number, parse_constant=_Number, object_pairs_hook=_distinct
)


def _quick(lines: list[str]) -> list[Record] | None:
    """All the lines in one call, if each is a flat object with distinct keys."""
    filled = list(filter(None, lines))
    text = f"[{','.join(filled)}]"
    try:
        records: list[Record] = _QUICK.decode(text)
    except (ValueError, RecursionError):
        return None
    if len(records) != len(filled) or set(map(type, records)) != {dict}:
        return None
    kinds = set(map(type, chain.from_iterable(map(dict.values, records))))
    keys = text.count('":') + text.count('" :')
    return records if keys == sum(map(len, records)) and not kinds & {list, dict} else None


def _record(line: str, options: ReadOptions) -> Record:
    record = _CAREFUL.decode(line)
    if not isinstance(record, dict):
        raise ValueError("it is not an object")
    for key, value in record.items() if options.decimal_comma else ():
        if isinstance(value, _Number) and options.wants_comma(key):
            record[key] = value.replace(".", ",")
    return {key: value if value is None else _text(value) for key, value in record.items()}


def _text(value: Any) -> str:
    """Half of a surrogate pair is legal in JSON but not in UTF-8, and stays an escape."""
    text = value if isinstance(value, str) else _json(value)
    return text.encode(errors="backslashreplace").decode()


def _json(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_json, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_json(key)}: {_json(each)}" for key, each in value.items()) + "}"
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)
