"""The probability that two records are one thing, learnt from the table itself and any answers."""

import numpy as np

from dqkit.match.records import patterns
from dqkit.match.records.arrays import Flags, Floats, Ints, components, sums
from dqkit.match.records.evidence import Weights
from dqkit.match.records.fields import Field
from dqkit.match.records.pairs import Pairs

ROUNDS = 2
ANSWER_WEIGHT = 5
_CROWD_BITS = 2.5


class Model:
    def __init__(self, fields: list[Field], strangers: Pairs, sources: Ints | None) -> None:
        self.fields, self.sources = fields, sources
        self.size = len(fields[0].ids)
        self.weights = Weights(fields, strangers)
        self.shift = np.zeros(patterns.COUNT, np.float32)

    def fit(self, pairs: Pairs, answers: Floats) -> Floats:
        """Learn from pairs and score them. An answer is 1 for one thing, 0 for two, or NaN."""
        answered = ~np.isnan(answers)
        possible = ~self._within(pairs) & (answers != 0)
        weight = np.where(answered, ANSWER_WEIGHT, 1) * possible * (pairs.left != pairs.right)
        for _ in range(ROUNDS):
            by_name, match, pattern = self._calibrate(pairs)
            match[answered] = answers[answered]
            # Pairs that their names alone give away show how often the other fields differ.
            by_name *= self.allowed[pattern] * (
                patterns.SAME_NAME[pattern] | pairs.fields[0].numbered
            )
            self.weights.learn(pairs, np.maximum(match, by_name) * weight)
            sure = ((match > 0.8) | patterns.CONFIRMED[pattern] | pairs.identical) & possible
            self.weights.count(
                components(self.size, pairs.left[sure], pairs.right[sure]), pairs.run
            )
        _, match, pattern = self._calibrate(pairs)
        self._heed(match[answered], pattern[answered], answers[answered])
        return self._shifted(pairs, match, pattern)

    def probability(self, pairs: Pairs) -> Floats:
        _, alone, pattern = self._weigh(pairs)
        match = alone * self.allowed[pattern] * self._discount(pairs, pattern)
        return self._shifted(pairs, match, pattern)

    def _shifted(self, pairs: Pairs, match: Floats, pattern: Ints) -> Floats:
        return _from_bits(_to_bits(match) + self.shift[pattern]) * ~self._within(pairs)

    def _weigh(self, pairs: Pairs) -> tuple[Floats, Floats, Ints]:
        own, bits, best = self.weights.weigh(pairs)
        crowded = best < np.log2(self.weights.population) - _CROWD_BITS
        return _from_bits(own), _from_bits(bits), patterns.pattern_of(pairs, crowded)

    def _calibrate(self, pairs: Pairs) -> tuple[Floats, Floats, Ints]:
        """Limit the look-alikes. Gives the probabilities by name and in all, and the patterns."""
        by_name, alone, pattern = self._weigh(pairs)
        within = self._within(pairs)
        across = sums(pattern, alone * ~within, patterns.COUNT)
        self.allowed = patterns.allowed_shares(across, self.fields[0])
        if self.sources is not None:
            twins = sums(pattern[within], alone[within], patterns.COUNT)
            self.allowed = patterns.across_sources(self.allowed, across, twins)
        self.allowed = self.allowed.astype(np.float32)
        match = alone * self.allowed[pattern] * ~within
        self._count_partners(pairs, match * (pairs.left != pairs.right), pattern)
        return by_name, match * self._discount(pairs, pattern), pattern

    def _count_partners(self, pairs: Pairs, match: Floats, pattern: Ints) -> None:
        self.namesakes, self.partners = (
            (
                np.bincount(pairs.left, each, self.size) + np.bincount(pairs.right, each, self.size)
            ).astype(np.float32)
            for each in (match * patterns.SAME_NAME[pattern], match)
        )
        counts = self.namesakes[self.namesakes > 0.5]
        self.most_partners = 2 * float(np.quantile(counts, 0.95)) if len(counts) else 2
        self.third_member = min(12 * ((counts > 1.5).sum() + 3) / (len(counts) + 10), 1)

    def _discount(self, pairs: Pairs, pattern: Ints) -> Floats:
        """Where names differ, doubt a record with more partners than duplicates have here."""
        namesakes = np.maximum(self.namesakes[pairs.left], self.namesakes[pairs.right])
        partners = np.maximum(self.partners[pairs.left], self.partners[pairs.right])
        room = np.maximum(self.most_partners, 2 * namesakes)
        share = (
            room
            / np.maximum(partners, room)
            * np.where(namesakes > 0.5, np.float32(self.third_member), 1)
        )
        return np.where(patterns.SAME_NAME[pattern], 1, share)

    def _within(self, pairs: Pairs) -> Flags:
        if self.sources is None:
            return np.zeros(len(pairs.left), bool)
        source = self.sources[pairs.left]
        within: Flags = (source > 0) & (source == self.sources[pairs.right])
        return within

    def _heed(self, expected: Floats, pattern: Ints, answers: Floats) -> None:
        """Move each pattern towards the answers that were given for it."""
        count = np.bincount(pattern, minlength=patterns.COUNT)
        before = np.bincount(pattern, expected, len(count)) / count.clip(min=1)
        after = (np.bincount(pattern, answers, len(count)) + 2 * before) / (count + 2)
        self.shift = (_to_bits(after) - _to_bits(before)).astype(np.float32)


def _from_bits(bits: Floats) -> Floats:
    probability: Floats = 1 / (1 + np.exp2(-bits.clip(-20, 20)))
    return probability


def _to_bits(probability: Floats) -> Floats:
    probability = probability.clip(1e-6, 1 - 1e-6)
    return np.log2(probability / (1 - probability))
