"""Comparing texts word by word, where rare words count for more and typos are forgiven."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from dqkit.match.records.arrays import Flags, Floats, Ints, among, pack, spans, sums
from dqkit.match.records.fields import Field
from dqkit.match.records.levels import Level, edits
from dqkit.match.records.roles import Kind
from dqkit.match.records.words import Words

MOST_WORD_PAIRS = 36
_LONGEST_ABBREVIATION = 6
_TYPO, _NICKNAME, _ABBREVIATION = 0.9, 0.8, 0.7
# That nothing is left over is itself rare.
_CLOSE_BITS = 2


@dataclass
class _Side:
    """The words of one side of many pairs, and how far each is found on the other side."""

    size: int
    word: Ints
    pair: Ints
    found: Floats

    @classmethod
    def of(cls, words: Words, values: Ints) -> "_Side":
        places, pair = spans(words.starts[values], words.counts[values])
        return cls(len(values), words.ids[places], pair, np.zeros(len(pair)))

    def total(self, values: Floats) -> Floats:
        return sums(self.pair, values, self.size)

    def count(self, chosen: Flags) -> Ints:
        return np.bincount(self.pair[chosen], minlength=self.size)

    def left_over(self, kinds: Flags) -> Ints:
        """For each pair, how many words of some kind found no partner."""
        at = np.flatnonzero(self.found == 0)
        return np.bincount(self.pair[at[kinds[self.word[at]]]], minlength=self.size)


def compare_words(field: Field, one: Ints, other: Ints) -> tuple[Ints, Floats, Flags]:
    """For pairs of unequal values: the level, the bits shared, and whether a model number is."""
    words = field.words
    a, b = _Side.of(words, one), _Side.of(words, other)
    a_keys, b_keys = a.pair << 32 | a.word, b.pair << 32 | b.word
    a.found[among(a_keys, b_keys)] = 1
    b.found[among(b_keys, a_keys)] = 1
    _pair_leftovers(field, a, b)
    level, shared = _grade(field, a, b)
    # Words of one value come together, so their rarities don't simply add up.
    bits = np.minimum(shared, 0.6 * shared + 0.4 * words.bits.max())
    bits[level == Level.CLOSE] += _CLOSE_BITS
    conflict = _conflicts(field, a, b) & (
        level <= (Level.ALIKE if field.role.is_name else Level.FAINT)
    )
    numbered = np.zeros(len(one), bool)
    if field.is_title:
        as_many = words.number_count[one] == words.number_count[other]
        conflict |= (
            (level <= Level.PART) & as_many & (words.number_sum[one] != words.number_sum[other])
        )
        bits[(level == Level.CLOSE) & (a.total(a.found % 1) == 0)] = np.inf
        # A model number outweighs what each shop adds. One word for another is a variant, though.
        variant = (a.left_over(~words.trivial) == 1) & (b.left_over(~words.trivial) == 1)
        numbered = _share_model_number(words, one, other) & (level <= Level.ALIKE)
        numbered &= (shared > words.bits.max() + 4) & ~variant & ~conflict
        level[numbered & (level == Level.ALIKE)] = Level.PART
    # Spaces that were lost or added hide the words, but not the letters.
    at = np.flatnonzero((level > Level.CLOSE) | conflict)
    distance = edits(field, one[at], other[at], 1)
    long = np.minimum(field.lengths[one[at]], field.lengths[other[at]]) >= 9
    split = long & (words.counts[one[at]] != words.counts[other[at]]) & ~conflict[at]
    respaced = at[(distance == 0) | ((distance == 1) & split)]
    level[conflict] = Level.CONFLICT
    if field.role.kind == Kind.STREET:
        level[at[(distance == 1) & conflict[at]]] = Level.ALIKE
    level[respaced], bits[respaced] = Level.CLOSE, np.inf
    return level, bits, numbered


def _grade(field: Field, a: _Side, b: _Side) -> tuple[Ints, Floats]:
    words = field.words
    a_bits, b_bits = words.bits[a.word], words.bits[b.word]
    shared = np.minimum(a.total(a_bits * a.found), b.total(b_bits * b.found))
    a_left, b_left = a.total(a_bits * (a.found == 0)), b.total(b_bits * (b.found == 0))
    least = shared / (shared + np.maximum(a_left, b_left) + 1e-9)
    most = shared / (shared + np.minimum(a_left, b_left) + 1e-9)
    mean = np.sqrt(least * most)
    telling = ~words.trivial
    with_own_words = (a.left_over(telling) > 0).astype(int) + (b.left_over(telling) > 0)
    close = (with_own_words == 0) & (least >= 0.4)
    if not field.role.is_name:
        close |= (with_own_words == 1) & (least >= 0.88)
    part = (with_own_words < 2) & (most >= 0.6) & (least >= 0.15)
    # Which of a person's two names is the rarer says nothing of whether they are one person.
    alike = mean >= (0.2 if field.role.kind == Kind.PERSON else 0.45)
    levels = [Level.CLOSE, Level.PART, Level.ALIKE, Level.FAINT]
    return np.select([close, part, alike, mean >= 0.2], levels, Level.DIFFERENT), shared


def _pair_leftovers(field: Field, a: _Side, b: _Side) -> None:
    """Credit the words that are a typo or an abbreviation of one left over on the other side."""
    words = field.words
    i, j = (np.flatnonzero((side.found == 0) & ~words.digits[side.word]) for side in (a, b))
    a_count, b_count = (np.bincount(pair, minlength=a.size) for pair in (a.pair[i], b.pair[j]))
    tried = np.where(a_count * b_count <= MOST_WORD_PAIRS, b_count, 0)
    places, owner = spans((np.cumsum(b_count) - b_count)[a.pair[i]], tried[a.pair[i]])
    i, j = i[owner], j[places]
    credit = _likeness(words, a.word[i], b.word[j], shortest=3 if field.is_title else 1)
    if field.role.kind == Kind.PERSON:
        credit[among(pack(a.word[i], b.word[j]), words.nicknames)] = _NICKNAME
    i, j, credit = i[credit > 0], j[credit > 0], credit[credit > 0]
    np.maximum.at(a.found, i, credit)
    np.maximum.at(b.found, j, credit)


def _likeness(words: Words, one: Ints, other: Ints, shortest: int) -> Floats:
    swap = words.lengths[one] > words.lengths[other]
    short, long = np.where(swap, other, one), np.where(swap, one, other)
    credit, lengths = np.zeros(len(one)), words.lengths[short]
    inside = (words.initials[short] == words.initials[long]) & (lengths >= shortest)
    inside &= lengths <= _LONGEST_ABBREVIATION
    inside &= words.trivial[long] | ~words.trivial[short]
    at = np.flatnonzero(inside & (words.characters[short] & ~words.characters[long] == 0))
    a, b = words.vocabulary.gather(short[at]), words.vocabulary.gather(long[at])
    kept = cpdist(a.to_list(), b.to_list(), scorer=LCSseq.similarity, dtype=np.int32) == lengths[at]
    # An abbreviation is the start of a word, or what is left of it without vowels.
    contracted = kept & ~a.str.contains(".[aeiou].").to_numpy()
    credit[at[(b.str.strip_prefix(a) != b).to_numpy() | contracted]] = _ABBREVIATION
    lengths = words.lengths[long]
    allowed = (lengths >= (4 if shortest > 1 else 3)).astype(np.int32) + (lengths >= 8)
    credit[edits(words, short, long, allowed) <= allowed] = _TYPO
    return credit


def _conflicts(field: Field, a: _Side, b: _Side) -> Flags:
    """Pairs such as Fund II and Fund III, Series A and Series B, or Fund and Fund II."""
    words = field.words
    conflict: Flags = (a.left_over(words.numeral) > 0) & (b.left_over(words.numeral) > 0)
    if field.role.is_name:
        letter = (words.lengths == 1) & ~words.digits
        plain = ~words.numeral & ~letter & ~words.trivial
        a_more, b_more = a.left_over(plain) > 0, b.left_over(plain) > 0
        conflict |= (a.left_over(letter) > 0) & (b.left_over(letter) > 0) & ~(a_more & b_more)
        if field.is_title:
            sequel = a.left_over(words.sequel) + b.left_over(words.sequel) > 0
            conflict |= sequel & ~a_more & ~b_more
    return conflict


def _share_model_number(words: Words, one: Ints, other: Ints) -> Flags:
    mine, theirs = words.models[:, None, one], words.models[None, :, other]
    shares: Flags = np.asarray(((mine == theirs) & (mine > 0)).any(axis=(0, 1)))
    return shares
