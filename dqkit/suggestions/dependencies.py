"""Dependencies that the data supports, and which of their exceptions are errors.

Errors strike rows at random, so they show as lone exceptions spread over many keys. Real variety
clusters: the same exception recurs, or a key has no majority at all.
"""

from collections import Counter
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

import polars as pl

from dqkit.match.slips import find_slip
from dqkit.rules.majorities import Layout, is_majority
from dqkit.rules.step import COUNT, listed
from dqkit.suggestions.draft import Draft, plural
from dqkit.suggestions.exceptions import Tally, established, tally_exceptions
from dqkit.suggestions.links import Links

MOST_KNOWN = 1_000  # majorities stored in one step
_MOST_SHOWN = 30  # in a step that is switched off
_MOST_COLUMNS = 24
_ROWS_STUDIED = 6_000_000  # in all, over every key that is tried
_KINDS = {"fill": ("gap",), "respell": ("typo",), "overrule": ("foreign", "other")}


@dataclass
class _Proof:
    """The kinds of error that earlier dependencies have shown this table to have."""

    kinds: set[str] = field(default_factory=set)
    gap_rate: float = 0.0
    swap_rate: float = 0.0


def repair_dependencies(
    draft: Draft, links: Links, implied: list[tuple[str, str]]
) -> list[set[str]]:
    """Returns the sets of columns that one key each was found to hold together.

    `implied` holds the pairs of key and column that are left to the dictionary.
    """
    settled = {
        *implied,
        *((key, last) for key, one in implied for other, last in implied if one == other),
    }
    keys = _keys(draft, links, settled)
    covered = {name for _, name in settled}
    proof, done = _Proof(), list[tuple[str, set[str]]]()
    for key, columns in keys[: max(3, min(25, _ROWS_STUDIED // max(draft.table.height, 1)))]:
        # A key adds nothing to one that it is merely another name for.
        if any(
            {*key, *columns} <= block and links.determines(key[0], first, 0.7)
            for first, block in done
        ):
            continue
        study = _Study(draft, links, list(key), columns[:_MOST_COLUMNS])
        if study.settle():
            study.suggest(proof, is_news=not covered >= set(study.columns))
            covered |= {*study.columns, *(key if len(study.columns) > 2 else ())}
            done.append((key[0], {*key, *columns}))
    _fill_constants(draft, proof)
    return [block for _, block in done]


def _keys(
    draft: Draft, links: Links, settled: set[tuple[str, str]]
) -> list[tuple[tuple[str, ...], list[str]]]:
    """The key that explains most comes first; among equals the least empty, then the shortest."""
    found = {
        name: [link for link in links.of(name, least=0.6) if (name, link.column) not in settled]
        for name in draft.names
    }
    means = {name: fmean(link.strength for link in each) for name, each in found.items() if each}
    best = {
        len(found[name]): mean for name, mean in sorted(means.items(), key=lambda item: item[1])
    }

    def rank(name: str) -> tuple[float, ...]:
        column, size = draft.column(name), len(found[name])
        length = column.sample.str.len_bytes().sum() / len(column.sample)
        return (
            -size,
            (best[size] - means[name]) // 0.02,
            round(column.missing / draft.table.height, 2),
            length,
        )

    keys = [((name,), found[name]) for name in sorted(means, key=rank)]
    return [
        (key, [link.column for link in each]) for key, each in [*keys, *links.two_column_keys()[:6]]
    ]


class _Study:
    """One key with the columns that it determines."""

    def __init__(self, draft: Draft, links: Links, key: list[str], columns: list[str]) -> None:
        self.draft, self.links, self.key, self.columns = draft, links, key, columns

    def settle(self) -> bool:
        """Drop the columns that really vary within keys. False if none is left."""
        self._count()
        varied = established(self.layout, self.votes)
        tallies = tally_exceptions(self.layout, self.votes, varied)
        steady = [
            name
            for at, name in zip(self.layout.dependents, self.columns, strict=True)
            if at in tallies and tallies[at].is_steady
        ]
        if steady and steady != self.columns:
            self.columns = steady
            return self.settle()
        self.allowed, self.tallies = varied, tallies
        return bool(steady)

    def _count(self) -> None:
        self.names = [*self.key, *self.columns]
        self.layout = Layout(len(self.key), len(self.names))
        self.cells = pl.DataFrame(
            {str(at): self.draft.column(name).texts for at, name in enumerate(self.names)}
        )
        self.tuples = self.cells.group_by(pl.all()).agg(pl.len().cast(pl.Int64).alias(COUNT))
        self.votes = self.layout.votes(self.tuples)

    def suggest(self, proof: _Proof, is_news: bool) -> None:
        layout = self.layout
        self.repeated = rows = (
            self.tuples.group_by(layout.key).agg(pl.sum(COUNT)).filter(pl.col(COUNT) > 1)
        )
        self.records = layout.without_echoes(
            layout.records(self.votes.join(rows, layout.key, "semi"), 1)
        )
        found = layout.departures(self.tuples, self.records, self.allowed).filter("clear")
        self.found = found.with_columns(count=self.tuples[COUNT].gather(found["at"]))
        sure, doubtful = self._repairs(proof)
        agreeing = self.votes.filter(is_majority())["rows"].sum() / self.votes["rows"].sum()
        evidence = (
            f"{agreeing:.1%} of the values agree with the majority for their {listed(self.key)}, "
            f"over {plural(self.records.height, 'key')}."
        )
        applied = any(sure.values()) and self.draft.repair(
            self._step(sure, MOST_KNOWN * is_news),
            f"{evidence} The exceptions repaired are scattered like errors.",
            sure=True,
        )
        if not applied and is_news and agreeing >= 0.995 and not self.allowed.height:
            self.draft.check(
                self._step({mode: [] for mode in _KINDS}, most=150 // layout.width), evidence
            )
        if is_news and any(doubtful.values()):
            self.draft.repair(
                self._step(doubtful, 0, is_sure=False),
                f"{evidence} These exceptions may be right.",
                sure=False,
            )

    def _repairs(self, proof: _Proof) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """The columns in which each kind of repair is sure, and those in which it is doubtful."""
        counts = {
            (column, kind): count
            for column, kind, count in self.found.group_by("column", "kind")
            .agg(pl.sum("count"))
            .iter_rows()
        }
        twins = [
            name
            for name in self.columns
            if len(self.key) == 1 and self.links.determines(name, self.key[0], 0.75)
        ]
        self._prove(proof, counts, twins)
        sure: dict[str, list[str]] = {mode: [] for mode in _KINDS}
        doubtful: dict[str, list[str]] = {mode: [] for mode in _KINDS}
        for at, name in zip(self.layout.names, self.names, strict=True):
            tally = self.tallies.get(at) or Tally(
                cells=self.draft.table.height, keys=self.records.height
            )
            for mode, kinds in _KINDS.items():
                count = sum(counts.get((at, kind), 0) for kind in kinds)
                if count and (name in self.columns or twins):
                    is_sure = self._is_sure(mode, at, count, tally, proof, corroborated=bool(twins))
                    is_sure = is_sure and (mode == "fill" or not self._go_together(at, kinds))
                    if is_sure or count >= 2 * tally.varied:
                        (sure if is_sure else doubtful)[mode].append(name)
        return sure, doubtful

    def _prove(self, proof: _Proof, counts: dict[tuple[str, str], int], twins: list[str]) -> None:
        clean = [at for at, tally in self.tallies.items() if tally.varied <= 0.01 * tally.keys]
        typos = self.found.filter(
            pl.col("kind") == "typo",
            pl.col("column").is_in(clean),
            pl.col("expected").str.contains(r"\p{L}{4}"),
        )
        if self.draft.typo_rate or typos.height >= max(5, 0.002 * self.draft.table.height):
            proof.kinds.add("respell")
        # One thing's own name, number or address in another thing's row is never right.
        borrowed = sum(
            counts.get((str(self.names.index(name)), "foreign"), 0)
            for name in twins
            if str(self.names.index(name)) in clean
        )
        if borrowed >= max(3, 0.001 * self.draft.table.height):
            proof.kinds.add("overrule")
            proof.swap_rate = max(proof.swap_rate, borrowed / len(twins) / self.draft.table.height)
        gappy = [
            at
            for at in clean
            if counts.get((at, "gap")) and self._gaps_are_random(at, counts[at, "gap"])
        ]
        gaps = sum(counts[at, "gap"] for at in gappy)
        if gaps >= 8 or (gaps >= 3 and len(gappy) > 1) or (gaps and proof.kinds):
            proof.kinds.add("fill")
            proof.gap_rate = max(proof.gap_rate, gaps / len(gappy) / self.draft.table.height)

    def _is_sure(
        self, mode: str, at: str, count: int, tally: Tally, proof: _Proof, corroborated: bool
    ) -> bool:
        column = self.draft.column(self.names[int(at)])
        if mode == "fill":
            reliable = tally.varied <= 0.03 * tally.keys and tally.lone <= 0.15 * tally.cells
            return reliable and mode in proof.kinds and self._gaps_are_random(at, count)
        # Real variety has about as many lone exceptions as it has clustered ones.
        if mode == "respell":
            expected = self.draft.typo_rate * tally.cells
            if self._slips_are_in_letters(at):
                return mode in proof.kinds and (count >= 5 * tally.varied or count <= 2 * expected)
            plausible = 5 <= count <= 3 * expected or "overrule" in proof.kinds
            return mode in proof.kinds and plausible and count >= 5 * tally.varied
        if mode in proof.kinds and count <= 2.5 * proof.swap_rate * self.draft.table.height + 3:
            plain = count >= 5 * tally.varied or tally.varied <= 0.02 * tally.keys
            return plain and (corroborated or self._key_is_sounder(column.name))
        # Keys of few rows cannot show that their exceptions recur.
        shows_variety = tally.cells >= 8 * tally.keys or tally.lone <= 0.04 * tally.cells
        is_own_proof = (
            count >= 10 * (tally.varied + 1)
            and tally.keys >= 5
            and shows_variety
            and not column.is_numeric
        )
        return is_own_proof and (
            corroborated or len(self.columns) > 1 or self._key_is_sounder(column.name)
        )

    def _slips_are_in_letters(self, at: str) -> bool:
        """Numbers and codes that differ in a digit are often both right."""
        typos = self.found.filter(column=at, kind="typo").head(200).select("value", "expected")
        slips = [find_slip(*pair) for pair in typos.iter_rows()]
        in_digits = sum(
            slip is not None and not any(map(str.isalpha, slip.meant + slip.typed))
            for slip in slips
        )
        return (
            in_digits <= 0.3 * len(slips)
            or self.draft.column(self.names[int(at)]).share("[0-9]") < 0.2
        )

    def _go_together(self, at: str, kinds: tuple[str, ...]) -> bool:
        """Whether the exceptions gather on a value of some other column, as errors would not."""
        found = self.found.filter(pl.col("column") == at, pl.col("kind").is_in(kinds))
        if found["count"].sum() < 4:
            return False
        odd = self.cells.with_row_index("row").join(
            self.tuples[found["at"]], self.layout.names, "semi", nulls_equal=True
        )["row"]
        for name in [name for name in self.draft.names if name != self.names[int(at)]][:30]:
            column = self.draft.column(name)
            for value, count in Counter(column.texts.gather(odd.head(500))).most_common(1):
                share = count / min(len(odd), 500)
                if (
                    count >= 4
                    and share >= 0.3
                    and share >= 5 * column.texts.eq_missing(value).sum() / len(column.texts)
                ):
                    return True
        return False

    def _key_is_sounder(self, name: str) -> bool:
        """With nothing else to go by, a wrong key looks just like a wrong value."""
        if len(self.columns) > 2:
            return True
        harmed = sum(self.draft.damage[key] + self.draft.column(key).missing for key in self.key)
        return harmed * 5 < self.draft.damage[name] + self.draft.column(name).missing

    def _gaps_are_random(self, at: str, fillable: int) -> bool:
        """Gaps that are many, or that another column explains, mean "does not apply"."""
        column = self.draft.column(self.names[int(at)])
        gaps = column.texts.is_null()
        if column.missing > 0.3 * len(gaps):
            return False
        unfillable = self.tuples.filter(pl.col(at).is_null()).drop_nulls(
            [key for key in self.layout.key if key != at]
        )
        in_groups = unfillable.join(self.repeated, self.layout.key, "semi")[COUNT].sum()
        if fillable < 0.7 * in_groups:
            return False
        return column.missing < 5 or not any(
            _explains(self.draft.column(other).texts, gaps)
            for other in self.draft.names[:60]
            if other != column.name and self.links.distinct[other] <= 30
        )

    def _step(self, repairs: dict[str, list[str]], most: int, is_sure: bool = True) -> dict[str, Any]:
        layout = self.layout
        wanted = [
            f"{kind} {self.names.index(name)}"
            for mode, names in repairs.items()
            for name in names
            for kind in _KINDS[mode]
        ]
        used = self.found.filter(pl.concat_str("kind", "column", separator=" ").is_in(wanted))[
            "record"
        ]
        records = self.records.with_row_index("record").with_columns(
            used=pl.col("record").is_in(used.implode())
        )
        records = records.filter(pl.col("used") | (pl.col("support") > 1))
        if records.height > most:
            records = records.filter("used").sort("support", maintain_order=True).head(MOST_KNOWN)
        if not is_sure and records.height > _MOST_SHOWN:
            records = records.clear()
        others = self.allowed.join(records, layout.key, "semi").select(
            *layout.key,
            *(pl.when(pl.col("column") == at).then("value").alias(at) for at in layout.dependents),
        )
        known = pl.concat([records.select(layout.names), others.sort(pl.all())]).sort(
            layout.key, maintain_order=True
        )
        fields: dict[str, Any] = {"key": self.key, "columns": self.columns}
        fields |= {mode: names for mode, names in repairs.items() if names != self.columns}
        if known.height:
            fields["known"] = [list(row) for row in known.fill_null("").iter_rows()]
        return {"dependency": fields}


def _explains(values: pl.Series, gaps: pl.Series) -> bool:
    rows = pl.DataFrame({"value": values, "gap": gaps}).head(50_000)
    groups = rows.group_by("value").agg(gaps=pl.sum("gap"), rows=pl.len())
    explained = groups.filter(pl.col("gaps") >= 0.8 * pl.col("rows"), pl.col("rows") >= 3)[
        "gaps"
    ].sum()
    return bool(explained >= 0.5 * max(rows["gap"].sum(), 1))


def _fill_constants(draft: Draft, proof: _Proof) -> None:
    for column in draft.text_columns():
        if column.counts.height == 1 and 0 < column.missing <= 0.15 * column.present:
            sure = column.missing <= 2 * proof.gap_rate * draft.table.height + 3 * bool(
                proof.gap_rate
            )
            step = {
                "fill": {"columns": [column.name], "value": column.distinct[0].replace("${", "$${")}
            }
            draft.repair(step, f"All {column.present:,} values of the column are the same.", sure)
