"""Mark the distinct values that are at fault, in the long frame that `traits` describes."""

import polars as pl

from dqkit.profiling.traits import NUMERIC, TEMPORAL, share

INVALID = [
    "placeholders",
    "spacing",
    "controls",
    "garbled",
    "mixed_types",
    "mixed_dates",
    "variants",
    "rare_patterns",
]
"""The faults that count against validity."""
FAULTS = [*INVALID, "units", "ambiguous_dates", "outliers", "rare_values"]

CONTROLS = r"[\x01-\x08\x0e-\x1f\x7f]"
# Joiners and direction marks inside a value belong to emoji and to many scripts.
_HIDDEN = r"[\x00\u00ad\u200b\u2060\ufeff]"
_EDGE = r"[\s\u200e\u200f\u202a-\u202e]"
_GARBLED = r"[ÃÂ][\u0080-\u00bf]|â€|Ã[ƒ‰‡–œŸ€ˆ]|ðŸ|\ufffd"

_VALUE, _COUNT, _KIND, _TYPE = map(pl.col, ("value", "count", "kind", "type"))
_NUMBER = pl.col("number")


def with_faults(values: pl.DataFrame) -> pl.DataFrame:
    """Add a true-or-false column for each of `FAULTS`, and the `usual` spelling of each value.

    The frame is sorted by falling count, and has each column's quartiles `q1` and `q3`.
    """
    real, typed_in = _KIND != "placeholder", pl.col("declared").is_null()
    spaced = (
        _VALUE.str.contains(rf"\A{_EDGE}")
        | _VALUE.str.tail(1).str.contains(_EDGE)
        | _VALUE.str.contains(rf"  |[\t\u00a0\u2000-\u200a]|{_HIDDEN}")
    )
    formats = _COUNT.sum().over("column", "format") * pl.col("format").is_not_null()
    main_format = pl.col("format").get(pl.col("format_count").arg_max()).over("column")
    # The messier a column of dates is, the fewer of its values are recognised as dates.
    dated = _TYPE.is_in(TEMPORAL) | (share(_KIND.is_in(TEMPORAL), real) >= 0.5)
    faults = {
        "placeholders": ~real,
        "controls": _VALUE.str.contains(CONTROLS),
        "garbled": _VALUE.str.contains(_GARBLED),
        "mixed_types": real & typed_in & ~pl.col("units") & _misfit(),
        "mixed_dates": real & typed_in & dated & _differs(main_format),
        "variants": real & (pl.col("usual") != _VALUE),
        "rare_patterns": real & typed_in & ~pl.col("units") & _rare_pattern(),
        "ambiguous_dates": pl.col("ambiguous") & _TYPE.is_in(TEMPORAL),
        "outliers": real & _outlier(),
    }
    return (
        values.lazy()
        .with_columns(spacing=spaced & real, format_count=formats, units=_with_unit())
        .with_columns(
            folded=_folded(),
            mask_count=(_COUNT * real).sum().over("column", "mask") * pl.col("mask").is_not_null(),
        )
        .with_columns(usual=_usual_spelling())
        .with_columns(**faults)
        .with_columns(pl.col(set(FAULTS) - {"rare_values"}).fill_null(False))
        .with_columns(invalid=pl.any_horizontal(*INVALID, pl.col("units") & (_TYPE != "text")))
        .with_columns(rare_values=_rare_value() & ~pl.col("invalid"))
        .collect()
    )


def _folded() -> pl.Expr:
    """The value without its case, spacing and invisible characters."""
    words = pl.when(_TYPE.is_in(["text", "boolean"]) & (pl.col("length") <= 100)).then(_VALUE)
    tidy = (
        pl.when("spacing")
        .then(words)
        .str.replace_all(_HIDDEN, "")
        .str.replace_all(f"{_EDGE}+", " ")
        .str.strip_chars()
    )
    return pl.coalesce(tidy, words).str.to_lowercase()


