"""Read values as floats, and keep their mean and variance."""

from dataclasses import dataclass

import polars as pl

from dqkit.frames import as_text

_LARGEST = 1e150  # the square of a larger number would overflow


def as_number(text: pl.Expr) -> pl.Expr:
    """Text as a float where it is a plain number, for statistics only."""
    number = text.str.strip_chars().cast(pl.Float64, strict=False)
    return pl.when(number.abs() < _LARGEST).then(number)


@dataclass(frozen=True)
class Moments:
    """Count, mean and summed squared deviations, which add up without loss of precision."""

    count: float = 0
    mean: float = 0
    squares: float = 0

    @classmethod
    def of(cls, numbers: pl.Series, counts: pl.Series | None = None) -> "Moments":
        if counts is None:
            numbers = numbers.drop_nulls()
            count, total = float(len(numbers)), numbers.sum()
        else:
            count, total = (
                float(counts.filter(numbers.is_not_null()).sum()),
                (numbers * counts).sum(),
            )
        if not count:
            return cls()
        mean = float(total) / count
        deviations = numbers - mean
        squares = deviations * deviations
        return cls(count, mean, float((squares if counts is None else squares * counts).sum()))

    def __add__(self, other: "Moments") -> "Moments":
        if not other.count:
            return self
        count, gap = self.count + other.count, other.mean - self.mean
        between = gap * gap * self.count / count * other.count
        mean = self.mean + gap * other.count / count
        return Moments(count, mean, self.squares + other.squares + between)


def numbers_of(values: pl.Series) -> pl.Series:
    if values.dtype.is_integer():
        return values.cast(pl.Float64)
    numbers = (values if values.dtype.is_float() else as_text(values)).cast(
        pl.Float64, strict=False
    )
    if not numbers.has_nulls() and (numbers.abs() < _LARGEST).all():
        return numbers
    return as_text(values).to_frame("value").select(as_number(pl.col("value"))).to_series()
