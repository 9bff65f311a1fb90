"""From a table's distinct records to scored pairs, and from those to clusters."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from dqkit.match.records.arrays import Flags, Floats, Ints, among, components, pack, unpack
from dqkit.match.records.candidates import find_candidates
from dqkit.match.records.compare import Level
from dqkit.match.records.fields import Field
from dqkit.match.records.linkage import THRESHOLD, link, pairs_within
from dqkit.match.records.model import Model
from dqkit.match.records.pairs import Pairs

_STRANGERS = 2000
_FEWEST_FOR_STRANGERS = 100
# Low enough that a bare "Fund" cannot bridge Fund II and Fund III.
_CONFLICT_SCORE = -2.0


@dataclass
class Scored:
    pairs: Ints  # packed; a record that stands for several rows is also paired with itself
    probability: Floats
    answer: Floats  # 1, 0 or NaN
    conflict: Flags

    def clusters(self, size: int, sources: Ints | None) -> Ints:
        score = np.select(
            [self.answer == 1, self.answer == 0, self.conflict],
            [np.inf, -np.inf, _CONFLICT_SCORE],
            self.probability,
        )
        left, right = unpack(self.pairs)
        apart = left != right
        return link(size, left[apart], right[apart], score[apart], sources)


def score_pairs(
    fields: list[Field],
    sources: Ints | None,
    repeated: Ints,
    answers: tuple[Ints, Floats],
    pool: Executor,
) -> tuple[Model, Scored]:
    """Learn from the candidates and score them, and then the other pairs that they connect."""

    def compare(pairs: Ints) -> Pairs:
        return Pairs.compare(fields, *unpack(pairs), pool.map)

    size = len(fields[0].ids)
    model = Model(fields, compare(_strangers(size)), sources)
    pairs = np.sort(np.r_[find_candidates(fields, pool), pack(repeated, repeated), answers[0]])
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    answer = np.full(len(pairs), np.nan)
    answer[np.searchsorted(pairs, answers[0])] = answers[1]
    first = compare(pairs)
    kept = np.flatnonzero(model.promising(first) | ~np.isnan(answer))
    first, pairs, answer = first.take(kept), pairs[kept], answer[kept]
    model.fit(first, answer)
    probability = model.probability(first)
    linked = (probability > THRESHOLD) | (answer == 1)
    more = pairs_within(
        components(size, first.left[linked], first.right[linked]), 100_000 + 2 * size
    )
    more = more[~among(more, pairs)]
    second = compare(more)
    return model, Scored(
        np.r_[pairs, more],
        np.r_[probability, model.probability(second)],
        np.r_[answer, np.full(len(more), np.nan)],
        np.r_[first.name, second.name] == Level.CONFLICT,
    )


def _strangers(size: int) -> Ints:
    """Random pairs, which show how far records agree by chance."""
    count = _STRANGERS if size > _FEWEST_FOR_STRANGERS else 0
    left, right = np.random.default_rng(0).integers(size, size=(2, count))
    return np.unique(pack(left, right)[left != right])
