"""A finished run: what results, reports and comparisons are made from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import polars as pl

from dqkit.errors import DqkitError
from dqkit.frames import data_columns, find_column
from dqkit.rules.planning import Plan

if TYPE_CHECKING:
    from dqkit.profiling.model import TableProfile

FIRST_LINES = 300
Answer = TypeVar("Answer")


@dataclass
class Run:
    """The tables are lazy, since they can be larger than memory."""

    plan: Plan
    summary: dict[str, Any]
    clean: pl.LazyFrame
    rejected: pl.LazyFrame
    changes: pl.LazyFrame
    flags: pl.LazyFrame
    lineage: pl.LazyFrame
    rejections: pl.LazyFrame
    """For each line of `rejected`: the step, column and value that failed, and the reason."""
    origin: pl.LazyFrame
    """For each clean row, the `ROW` that it stands for."""
    make_profiles: Callable[[], "tuple[TableProfile, TableProfile]"]
    inputs: tuple[Path, ...] = ()
    """The files that the run read."""
    holds: object = None
    """Keeps alive the temporary files behind the tables."""

    def first_lines(self, table: Literal["changes", "flags"], step: int) -> pl.DataFrame:
        """A step's first lines in a table of the ledger, for examples."""
        figure = "changed" if table == "changes" else "flagged"
        sizes = {each["step"]: each[figure] for each in self.summary["steps"]}
        start = sum(size for number, size in sizes.items() if number < step)
        lines: pl.LazyFrame = getattr(self, table)
        return lines.slice(start, min(sizes[step], FIRST_LINES)).collect()

    def first_rejections(self, step: int, reason: str) -> pl.DataFrame:
        lines = self.rejections.filter(step=step, reason=reason)
        return lines.head(FIRST_LINES).collect(engine="streaming")

    def rejected_rows(self, rows: list[int]) -> pl.DataFrame:
        return self.rejected.filter(pl.col("_row").is_in(rows)).collect(engine="streaming")

    def ask_ledger(
        self, question: Callable[[pl.LazyFrame, pl.LazyFrame, pl.LazyFrame], Answer]
    ) -> list[Answer]:
        """Call a function with `changes`, `flags` and `rejections`, where those are.

        On a cluster it is called once for each range of rows, so its answers must add up.
        """
        return [question(self.changes, self.flags, self.rejections)]

    @cached_property
    def profiles(self) -> "tuple[TableProfile, TableProfile]":
        """Of the input and of the clean rows, with sensitive columns as patterns and counts."""
        before, after = self.make_profiles()
        return before.redacted(self.sensitive), after.redacted(self.sensitive)

    @cached_property
    def sensitive(self) -> set[str]:
        return sensitive_columns(self.plan)


def sensitive_columns(plan: Plan) -> set[str]:
    """The columns listed as sensitive, under every name, and all that steps make from them."""
    listed = plan.rules.section("sensitive") or []
    listed = [listed] if isinstance(listed, str) else listed
    frames = [*(planned.input for planned in plan.steps), plan.output]
    found = {name for frame in frames for name in _found(listed, data_columns(frame.columns))}
    for planned in plan.steps if found else ():
        before, after = set(planned.input.columns), set(data_columns(planned.output.columns))
        fields = planned.step.model_dump(exclude={"name", "note", "where", "examples"})
        if planned.step.keyword == "rename":
            renames = fields["columns"].items()
            found |= {name for pair in renames if found & set(pair) for name in pair}
        elif any(name.lower() in str(fields).lower() for name in found & before):
            targets = (
                [fields.get("into")] if isinstance(fields.get("into"), str) else fields.get("into")
            )
            copied = fields.get("from_") in found if isinstance(fields.get("from_"), str) else False
            found |= (
                (after - before) | set(targets or ()) | set(fields["columns"] if copied else ())
            )
    return found


def _found(names: Iterable[str], columns: list[str]) -> Iterable[str]:
    for name in names:
        try:
            yield find_column(name, columns)
        except DqkitError:
            continue