def _usual_spelling() -> pl.Expr:
    """The most frequent spelling of the same value, and a tidy one where there is one."""
    tidy = pl.when(~pl.col("spacing")).then(_VALUE)
    usual = pl.coalesce(
        tidy.first(ignore_nulls=True).over("column", "folded"),
        _VALUE.first().over("column", "folded"),
    )
    return pl.when(pl.col("folded").is_not_null()).then(usual)


def _differs(main_format: pl.Expr) -> pl.Expr:
    """Whether a date is written another way. Fractions of a second and May make no difference."""

    def plain(format: pl.Expr) -> pl.Expr:
        return format.str.replace_many({"%.f": "", "%B": "%b"})

    return plain(pl.col("format")) != plain(main_format)


def _misfit() -> pl.Expr:
    return (
        pl.when(_TYPE.is_in([*NUMERIC, "code"]))
        .then(~_KIND.is_in([*NUMERIC, "code"]))
        .when(_TYPE.is_in(TEMPORAL))
        .then(~_KIND.is_in(TEMPORAL))
        .otherwise((_TYPE == "boolean") & (_KIND != "boolean"))
    )


def _with_unit() -> pl.Expr:
    numbers = share(_KIND.is_in([*NUMERIC, "quantity"]), _KIND != "placeholder")
    few_units = pl.col("unit").n_unique().over("column") <= 12
    return (_KIND == "quantity") & (numbers >= 0.7) & few_units & (_TYPE != "code")


def _rare_pattern() -> pl.Expr:
    """In a column of codes, a pattern that is far less common than the main one."""
    mask, outline, count = pl.col("mask"), pl.col("outline"), pl.col("mask_count")
    top = count.arg_max()
    main, main_outline = mask.get(top).over("column"), outline.get(top).over("column")
    main_share = share(mask == main, _KIND != "placeholder")
    coded = (main.str.contains("9") & (main_share >= 0.3)) | (main_share >= 0.95)
    varied = (mask == main).sum().over("column") >= 8
    # With no clear main pattern, none is rare.
    coded &= share(count * 2 > count.max(), mask != main) == 0
    # A serial number without padding has a tenth or more of its values in other lengths.
    serial = share(mask != main, outline == main_outline) >= 0.095
    rare = (count * 10 < _COUNT.sum().over("column")) & ~(serial & outline.eq_missing(main_outline))
    return (
        _TYPE.is_in(["text", "code"])
        & coded
        & varied
        & rare
        & ~pl.col("units").any().over("column")
    )


def _outlier() -> pl.Expr:
    """Over three interquartile ranges outside the quartiles, also on a logarithmic scale."""

    def far(number: pl.Expr, low: pl.Expr, high: pl.Expr, ranges: float) -> pl.Expr:
        reach = ranges * (high - low)
        return (high > low) & ~number.is_between(low - reach, high + reach)

    plain = _NUMBER, pl.col("q1"), pl.col("q3")
    number, low, high = (each.arcsinh() for each in plain)
    outside = far(*plain, 3) & far(number, low, high, 3) & (_KIND != "placeholder")
    few = (share(outside) <= 0.02) | ((_COUNT * outside).sum().over("column") == 1)
    length = pl.col("length")
    # Postal codes and telephone numbers measure nothing.
    labels = (_TYPE == "integer") & (share(length == length.first()) == 1) & (length >= 5)
    return _TYPE.is_in(NUMERIC) & outside & few & ~labels & (_COUNT.sum().over("column") >= 8)


def _rare_value() -> pl.Expr:
    """In a column of a few common values, one that is nearly alone."""
    rare = _COUNT.sum().over("column") >= _COUNT * 200
    few = ((~rare).sum().over("column") <= 12) & (rare.sum().over("column") <= 20)
    return (_TYPE == "text") & rare & few & (share(rare) <= 0.02)
