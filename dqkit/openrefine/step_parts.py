"""What the steps that act as OpenRefine does have in common."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Annotated, Literal

import polars as pl
from pydantic import Field

from dqkit.errors import DqkitError
from dqkit.openrefine.expression import Expression, expression
from dqkit.openrefine.facets import JavaRegex
from dqkit.openrefine.grel.patterns import pattern
from dqkit.openrefine.grel.strings import split_lengths, split_text
from dqkit.openrefine.grel.values import (
    Value,
    guess_number,
)
from dqkit.openrefine.table import TYPE, Table
from dqkit.rules.cells import frame_of
from dqkit.rules.fields import Column
from dqkit.rules.scope import Scope
from dqkit.rules.step import Model, RowStep, Step

Columnwise = Callable[[Table], dict[str, pl.Series]]


def per_distinct_cells(
    batch: pl.DataFrame, reading: Iterable[tuple[Expression, str | None]], work: Columnwise
) -> dict[str, pl.Series]:
    """Work once for each distinct combination of the cells that the expressions read."""
    read: set[str | None] = set()
    for grel, base in reading:
        if grel.needs_table or grel.reads_any_column:
            return work(Table(batch))
        read |= {base, *grel.columns(base)}
    names = [name for name in batch.columns if name.removesuffix(TYPE) in read]
    if not names:
        return work(Table(batch))
    keys = pl.DataFrame({str(place): batch[name] for place, name in enumerate(names)})
    placed = keys.select(pl.int_range(pl.len()).alias("place"), pl.all())
    first = placed.select(pl.col("place").min().over(keys.columns))["place"]
    made = work(Table(frame_of(batch, names)[first.unique(maintain_order=True)]))
    return {name: values.gather(first.rank("dense") - 1) for name, values in made.items()}


def refuse_table(step: Step, texts: Iterable[str]) -> None:
    if isinstance(step, RowStep) and any(expression(text).needs_table for text in texts):
        raise DqkitError(
            "row numbers, records and facetCount need the whole table: "
            "use grel_table or facet_table."
        )


class Edit(Model):
    """`to` is text, unless `type` says otherwise."""

    from_: list[str] = Field(default_factory=list, alias="from")
    blank: bool = False
    error: bool = False
    to: str
    type: Literal["text", "number", "boolean", "date"] = "text"

    def value(self) -> Value:
        if self.type == "date":
            return datetime.fromisoformat(self.to)
        if self.type == "number":
            return guess_number(self.to)
        return self.to == "true" if self.type == "boolean" else self.to


class Splitting(Step):
    column: Column
    separator: str | None = None
    regex: JavaRegex | None = None
    lengths: list[Annotated[int, Field(ge=0)]] | None = None
    keep_types: bool = False

    def prepare(self, scope: Scope) -> None:
        if [self.separator, self.regex, self.lengths].count(None) != 2:
            raise DqkitError('give one of "separator", "regex" and "lengths".')

    def parts(self, text: str, limit: int = 0, flags: str = "") -> list[str]:
        if self.lengths is not None:
            return split_lengths(text, *self.lengths)
        if self.regex is not None:
            return pattern(self.regex, flags).split(text, limit)
        return split_text(text, self.separator or "", limit)
