"""How far two values of a field agree, and how much what they share is worth."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA, LCSseq
from rapidfuzz.process import cpdist

from dqkit.match.companies import SAME, compare_names
from dqkit.match.records.arrays import Flags, Floats, Ints, among, pack, spans
from dqkit.match.records.fields import Field, Words
from dqkit.match.records.roles import Kind

MOST_WORD_PAIRS = 36
# That nothing is left over is itself rare.
_CLOSE_BITS = 2
_LONGEST_INITIALS = 16  # letters, with a legal form
_CHUNK = 100_000


class Level(IntEnum):
    BLANK = 0
    SAME = 1
    CLOSE = 2  # but for typos, abbreviations, word order and common words
    PART = 3  # one is contained in the other
    ALIKE = 4
    FAINT = 5
    DIFFERENT = 6
    CONFLICT = 7  # alike, with other numerals


@dataclass
class Agreement:
    """One field, compared for many pairs."""

    left: Ints  # places in the field's values
    right: Ints
    level: Ints
    bits: Floats  # the rarity of the words in common; infinite where the whole value counts

    def take(self, at: Ints) -> "Agreement":
        return Agreement(self.left[at], self.right[at], self.level[at], self.bits[at])


def compare(field: Field, left: Ints, right: Ints) -> Agreement:
    one, other = field.ids[left], field.ids[right]
    level = ((one > 0) & (other > 0)).astype(np.int8)
    bits = np.full(len(left), np.inf, np.float32)
    unequal = np.flatnonzero((level > 0) & (one != other))
    for start in range(0, len(unequal), _CHUNK):
        at = unequal[start : start + _CHUNK]
        if field.has_words:
            level[at], bits[at] = _compare_words(field, one[at], other[at])
        elif field.role.kind == Kind.AMOUNT:
            level[at] = _compare_amounts(field, one[at], other[at])
        else:
            level[at] = _compare_codes(field, one[at], other[at])
    return Agreement(one, other, level, bits)


def read_initials(field: Field, names: Agreement, at_one_street: Flags) -> None:
    """At one address, IBM is International Business Machines, by the rules for companies."""
    at = np.flatnonzero(at_one_street & (names.level > Level.PART) & (names.level < Level.CONFLICT))
    one, other = field.values.gather(names.left[at]), field.values.gather(names.right[at])
    short = (
        np.minimum(field.lengths[names.left[at]], field.lengths[names.right[at]])
        <= _LONGEST_INITIALS
    )
    if (tried := (one.str.head(1) == other.str.head(1)) & pl.Series(short)).any():
        closed = (
            side.filter(tried)
            .str.replace_all(r"\b([a-z]) ", "$1.")
            .str.replace(r"\.([a-z]{2})", " $1")
            for side in (one, other)
        )
        same = at[tried.to_numpy()][(compare_names(*closed)["verdict"] == SAME).to_numpy()]
        names.level[same], names.bits[same] = Level.CLOSE, np.inf


def _compare_amounts(field: Field, one: Ints, other: Ints) -> Ints:
    a, b = (field.values.gather(ids).cast(pl.Float64).to_numpy() for ids in (one, other))
    return np.where(abs(a - b) <= 0.1 * np.maximum(abs(a), abs(b)), Level.ALIKE, Level.DIFFERENT)


def _compare_codes(field: Field, one: Ints, other: Ints) -> Ints:
    a, b = field.values.gather(one), field.values.gather(other)
    shorter = np.minimum(field.lengths[one], field.lengths[other])
    level = np.full(len(one), Level.DIFFERENT)
    # A ZIP with its four more digits, or a phone number with its area code.
    at = np.flatnonzero((field.lengths[one] != field.lengths[other]) & (shorter >= 4))
    x, y = a.gather(at), b.gather(at)
    inside = x.str.starts_with(y) | x.str.ends_with(y) | y.str.starts_with(x) | y.str.ends_with(x)
    level[at[inside.to_numpy()]] = Level.PART
    at = np.flatnonzero((shorter >= 4) & _may_be_near(field, one, other, 1))
    level[at[_edits(a.gather(at), b.gather(at), 1) <= 1]] = Level.CLOSE
    if field.role.kind in (Kind.DATE, Kind.BIRTH):
        swapped = a.str.head(4) + a.str.slice(6) + a.str.slice(4, 2)
        level[(swapped == b).to_numpy()] = Level.CLOSE
    return level


def _may_be_near(text: Field | Words, one: Ints, other: Ints, edits: int | Ints) -> Flags:
    """A quick test that spares most distances: an edit brings or takes at most one character."""
    a, b = text.characters[one], text.characters[other]
    near: Flags = np.maximum(np.bitwise_count(a & ~b), np.bitwise_count(b & ~a)) <= edits
    return near & (abs(text.lengths[one] - text.lengths[other]) <= edits)


def _edits(a: pl.Series, b: pl.Series, most: int) -> Ints:
    return cpdist(a.to_list(), b.to_list(), scorer=OSA.distance, score_cutoff=most, dtype=np.int32)


@dataclass
class _Side:
    """The words of one side of many pairs, and how far each is found on the other side."""

    word: Ints
    pair: Ints
    found: Floats

    def total(self, values: Floats | Flags, size: int) -> Floats:
        return np.bincount(self.pair, values, size)


def _compare_words(field: Field, one: Ints, other: Ints) -> tuple[Ints, Floats]:
    words, size = field.words, len(one)
    a, b = _side(words, one), _side(words, other)
    a_keys, b_keys = a.pair << 32 | a.word, b.pair << 32 | b.word
    a.found[among(a_keys, b_keys)] = 1
    b.found[among(b_keys, a_keys)] = 1
    a_bits, b_bits = words.bits[a.word], words.bits[b.word]
    _pair_leftovers(field, a, b, size)
    shared = np.minimum(a.total(a_bits * a.found, size), b.total(b_bits * b.found, size))
    a_left, b_left = a.total(a_bits * (a.found == 0), size), b.total(b_bits * (b.found == 0), size)
    a_cover, b_cover = shared / (shared + a_left + 1e-9), shared / (shared + b_left + 1e-9)
    least, most = np.minimum(a_cover, b_cover), np.maximum(a_cover, b_cover)
    mean = np.sqrt(least * most)
    a_own, b_own = (
        side.total((side.found == 0) & ~words.trivial[side.word], size) > 0 for side in (a, b)
    )
    close = (~a_own & ~b_own & (least >= 0.4)) | (
        ~(a_own & b_own) & (least >= (0.88 if not field.role.is_name else 2))
    )
    level = np.select(
        [close, ~(a_own & b_own) & (most >= 0.6) & (least >= 0.15), mean >= 0.45, mean >= 0.2],
        [Level.CLOSE, Level.PART, Level.ALIKE, Level.FAINT],
        Level.DIFFERENT,
    )
    # Words of one value come together, so their rarities don't simply add up.
    bits = np.minimum(shared, 0.6 * shared + 0.4 * words.bits.max())
    bits[level == Level.CLOSE] += _CLOSE_BITS
    if field.is_title:
        bits[close & (a.total(a.found % 1, size) == 0)] = np.inf
    # Spaces that were lost or added hide the words, but not the letters.
    allowed = np.minimum(np.minimum(field.lengths[one], field.lengths[other]) // 9, 1)
    at = np.flatnonzero((level > Level.CLOSE) & _may_be_near(field, one, other, allowed))
    edits = _edits(field.squashed.gather(one[at]), field.squashed.gather(other[at]), 1)
    respaced = at[
        (edits == 0) | ((edits <= allowed[at]) & (words.counts[one[at]] != words.counts[other[at]]))
    ]
    conflict = _conflicts(field, a, b, size)
    if field.role.is_name:
        # A model number in common outweighs the words that each shop adds.
        coded = a.total((a.found == 1) & words.model[a.word], size) > 0
        level[coded & (level == Level.ALIKE)] = Level.PART
    level[respaced], bits[respaced] = Level.CLOSE, np.inf
    conflict[at[edits == 0]] = False
    if field.role.kind == Kind.STREET:
        at = np.flatnonzero(conflict & _may_be_near(field, one, other, 1))
        slips = at[_edits(field.squashed.gather(one[at]), field.squashed.gather(other[at]), 1) <= 1]
        level[slips], conflict[slips] = Level.ALIKE, False
    level[conflict & (level <= (Level.ALIKE if field.role.is_name else Level.FAINT))] = (
        Level.CONFLICT
    )
    return level, bits


def _side(words: Words, values: Ints) -> _Side:
    places, pair = spans(words.starts[values], words.counts[values])
    return _Side(words.ids[places], pair, np.zeros(len(pair)))


def _pair_leftovers(field: Field, a: _Side, b: _Side, size: int) -> None:
    """Credit the words that are a typo or an abbreviation of one left over on the other side."""
    words = field.words
    i, j = (np.flatnonzero((side.found == 0) & ~words.digits[side.word]) for side in (a, b))
    a_count, b_count = (np.bincount(pair, minlength=size) for pair in (a.pair[i], b.pair[j]))
    tried = np.where(a_count * b_count <= MOST_WORD_PAIRS, b_count, 0)
    places, owner = spans((np.cumsum(b_count) - b_count)[a.pair[i]], tried[a.pair[i]])
    i, j = i[owner], j[places]
    credit = _word_likeness(words, a.word[i], b.word[j], 3 if field.is_title else 1)
    if field.role.kind == Kind.PERSON:
        credit[among(pack(a.word[i], b.word[j]), words.nicknames)] = 0.8
    i, j, credit = i[credit > 0], j[credit > 0], credit[credit > 0]
    np.maximum.at(a.found, i, credit)
    np.maximum.at(b.found, j, credit)


def _word_likeness(words: Words, one: Ints, other: Ints, shortest: int) -> Floats:
    swap = words.lengths[one] > words.lengths[other]
    short, long = np.where(swap, other, one), np.where(swap, one, other)
    credit = np.zeros(len(one))
    lengths = words.lengths[short]
    inside = (
        (words.initials[short] == words.initials[long])
        & (lengths < words.lengths[long])
        & (lengths >= shortest)
    )
    at = np.flatnonzero(inside & (words.characters[short] & ~words.characters[long] == 0))
    a, b = words.vocabulary.gather(short[at]), words.vocabulary.gather(long[at])
    kept = cpdist(a.to_list(), b.to_list(), scorer=LCSseq.similarity, dtype=np.int32) == lengths[at]
    # An abbreviation is the start of a word, or what is left of it without vowels.
    contracted = kept & ~a.str.contains(".[aeiou].").to_numpy()
    credit[at[b.str.starts_with(a).to_numpy() | contracted]] = 0.7
    credit[words.trivial[short] & ~words.trivial[long]] = 0
    allowed = np.digitize(words.lengths[long], [4, 8])
    at = np.flatnonzero(_may_be_near(words, short, long, allowed))
    edits = _edits(words.vocabulary.gather(short[at]), words.vocabulary.gather(long[at]), 2)
    credit[at[edits <= allowed[at]]] = 0.9
    return credit


def _conflicts(field: Field, a: _Side, b: _Side, size: int) -> Flags:
    """Pairs such as Fund II and Fund III, Series A and Series B, or Fund and Fund II."""
    words = field.words
    numerals, series, letters, others = [], [], [], []
    for side in (a, b):
        left = side.found == 0
        numeral, letter = (
            words.numeral[side.word],
            (words.lengths[side.word] == 1) & ~words.digits[side.word],
        )
        numerals.append(side.total(left & numeral, size) > 0)
        letters.append(side.total(left & letter, size) > 0)
        series.append(side.total(left & words.sequel[side.word], size) > 0)
        others.append(side.total(left & ~numeral & ~letter & ~words.trivial[side.word], size) > 0)
    conflict: Flags = numerals[0] & numerals[1]
    if field.role.is_name:
        conflict |= letters[0] & letters[1] & ~(others[0] & others[1])
        if field.role.kind != Kind.PERSON:
            conflict |= (series[0] | series[1]) & ~others[0] & ~others[1]
    return conflict
