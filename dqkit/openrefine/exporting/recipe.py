"""Collects the operations for one step."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import polars as pl

from dqkit.frames import data_columns, unused_name
from dqkit.openrefine.client import Operation
from dqkit.openrefine.exporting.literals import cell, text

_FAILED = "␡failed"
_Writer = TypeVar("_Writer", bound=Callable[..., None])
WRITERS: dict[str, Callable[["Recipe", Any], None]] = {}


def writes(*keywords: str) -> Callable[[_Writer], _Writer]:
    def register(writer: _Writer) -> _Writer:
        WRITERS.update(dict.fromkeys(keywords, writer))
        return writer

    return register


class Recipe:
    """In OpenRefine every cell stays text or null, so each step can count on that."""

    def __init__(self, batch: pl.DataFrame, number: int, rule: str, carried: Sequence[str]) -> None:
        self.batch, self.number, self.carried = batch, number, carried
        self.description = f"Step {number}: {rule}"
        self.names = data_columns(batch.columns)
        self.operations: list[Operation] = []
        self.facets: list[Operation] = []
        """They select the rows that the step's `where` does."""
        self._helpers: list[str] = []

    def add(self, kind: str, **fields: Any) -> None:
        self.operations.append({"op": f"core/{kind}", "description": self.description, **fields})

    def on_rows(self, kind: str, *facets: Operation, records: bool = False, **fields: Any) -> None:
        mode = "record-based" if records else "row-based"
        self.add(kind, engineConfig={"facets": [*self.facets, *facets], "mode": mode}, **fields)

    def facet(self, grel: str, column: str | None = None, picked: object = True) -> Operation:
        return {
            "type": "list",
            "name": self.description,
            "columnName": column or "",
            "expression": f"grel:{grel}",
            "selection": [{"v": {"v": picked, "l": str(picked)}}],
        }

    def set(self, column: str, grel: str, *facets: Operation) -> None:
        """Set a column, new or not. Errors and empty texts become null."""
        common: Operation = {
            "expression": f"grel:forNonBlank({grel}, r, r, null)",
            "onError": "set-to-blank",
        }
        if column in self.names or column in self._helpers:
            self.on_rows("text-transform", *facets, columnName=column, **common)
            return
        place: Operation = {"columnInsertIndex": len(self.names), "baseColumnName": self.names[0]}
        self.on_rows("column-addition", *facets, newColumnName=column, **place, **common)
        self.names.append(column)

    def set_all(self, columns: dict[str, str]) -> None:
        """Set several columns, each from the row as it was."""
        if len(columns) > 1 and columns.keys() & set(self.names):
            columns = {name: cell(self.helper(grel)) for name, grel in columns.items()}
        for name, grel in columns.items():
            self.set(name, grel)

    def edit(self, column: str, grel: str) -> None:
        """Edit the cells that are not missing. In `grel`, `v` is the cell."""
        self.set(column, f"forNonBlank(value, v, {grel}, null)")

    def helper(self, grel: str) -> str:
        """A column that lasts until the step is done.

        Each step has names of its own, because `cross` remembers a column's index by its name.
        """
        name = unused_name(f"(step {self.number})", [*self.names, *self._helpers])
        self.set(name, grel)
        self._helpers.append(self.names.pop())
        return name

    def remove(self, column: str) -> None:
        self.add("column-removal", columnName=column)

    def fail(self, column: str | None, facet: Operation, on_fail: str) -> None:
        """Deal with the rows that a facet finds at fault."""
        if on_fail == "flag":
            self.on_rows("row-flag", facet, flagged=True)
        elif on_fail != "blank":
            self.on_rows("row-removal", facet)
        elif column:
            self.set(column, "null", facet)

    def check(self, column: str, passes: str, on_fail: str) -> None:
        """Test the cells that are not missing. An error fails."""
        fails = f"forNonBlank(value, v, forNonBlank({passes}, p, not(p), true), false)"
        self.fail(column, self.facet(fails, column), on_fail)

    def convert(self, column: str, grel: str, on_fail: str) -> None:
        """Edit the cells that are not missing. Those for which `grel` is blank fail."""
        otherwise = {"flag": "v", "blank": "null"}.get(on_fail, text(_FAILED))
        self.edit(column, f"forNonBlank({grel}, n, n, {otherwise})")
        if on_fail not in ("flag", "blank"):
            self.fail(column, self.facet("value", column, _FAILED), on_fail)

    def finish(self) -> list[Operation]:
        for name in self._helpers:
            self.remove(name)
        return self.operations
