"""How far two values of a field agree, and how much what they share is worth."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from dqkit.match.companies import SAME, compare_names
from dqkit.match.records.arrays import Flags, Floats, Ints
from dqkit.match.records.fields import Field
from dqkit.match.records.levels import Level, edits
from dqkit.match.records.roles import Kind
from dqkit.match.records.wording import compare_words

_LONGEST_INITIALS = 16  # letters, with a legal form
_SHORTEST_CODE = 4


@dataclass
class Agreement:
    """One field, compared for many pairs."""

    left: Ints  # places in the field's values
    right: Ints
    level: Ints
    bits: Floats  # the rarity of the words in common; infinite where the whole value counts
    numbered: Flags  # whether two titles share a model number


def compare(field: Field, left: Ints, right: Ints) -> Agreement:
    one, other = field.ids[left], field.ids[right]
    level = ((one > 0) & (other > 0)).astype(np.int8)
    bits, numbered = np.full(len(left), np.inf, np.float32), np.zeros(len(left), bool)
    unequal = np.flatnonzero((level > 0) & (one != other))
    # Short stretches stay in the processor's cache, and long texts stay within memory.
    stretch = int(100_000 / max(field.words.counts.mean(), 2)) if field.has_words else 200_000
    for start in range(0, len(unequal), stretch):
        at = unequal[start : start + stretch]
        if field.has_words:
            level[at], bits[at], numbered[at] = compare_words(field, one[at], other[at])
        elif field.role.kind == Kind.AMOUNT:
            level[at] = _compare_amounts(field, one[at], other[at])
        else:
            level[at] = _compare_codes(field, one[at], other[at])
    return Agreement(one, other, level, bits, numbered)


def read_initials(field: Field, names: Agreement, at_one_street: Flags) -> None:
    """At one address, IBM is International Business Machines, by the rules for companies."""
    at = np.flatnonzero(at_one_street & (names.level > Level.PART) & (names.level < Level.CONFLICT))
    shorter = np.minimum(field.lengths[names.left[at]], field.lengths[names.right[at]])
    at = at[shorter <= _LONGEST_INITIALS]
    one, other = field.values.gather(names.left[at]), field.values.gather(names.right[at])
    if (tried := one.str.head(1) == other.str.head(1)).any():
        verdicts = compare_names(_closed_up(one.filter(tried)), _closed_up(other.filter(tried)))
        same = at[tried.to_numpy()][(verdicts["verdict"] == SAME).to_numpy()]
        names.level[same], names.bits[same] = Level.CLOSE, np.inf


def _closed_up(names: pl.Series) -> pl.Series:
    """ "i b m corp" as "i.b.m corp"."""
    return names.str.replace_all(r"\b([a-z]) ", "$1.").str.replace(r"\.([a-z]{2})", " $1")


def _compare_amounts(field: Field, one: Ints, other: Ints) -> Ints:
    a, b = (field.values.gather(ids).cast(pl.Float64).to_numpy() for ids in (one, other))
    tolerance = (0.0002 if field.is_precise else 0.1) * np.maximum(abs(a), abs(b))
    return np.where(abs(a - b) <= tolerance, Level.ALIKE, Level.DIFFERENT)


def _compare_codes(field: Field, one: Ints, other: Ints) -> Ints:
    level = np.full(len(one), Level.DIFFERENT)
    long = np.minimum(field.lengths[one], field.lengths[other]) >= _SHORTEST_CODE
    # A ZIP with its four more digits, or a phone number with its area code.
    at = np.flatnonzero(long & (field.lengths[one] != field.lengths[other]))
    codes = pl.DataFrame({"a": field.values.gather(one[at]), "b": field.values.gather(other[at])})
    x, y = pl.col("a"), pl.col("b")
    inside = x.str.starts_with(y) | x.str.ends_with(y) | y.str.starts_with(x) | y.str.ends_with(x)
    level[at[codes.select(inside).to_series().to_numpy()]] = Level.PART
    level[long & (edits(field, one, other, 1) <= 1)] = Level.CLOSE
    if field.role.kind in (Kind.DATE, Kind.BIRTH):
        at = np.flatnonzero(field.characters[one] == field.characters[other])
        a, b = field.values.gather(one[at]), field.values.gather(other[at])
        swapped = a.str.head(4) + a.str.slice(6) + a.str.slice(4, 2)
        level[at[(swapped == b).to_numpy()]] = Level.CLOSE
    return level
