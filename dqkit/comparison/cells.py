"""The cells in which paired rows differ, each with its cause and the rule involved."""

import polars as pl

from dqkit.comparison.causes import FORMATTING
from dqkit.comparison.sides import Side, rule_labels
from dqkit.comparison.spelling import formatting, plain
from dqkit.comparison.tables import each_column
from dqkit.comparison.tracing import Pairing
from dqkit.frames import data_columns

_TEXTS = ["column", "source", "dqkit", "other", "cause", "rule", "other_rule"]
CELLS = pl.Schema(
    {
        **dict.fromkeys(["row", "dqkit_row", "other_row"], pl.Int64()),
        **dict.fromkeys(_TEXTS, pl.String()),
        "formatting": pl.Boolean(),
    }
)


def differing_cells(pairing: Pairing) -> pl.DataFrame:
    """`row` is the source row, and `dqkit_row` and `other_row` count each result's rows from 1."""
    ours, theirs, pairs = pairing.ours, pairing.theirs, pairing.pairs

    def differing(name: str) -> pl.DataFrame:
        mine = ours.table[name] if pairs.height == ours.height else ours.table[name][pairs["left"]]
        at = mine.ne_missing(theirs.table[name].gather(pairs["right"])).arg_true()
        return _explained(pairing, name, pairs[at]) if len(at) else CELLS.to_frame()

    return pl.concat([CELLS.to_frame(), *each_column(differing, pairing.shared).values()])


def _explained(pairing: Pairing, name: str, pairs: pl.DataFrame) -> pl.DataFrame:
    ours, theirs = pairing.ours, pairing.theirs
    left, right = pairs["left"], pairs["right"]
    rows, their_rows = ours.source_rows.gather(left), theirs.source_rows.gather(right)
    mine, other = ours.table[name].gather(left), theirs.table[name].gather(right)
    first = ours.source_names.get(name)
    before = pairing.source[first].gather(rows - 1) if first else mine.clear(len(mine))
    cells = pl.DataFrame(
        {
            "row": rows,
            "dqkit_row": left + 1,
            "other_row": right + 1,
            "source": before,
            "dqkit": mine,
            "other": other,
            "their_source_row": their_rows,
            "cause": formatting(mine, other, before),
            "rule": _rules(ours, name, rows),
            "other_rule": _rules(theirs, name, their_rows),
        }
    ).with_columns(
        column=pl.lit(name), formatting=pl.col("cause").is_in(list(FORMATTING)).fill_null(False)
    )
    real = _with_causes(cells.filter(~pl.col("formatting")), pairing, derived=first is None)
    return pl.concat([real, cells.filter("formatting")]).select(CELLS.names())


def _with_causes(cells: pl.DataFrame, pairing: Pairing, derived: bool) -> pl.DataFrame:
    before, mine, other = (pl.lit(plain(cells[n].alias(""))) for n in ("source", "dqkit", "other"))
    we_left, they_left = mine.eq_missing(before), other.eq_missing(before)
    swapped = pl.col("row") != pl.col("their_source_row")
    zeros = mine.str.contains(r"^0[0-9]+$") & (mine.str.replace(r"^0+(.)", "$1") == other)
    assert pairing.ours.ledger is not None
    repeats = pairing.ours.ledger.rejections.drop_nulls("other_row").collect().unique("row")
    remover = pl.col("their_source_row").replace_strict(
        repeats["row"], repeats["rule"], default=None, return_dtype=pl.String
    )
    return cells.with_columns(
        cause=pl.when(swapped)
        .then(pl.lit("other_repeat"))
        .when(pl.lit(derived))
        .then(pl.lit("derived"))
        .when(they_left)
        .then(pl.lit("only_dqkit"))
        .when(zeros)
        .then(pl.lit("zeros_lost"))
        .when(we_left & other.is_null())
        .then(pl.lit("emptied"))
        .when(we_left)
        .then(pl.lit("only_other"))
        .otherwise(pl.lit("both")),
        rule=pl.when(swapped).then(remover).otherwise("rule"),
    )


def _rules(side: Side, name: str, rows: pl.Series) -> pl.Series:
    """The rules that changed each cell, or else the one that made the column."""
    if side.ledger is None:
        return pl.repeat(None, len(rows), dtype=pl.String, eager=True)
    names = list({name, side.source_names.get(name, name)})
    lines = side.ledger.changes.filter(pl.col("column").is_in(names))
    found = lines.filter(pl.col("row").is_in(rows.implode())).select("row", "rule").collect()
    if found["row"].n_unique() < found.height:
        found = found.unique(maintain_order=True).group_by("row").agg(pl.col("rule").str.join(", "))
    rules = rows.to_frame("row").join(found, on="row", how="left", maintain_order="left")["rule"]
    maker = _maker(side, name)
    return rules.fill_null(maker) if maker else rules


def _maker(side: Side, name: str) -> str | None:
    if side.run is None or name in side.source_names:
        return None
    for planned in reversed(side.run.plan.steps):
        if name in data_columns(planned.output.columns) and name not in planned.input.columns:
            return rule_labels(side.run)[planned.number]
    return None
