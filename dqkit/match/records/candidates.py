"""The pairs of records worth comparing: those that share something rare, found in many passes."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from dqkit.match.records.arrays import Ints, pack, runs, spans, unpack
from dqkit.match.records.fields import Field
from dqkit.match.records.roles import Kind

PAIRS_PER_RECORD = 1.5
FEWEST_PAIRS = 25_000
MOST_CLUES = 6
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass
class Candidates:
    """Sorted, packed pairs. Their number grows with the records, however many share a value."""

    pairs: Ints
    spare: Ints  # those that were past the budget
    spare_support: Ints

    def bridges(self, label: Ints) -> Ints:
        """Spare pairs that may rejoin a large cluster: a few for each two of its pieces."""
        left, right = (label[side] for side in unpack(self.spare))
        sizes = np.bincount(label)
        at = np.flatnonzero((left != right) & (sizes[left] + sizes[right] > 4))
        pieces = pack(left[at], right[at])
        order = np.argsort(pieces, kind="stable")
        starts, lengths = runs(pieces[order])
        support = np.add.reduceat(np.r_[self.spare_support[at[order]], 0], starts)
        best = np.argsort(-support, kind="stable")[: len(label) // 2]
        best = best[lengths[best] > 1]
        ends = np.r_[starts[best], starts[best] + lengths[best] - 1]
        return np.sort(self.spare[at[order[ends]]])


def find_candidates(fields: list[Field], pool: Executor) -> Candidates:
    size = len(fields[0].ids)
    window = int(np.clip(60_000 // size, 2, 8))
    backwards = pool.submit(_from_the_end, fields[0])
    found = list(pool.map(lambda keys: _neighbours(keys, size, window), _passes(fields)))
    found += [_adjacent(order, window) for order in (np.arange(size), backwards.result())]
    votes = np.concatenate(found)
    del found
    votes.sort()
    starts, _ = runs(votes >> 4)
    support = np.add.reduceat(np.r_[votes & 15, 0], starts).clip(max=2**15 - 1).astype(np.int16)
    pairs = votes[starts] >> 4
    chosen = np.zeros(len(pairs), bool)
    chosen[np.argsort(-support, kind="stable")[: FEWEST_PAIRS + int(PAIRS_PER_RECORD * size)]] = (
        True
    )
    return Candidates(pairs[chosen], pairs[~chosen], support[~chosen])


def _passes(fields: list[Field]) -> Iterator[list[Ints]]:
    """Each pass gives every record some keys, where 0 is no key."""
    first, *others = fields
    others = sorted(others, key=lambda field: -field.entropy * np.mean(field.ids > 0))
    names = _rarest(first, 3) if first.has_words else [first.ids]
    clues = [clue for field in others for clue in _clues(field)][:MOST_CLUES]
    yield [first.ids]
    yield names
    if len(names) > 1:
        yield [_both(np.minimum(a, b), np.maximum(a, b)) for a, b in combinations(names, 2)]
    for clue in clues:
        yield [clue]
        yield [_both(name, clue) for name in names]
    for one, other in combinations(clues[:4], 2):
        yield [_both(one, other)]


def _clues(field: Field) -> list[Ints]:
    if not field.has_words or field.role.kind == Kind.PLACE:
        return [field.ids]
    rarest = _rarest(field, 2)
    return [_both(*rarest), rarest[0]] if field.role.kind == Kind.STREET else rarest[:1]


def _rarest(field: Field, count: int) -> list[Ints]:
    """Each record's rarest words, leaving out those that no other record has, such as typos."""
    words = field.words
    order = np.argsort(words.records, kind="stable")
    rank = np.argsort(order)
    owner = np.repeat(np.arange(len(words.counts)), words.counts)
    keys = np.sort((owner << 32 | rank[words.ids])[words.records[words.ids] > 1])
    starts, lengths = runs(keys >> 32)
    slots = np.zeros((count, len(words.counts)), np.int32)
    for place, slot in enumerate(slots):
        chosen = keys[starts[lengths > place] + place]
        slot[chosen >> 32] = order[chosen & 0xFFFFFFFF]
    return [slot[field.ids] for slot in slots]


def _both(one: Ints, other: Ints) -> Ints:
    mixed = one.astype(np.uint64) * _MIX + other.astype(np.uint64)
    return np.where((one > 0) & (other > 0), mixed ^ (mixed >> np.uint64(29)), 0)


def _neighbours(keys: list[Ints], size: int, window: int) -> Ints:
    """Votes for records that share a key and sort near each other. Small blocks weigh more."""
    bits = np.uint64(size.bit_length())
    entries = []
    for key in keys:
        records = np.flatnonzero(key)
        entries.append(
            (key[records].astype(np.uint64) * _MIX) >> bits << bits | records.astype(np.uint64)
        )
    ordered = np.sort(np.concatenate(entries))
    starts, lengths = runs(ordered >> bits)
    # In a crowded block, neighbours are strangers, unless other passes bring them together too.
    useful = (lengths > 1) & (lengths <= 10 * window**2)
    starts, lengths = starts[useful], lengths[useful]
    places, block = spans(starts, lengths)
    members = (ordered[places] & (np.uint64(1) << bits) - np.uint64(1)).astype(np.int64)
    weight = np.ceil(30 / lengths).astype(np.int64)[block]
    votes = []
    for step in range(1, window + 1):
        at = np.flatnonzero((block[step:] == block[:-step]) & (members[step:] != members[:-step]))
        at = at[weight[at] > 2] if step > window / 2 else at
        votes.append((members[at] << 32 | members[at + step]) << 4 | weight[at])
    return np.concatenate(votes)


def _from_the_end(field: Field) -> Ints:
    """The records in the order of a field read backwards, for typos at the start of a lone word."""
    tails = field.squashed.str.tail(8).str.reverse().str.pad_end(8).str.join("").item()
    return np.argsort(
        np.frombuffer(tails.encode(), ">u8").astype(np.uint64)[field.ids], kind="stable"
    )


def _adjacent(order: Ints, window: int) -> Ints:
    steps = range(1, max(window // 2, 1) + 1)
    return np.concatenate(
        [pack(order[:-step], order[step:]) << 4 | max(8 // step, 1) for step in steps]
    )
