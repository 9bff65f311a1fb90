"""The rows that were rejected, by reason."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from dqkit.frames import EXTRA, data_columns
from dqkit.widgets.grid import Row, page_rows
from dqkit.widgets.panel import Pages, Panel

if TYPE_CHECKING:
    from dqkit.widgets.view import View


@dataclass
class Reason:
    step: int
    text: str
    lines: pl.DataFrame


class Rejected(Panel):
    name, title = "rejected", "Rejected"

    def __init__(self, view: "View") -> None:
        super().__init__(view)
        self.pages, self.columns = Pages(40), Pages(30)
        self._chosen: tuple[int, str] | None = None

    def badge(self) -> int:
        return self.session.figures()["rejected"]

    def reasons(self) -> list[Reason]:
        found = []
        for number, stage in self.session.trace.stages.items():
            if (lines := stage.record.rejections) is not None:
                parts = self.session.memo.recall(
                    (stage.key, "reasons"), partial(lines.partition_by, "reason")
                )
                found += [Reason(number, part["reason"][0], part) for part in parts]
        return sorted(found, key=lambda reason: -len(reason.lines))[:200]

    def chosen(self, reasons: list[Reason]) -> Reason:
        return next(
            (each for each in reasons if (each.step, each.text) == self._chosen), reasons[0]
        )

    def choose(self, step: int, text: str) -> None:
        self._chosen, self.pages.start = (step, text), 0

    def table(self, reason: Reason) -> tuple[list[str], list[Row]]:
        """The rows as they were read, with the cell that failed first and marked."""
        lines = reason.lines[self.pages.of(len(reason.lines))]
        records = self.session.stepper.records[lines["row"] - 1]
        names = data_columns(records.columns)
        first = [name for name in lines["column"].unique(maintain_order=True) if name in names]
        names = list(dict.fromkeys([EXTRA] * records[EXTRA].is_not_null().any() + first + names))
        names = names[self.columns.of(len(names))]
        rows = page_rows(records, lines["row"].to_list(), names)
        for row, (column, other) in zip(rows, lines["column", "other_row"].rows(), strict=True):
            for name, cell in zip(names, row.cells, strict=True):
                if name in (column, EXTRA):
                    cell.tone = "bad"
                    cell.notes.append(reason.text + (f" of row {other}" if other else ""))
        return ["surplus values" if name == EXTRA else name for name in names], rows
