"""Find what the rows of each key agree on, and the cells that depart from it.

Frames here hold text under the names "0", "1", …: first the key's columns, then those that
depend on it. `tuples` are a table's distinct rows, with `COUNT`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from dqkit.match.slips import is_misspelling
from dqkit.rules.cells import present_text
from dqkit.rules.step import COUNT

MIN_SHARE = 0.55
_MOST_ECHOES = 4
_HOLDERS = 3  # a value that more keys share does not tell which of them a row belongs to

DEPARTURES = pl.Schema(
    {
        "at": pl.UInt32(),  # the tuple
        "column": pl.String(),
        "value": pl.String(),
        "expected": pl.String(),
        "kind": pl.String(),  # gap, typo, foreign (some other key's value) or other
        "record": pl.UInt32(),
        "clear": pl.Boolean(),  # whether the rest of the row shows which record it belongs to
    }
)


def numbered(batch: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame([present_text(batch[name].alias(str(at))) for at, name in enumerate(names)])


@dataclass(frozen=True)
class Layout:
    key_width: int
    width: int

    @property
    def names(self) -> list[str]:
        return [str(at) for at in range(self.width)]

    @property
    def key(self) -> list[str]:
        return self.names[: self.key_width]

    @property
    def dependents(self) -> list[str]:
        return self.names[self.key_width :]

    def votes(self, tuples: pl.DataFrame) -> pl.DataFrame:
        """The `rows` for each key, `column` and `value`, and their `total`."""
        group = [*self.key, "column"]
        return (
            tuples.lazy()
            .drop_nulls(self.key)
            .unpivot(self.dependents, index=[*self.key, COUNT], variable_name="column")
            .drop_nulls("value")
            .group_by(*group, "value")
            .agg(rows=pl.col(COUNT).sum())
            .with_columns(total=pl.col("rows").sum().over(group))
            .collect()
        )

    def records(self, votes: pl.DataFrame, min_support: int) -> pl.DataFrame:
        """A row per key with its majorities, null where it has none, and their `support`."""
        won = votes.filter(is_majority(), pl.col("rows") >= min_support)
        values = [
            pl.col("value").filter(pl.col("column") == name).first().alias(name)
            for name in self.dependents
        ]
        return won.group_by(self.key).agg(*values, support=pl.col("rows").max()).sort(self.key)

    def without_echoes(self, records: pl.DataFrame) -> pl.DataFrame:
        """A key that was mistyped in the same way a few times is no key of its own."""
        if self.key_width > 1 or len(self.dependents) < 3:
            return records
        strongest = pl.col("0").sort_by("support", "0").last().over(self.dependents)
        weak = pl.col("support") < pl.col("support").max().over(self.dependents)
        weak &= pl.col("support") <= _MOST_ECHOES
        shared = pl.len().over(self.dependents) <= _HOLDERS
        pairs = records.with_columns(main=strongest).filter(weak, shared).select("0", "main")
        echoes = [key for key, main in pairs.iter_rows() if is_misspelling(key, main)]
        return records.filter(~pl.col("0").is_in(echoes))

    def departures(
        self, tuples: pl.DataFrame, records: pl.DataFrame, allowed: pl.DataFrame
    ) -> pl.DataFrame:
        """Each cell that differs from the record that its row fits best, as `DEPARTURES`.

        `allowed` lists further right values, by key, `column` and `value`. A row's record is not
        always its key's: where the other columns point elsewhere, it is the key that is wrong.
        """
        rows = tuples.select(self.names).with_row_index("at")
        records = records.select(self.names).with_row_index("record")
        own = rows.join(records, self.key, suffix="'")
        fits = [
            pl.col(n).eq_missing(pl.col(f"{n}'")) | pl.col(f"{n}'").is_null()
            for n in self.dependents
        ]
        odd = rows.join(own.filter(fits), "at", "anti")
        pairs = self._candidates(odd, records)
        if pairs.is_empty():
            return pl.DataFrame(schema=DEPARTURES)
        cells = self._compared(pairs, rows, records, allowed)
        best = self._best(cells)
        found = cells.filter(~pl.col("kind").is_in(["same", "unknown"])).join(
            best, ["at", "record"]
        )
        return found.select(DEPARTURES.names())

    def _candidates(self, odd: pl.DataFrame, records: pl.DataFrame) -> pl.DataFrame:
        pairs = [odd.lazy().join(records.lazy(), self.key).select("at", "record")]
        for name in self.dependents if len(self.dependents) > 1 else []:
            telling = records.lazy().filter(pl.len().over(name) <= _HOLDERS)
            pairs.append(odd.lazy().join(telling, name).select("at", "record"))
        return pl.concat(pairs).unique().collect()

    def _compared(
        self, pairs: pl.DataFrame, rows: pl.DataFrame, records: pl.DataFrame, allowed: pl.DataFrame
    ) -> pl.DataFrame:
        found, expected = rows[pairs["at"]], records[pairs["record"]]
        cells = pl.concat(
            pairs.with_columns(
                *expected.select(self.key),
                column=pl.lit(name),
                value=found[name],
                expected=expected[name],
                held=found[name].is_in(records[name].implode()),
            )
            for name in self.names
        )
        on = [*self.key, "column", "value"]
        cells = cells.join(allowed.select(on).unique().with_columns(allowed=True), on, "left")
        value, meant = pl.col("value"), pl.col("expected")
        strange = cells.filter(value != meant, ~pl.col("held")).select(value, meant).unique()
        near = pl.Series([is_misspelling(*pair) for pair in strange.iter_rows()], dtype=pl.Boolean)
        cells = cells.join(strange.with_columns(near=near), ["value", "expected"], "left")
        kinds = {
            "unknown": meant.is_null(),
            "same": (value == meant) | pl.col("allowed"),
            "gap": value.is_null(),
            "foreign": pl.col("held"),
            "typo": pl.col("near"),
        }
        kind = pl.coalesce(
            *(pl.when(test).then(pl.lit(name)) for name, test in kinds.items()), pl.lit("other")
        )
        return cells.with_columns(kind=kind)

    def _best(self, cells: pl.DataFrame) -> pl.DataFrame:
        kind, is_key = pl.col("kind"), pl.col("column").is_in(self.key)
        outlines = [pl.col(name).str.replace_all("[0-9]", "") for name in ("value", "expected")]
        scored = cells.group_by("at", "record").agg(
            agree=(kind == "same").sum() + (kind == "typo").sum() * 0.75,
            differ=kind.is_in(["foreign", "other"]).sum(),
            own=((kind == "same") | ~is_key).all(),
            new=((kind == "other") & is_key).any(),
            renumbered=((kind == "typo") & is_key & (outlines[0] == outlines[1])).any(),
        )
        agree, differ, own = pl.col("agree"), pl.col("differ"), pl.col("own")
        # The next ZIP code has the same city and state, so a changed digit needs more witnesses.
        vouched = ~pl.col("new") & (~pl.col("renumbered") | (agree > 3))
        ranked = scored.filter(vouched, own | (agree > 2 * differ))
        ranked = ranked.sort("at", agree, own, "record", descending=[False, True, True, False])
        rival = pl.when(pl.col("at").shift(-1) == pl.col("at")).then(agree.shift(-1)).otherwise(0)
        ahead = ((agree > rival) & (agree > differ)) | (len(self.dependents) == 1)
        clear = ahead | (own & (differ == 0))
        first = ranked.with_columns(clear=clear).filter(pl.col("at").is_first_distinct())
        return first.filter(own | pl.col("clear")).select("at", "record", "clear")


def is_majority() -> pl.Expr:
    return pl.col("rows") >= MIN_SHARE * pl.col("total")
