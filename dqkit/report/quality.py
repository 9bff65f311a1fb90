"""Set the columns of a run's input beside those of its clean rows."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import polars as pl

from dqkit.engine.run import Run
from dqkit.profiling.model import ColumnProfile, Finding
from dqkit.report.drawing import MEASURES, Row
from dqkit.report.text import percent, visible

# The finding that each kind of step has already ruled on.
_RULED_ON = {
    "allowed": {"rare_values", "rare_patterns", "variants"},
    "pattern": {"rare_values", "rare_patterns"},
    "range": {"outliers"},
}


@dataclass
class Pair:
    """One column, before and after. A step may have made or dropped it."""

    name: str
    before: ColumnProfile | None
    after: ColumnProfile | None

    @property
    def change(self) -> float:
        if not self.before or not self.after:
            return 0
        shares = zip(measures([self.before]), measures([self.after]), strict=True)
        return sum(abs((new or 0) - (old or 0)) for old, new in shares)


def first_name(run: Run, name: str, step: int | None = None) -> str:
    """What a column was called in the input, given its name at a step or at the end."""
    for planned in reversed(run.plan.steps):
        if planned.step.keyword == "rename" and (step is None or planned.number < step):
            renamed = planned.step.columns.items()  # type: ignore[attr-defined]
            name = next((old for old, new in renamed if new == name), name)
    return name


def pairs(run: Run) -> list[Pair]:
    before, after = run.profiles
    failed, still_flagged = _failures(run)
    inputs = {each.name: _at_least(each, failed[each.name]) for each in before.columns}
    found = []
    for column in after.columns:
        name = first_name(run, column.name)
        found.append(
            Pair(column.name, inputs.pop(name, None), _at_least(column, still_flagged[name]))
        )
    return found + [Pair(name, column, None) for name, column in inputs.items()]


def _at_least(column: ColumnProfile, failed: int) -> ColumnProfile:
    """The values that fail rules and those that look wrong overlap, so the larger count holds."""
    return column.model_copy(update={"invalid": min(max(column.invalid, failed), column.present)})


def _failures(run: Run) -> tuple[Counter[str], Counter[str]]:
    """By input column: the values that failed a check, and those that are kept with a flag."""
    steps = run.plan.steps
    repeats = [each.number for each in steps if each.step.keyword == "unique"]
    blanking = [each.number for each in steps if getattr(each.step, "on_fail", None) == "blank"]
    faulty = pl.col("value").is_not_null() & ~pl.col("step").is_in(repeats)
    flags = run.flags.filter(faulty)
    blanked = run.changes.filter(pl.col("step").is_in(blanking), pl.col("new").is_null())
    tables = [
        run.rejections.filter(faulty, pl.col("action") == "reject"),
        blanked if blanking else blanked.clear(),
        flags,
        flags.join(run.rejections.select("row"), on="row", how="anti"),
    ]
    counted = [lines.group_by("column", "step").len().drop_nulls() for lines in tables]
    rejected, emptied, flagged, kept = (
        [Counter({first_name(run, name, step): size}) for name, step, size in frame.iter_rows()]
        for frame in pl.collect_all(counted, engine="streaming")
    )
    # A value is removed only once, but several steps can flag it.
    return _largest([sum(rejected + emptied, Counter[str]()), *flagged]), _largest(kept)


def _largest(counts: list[Counter[str]]) -> Counter[str]:
    largest: Counter[str] = Counter()
    for each in counts:
        largest |= each
    return largest


def measures(columns: list[ColumnProfile]) -> list[float | None]:
    """Completeness, validity and uniqueness over all the cells of some columns."""
    rows, present, invalid, distinct = (
        sum(getattr(column, name) for column in columns)
        for name in ("rows", "present", "invalid", "distinct")
    )
    shares = [(present, rows), (present - invalid, present), (distinct, present)]
    return [part / whole if whole else None for part, whole in shares]


def labels(columns: list[ColumnProfile]) -> list[str]:
    """The measures as text, with estimates marked."""
    fields = [None, "invalid", "distinct"]
    return [
        "≈ " * any(field in column.estimated for column in columns) + percent(share)
        for field, share in zip(fields, measures(columns), strict=True)
    ]


def overall(columns: list[Pair]) -> list[tuple[str, str, str]]:
    """Each measure before and after, over the columns that both tables have, if any."""
    shared = [pair for pair in columns if pair.before and pair.after] or columns
    before = labels([pair.before for pair in shared if pair.before])
    after = labels([pair.after for pair in shared if pair.after])
    return list(zip(MEASURES, before, after, strict=True))


def most_changed(columns: list[Pair], most: int) -> list[Pair]:
    ranked = sorted(range(len(columns)), key=lambda at: -columns[at].change)
    return [columns[at] for at in sorted(ranked[:most])]


def chart_rows(columns: list[Pair]) -> list[Row]:
    rows: list[Row] = []
    taken: Counter[str] = Counter()
    for pair in columns:
        label = visible(pair.name, 24)
        taken[label] += 1
        label += f" ({taken[label]})" * (taken[label] > 1)
        for stage, column in (("Before", pair.before), ("After", pair.after)):
            absent = ["new column" if pair.after else "dropped"] * len(MEASURES)
            shares, texts = (
                measures([column] if column else []),
                labels([column]) if column else absent,
            )
            rows += [
                {
                    "column": label,
                    "stage": stage,
                    "measure": name,
                    "share": share or 0,
                    "label": text,
                }
                for name, share, text in zip(MEASURES, shares, texts, strict=True)
            ]
    return rows


def patterned(columns: list[Pair], most: int) -> list[Pair]:
    """The columns that a few patterns describe, led by those whose patterns the run changed."""

    def masks(column: ColumnProfile | None) -> dict[str, float]:
        return (
            {each.mask: each.count / column.present for each in column.patterns[:6]}
            if column
            else {}
        )

    def interest(pair: Pair) -> float:
        before, after = masks(pair.before), masks(pair.after)
        column = pair.after or pair.before
        if not column or max(sum(before.values()), sum(after.values())) < 0.8:
            return 0
        changed = pair.before and pair.after and before.keys() != after.keys()
        moved = sum(abs(share - after.get(mask, 0)) for mask, share in before.items())
        coded = column.type not in ("integer", "decimal") and any("9" in mask for mask in after)
        return 1 + moved if changed else 0.5 if coded or column.sensitive else 0.1

    ranked = sorted(filter(interest, columns), key=interest, reverse=True)
    return [pair for at, pair in enumerate(ranked[:most]) if at < 3 or interest(pair) > 0.1]


def unexpected(run: Run) -> list[Finding]:
    """The faults that the clean rows still show, where no rule has ruled on them."""
    ruled: dict[str, set[str]] = defaultdict(set)
    for planned in run.plan.steps:
        step = planned.step
        for name in (
            getattr(step, "columns", []) if step.keyword in _RULED_ON and not step.where else []
        ):
            ruled[first_name(run, name, planned.number)] |= _RULED_ON[step.keyword]
    return [
        finding
        for finding in run.profiles[1].findings
        if finding.is_fault and finding.kind not in ruled[first_name(run, finding.column or "")]
    ]
