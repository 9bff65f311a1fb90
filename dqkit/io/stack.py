"""Several differently shaped sources, one below the other."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from dqkit.errors import ReadError
from dqkit.frames import PRIVATE, ROW, as_text, col
from dqkit.io.source import Part, Source

Layout = Mapping[str, str]
"""The columns that are kept, each with its name in the stack."""


class StackedSource(Source):
    """Has every column of its members. One whose types differ between them becomes text."""

    def __init__(
        self, members: Sequence[tuple[Source, Layout]], source_column: str | None = None
    ) -> None:
        self._members = members
        self._source_column = source_column
        self._reached = 0
        dtypes: dict[str, set[pl.DataType]] = {}
        for source, layout in members:
            for own, name in layout.items():
                dtypes.setdefault(name, set()).add(source.schema[own])
        if source_column in dtypes:
            raise ReadError(f'There is a column "{source_column}". Give another source_column.')
        self.schema = pl.Schema({name: _common(found) for name, found in dtypes.items()})
        if source_column:
            self.schema[source_column] = pl.String()
        self.name = " + ".join(source.name for source, _ in members)
        self.paths = tuple(path for source, _ in members for path in source.paths)
        self.parts = self._parts()

    def batches(self) -> Iterator[pl.DataFrame]:
        before = 0
        for place, (source, layout) in enumerate(self._members):
            self._reached, rows = place, 0
            for batch in source.batches():
                rows += batch.height
                shifted = batch.with_columns(pl.col(ROW) + before)
                yield self._reshaped(shifted, layout, source.name)
            before += rows
            self.parts = self._parts()

    def progress(self) -> float | None:
        current = self._members[self._reached][0].progress() or 0
        return (self._reached + current) / len(self._members)

    def _reshaped(self, batch: pl.DataFrame, layout: Layout, origin: str) -> pl.DataFrame:
        own_names = {name: own for own, name in layout.items()}
        columns = []
        for name, dtype in self.schema.items():
            if name in own_names:
                values = batch.get_column(own_names[name]).alias("value")
                values = as_text(values) if dtype == pl.String else values.cast(dtype)
            else:
                filler = origin if name == self._source_column else None
                values = pl.repeat(filler, batch.height, dtype=dtype, eager=True)
            columns.append(values.alias(name))
        private = batch.select(col(name) for name in batch.columns if name.startswith(PRIVATE))
        return pl.DataFrame([*columns, *private])

    def _parts(self) -> list[Part]:
        parts = []
        for source, layout in self._members:
            present = {*layout.values(), self._source_column}
            notes = {
                "mapped": {own: name for own, name in layout.items() if own != name},
                "left_out": [name for name in source.schema if name not in layout],
                "lacks": [name for name in self.schema if name not in present],
            }
            said = {what: names for what, names in notes.items() if names}
            parts += [Part(each.name, each.rows, each.assumed | said) for each in source.parts]
        return parts


def _common(dtypes: set[pl.DataType]) -> pl.DataType:
    known = dtypes - {pl.Null()}
    if len(known) == 1:
        return known.pop()
    if known and known <= {pl.Int8(), pl.Int16(), pl.Int32(), pl.Int64()}:
        return pl.Int64()
    return pl.String()
