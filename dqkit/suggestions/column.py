"""What the finders need to know about one column, each fact worked out at most once."""

from collections import Counter
from functools import cached_property

import polars as pl

from dqkit.dictionary import Category, Dictionary, Recognition, recognise
from dqkit.profiling.masks import LONGEST_MASKED, mask
from dqkit.rules.cells import present_text

NUMBER = r"^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?$"
_SAMPLE = 400


class Column:
    def __init__(self, values: pl.Series, dictionary: Dictionary) -> None:
        self.name, self.dtype = values.name, values.dtype
        self.is_text = values.dtype == pl.String
        self._values, self._dictionary = values.alias("value"), dictionary

    @cached_property
    def texts(self) -> pl.Series:
        return present_text(self._values)

    @cached_property
    def present(self) -> int:
        return self.texts.count()

    @property
    def missing(self) -> int:
        return len(self.texts) - self.present

    @cached_property
    def counts(self) -> pl.DataFrame:
        """Each `value` with its `count`, the most frequent first, then in order of appearance."""
        rows = self.texts.drop_nulls().to_frame().lazy()
        counted = rows.group_by("value", maintain_order=True).agg(count=pl.len().cast(pl.Int64))
        return counted.sort("count", descending=True, maintain_order=True).collect()

    @property
    def distinct(self) -> pl.Series:
        return self.counts["value"]

    @cached_property
    def sample(self) -> pl.Series:
        """Some rows' values. It tells cheaply whether a finder need look at them all."""
        values = self.texts.drop_nulls()
        return values.sample(_SAMPLE, seed=0) if len(values) > _SAMPLE else values

    def share(self, regex: str) -> float:
        """About which share of the values match."""
        return int(self.sample.str.contains(regex).sum()) / max(len(self.sample), 1)

    @cached_property
    def is_numeric(self) -> bool:
        return self.share(NUMBER) >= 0.7

    @cached_property
    def non_numbers(self) -> pl.DataFrame:
        """The part of `counts` that is not plain numbers."""
        return self.counts.filter(~self.distinct.str.contains(NUMBER))

    @property
    def is_categorical(self) -> bool:
        return 0 < self.counts.height <= min(100, self.present / 8)

    @cached_property
    def main_mask(self) -> tuple[str, float]:
        """The most frequent mask, and about which share of the values have it."""
        masks = Counter(mask(self.sample.str.head(LONGEST_MASKED + 1)).to_list())
        main, count = masks.most_common(1)[0] if masks else ("", 0)
        return main, count / len(self.sample) if 0 < len(main) <= LONGEST_MASKED else 0.0

    @cached_property
    def recognition(self) -> Recognition:
        return recognise(self.sample, self._dictionary)

    def inherit(self, earlier: "Column") -> None:
        """A few repaired cells leave a column what it was."""
        if "recognition" in earlier.__dict__:
            self.recognition = earlier.recognition

    @property
    def category(self) -> Category | None:
        return self._dictionary.get(self.recognition.category or "")

    @property
    def listed(self) -> Category | None:
        """The column's category, if that is a list of valid values."""
        return self.category if self.category and self.category.load else None

    def in_its_case(self, text: str) -> str:
        """A dictionary's spelling, in capitals or without if the column is."""
        if self.share(r"\p{Ll}") < 0.1:
            return text.upper()
        return text.lower() if self.share(r"\p{Lu}") < 0.1 else text
