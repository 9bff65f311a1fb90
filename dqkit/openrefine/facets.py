"""OpenRefine's facets, as tests on the rows or records of a table."""

import math
from datetime import datetime
from functools import cached_property
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from dqkit.openrefine.expression import expression, members
from dqkit.openrefine.grel.dates import milliseconds
from dqkit.openrefine.grel.patterns import pattern
from dqkit.openrefine.grel.values import Error, Value, is_blank, is_number, to_text
from dqkit.openrefine.table import Table
from dqkit.rules.fields import Column, bound
from dqkit.rules.step import Model

Grel = Annotated[str, AfterValidator(bound(lambda text, _: expression(text) and text))]
JavaRegex = Annotated[str, AfterValidator(bound(lambda text, _: pattern(text) and text))]


class Facet(Model):
    column: Column | None = None
    expression: Grel = "value"
    invert: bool = False

    def selects(self, value: Value) -> bool:
        raise NotImplementedError

    def passes(self, value: Value) -> bool:
        return any(map(self.selects, members(value))) != self.invert

    def rows(self, table: Table) -> list[bool]:
        return [self.passes(v) for v in expression(self.expression).values(table, self.column)]

    def record_passes(self, rows: list[bool]) -> bool:
        return any(rows)


class Choices(Facet):
    """A text facet, and the choices that were picked in it."""

    texts: list[str] = Field(default_factory=list)
    numbers: list[float] = Field(default_factory=list)
    booleans: list[bool] = Field(default_factory=list)
    blank: bool = False
    error: bool = False

    @cached_property
    def _texts(self) -> set[str]:
        return set(self.texts)

    def selects(self, value: Value) -> bool:
        if is_blank(value):
            return self.error if isinstance(value, Error) else self.blank
        if isinstance(value, bool):
            return value in self.booleans
        if is_number(value):
            return float(value) in self.numbers
        return isinstance(value, str) and value in self._texts

    def record_passes(self, rows: list[bool]) -> bool:
        return all(rows) if self.invert else any(rows)


class Search(Facet):
    """A text filter."""

    text: str = ""
    regex: JavaRegex | None = None
    ignore_case: bool = False

    def selects(self, value: Value) -> bool:
        if value is None:
            return False
        text = to_text(value)
        if self.regex:
            return pattern(self.regex, "i" * self.ignore_case).search(text) is not None
        return self.text.lower() in text.lower() if self.ignore_case else self.text in text


class Span(Facet):
    """A numeric facet, which leaves out `max`, or a timeline in milliseconds, which takes it."""

    of: Literal["numbers", "dates"] = "numbers"
    min: float
    max: float
    within: bool = True
    other: bool = False
    blank: bool = False
    error: bool = False

    def selects(self, value: Value) -> bool:
        if is_blank(value):
            return self.error if isinstance(value, Error) else self.blank
        if self.of == "dates" and isinstance(value, datetime):
            return self.within and self.min <= milliseconds(value) <= self.max
        if self.of == "dates" or not is_number(value):
            return self.other
        return self.within and self.min <= value < self.max if math.isfinite(value) else self.error
