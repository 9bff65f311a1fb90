"""Reading text as numbers, never through a float."""

import polars as pl

from dqkit.frames import as_text

WIDE = pl.Decimal(38, 18)
"""What arithmetic and ordering read numbers as: 20 digits before the point and 18 after."""

_NUMBER = r"^[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?$"


def wide_number(values: pl.Series) -> pl.Series:
    """Any column as wide decimals, and null where a value is not a number."""
    if values.dtype.is_integer() or values.dtype.is_decimal():
        return values.cast(WIDE, strict=False)
    # A float goes through its shortest text, so that 0.1 is exactly a tenth.
    texts = as_text(values)
    numbers = texts.cast(WIDE, strict=False)
    if numbers.null_count() > texts.null_count():
        numbers = texts.str.strip_chars().cast(WIDE, strict=False)
    return numbers


def exact_number(texts: pl.Series, dtype: pl.DataType) -> pl.Series:
    """Texts as a numeric type, and null where they are no number or would have to be rounded."""
    if dtype.is_float():
        numbers = texts.cast(dtype, strict=False)
        return numbers.set(~numbers.is_finite().fill_null(False), None)
    if dtype.is_integer():
        numbers = texts.cast(dtype, strict=False)
        if numbers.null_count() == texts.null_count():
            return numbers
        return texts.str.replace(r"\.0*$", "").cast(dtype, strict=False)
    assert isinstance(dtype, pl.Decimal)
    fits = texts.str.contains(rf"^[+-]?[0-9]*(?:\.[0-9]{{0,{dtype.scale}}}0*)?$")
    if (scientific := texts.str.contains("[eE]")).any():
        fits |= scientific & texts.str.contains(_NUMBER) & (_places(texts) <= dtype.scale)
    return texts.set(~fits.fill_null(False), None).cast(dtype, strict=False)


def _places(scientific: pl.Series) -> pl.Series:
    fraction = scientific.str.extract(r"\.([0-9]*?)0*[eE]").str.len_bytes().fill_null(0)
    return fraction.cast(pl.Int64) - scientific.str.extract("[eE](.*)").cast(pl.Int64, strict=False)


def number_text(numbers: pl.Series) -> pl.Series:
    """Wide decimals as text, without the zeros that pad them."""
    return numbers.cast(pl.String).str.strip_chars_end("0").str.strip_suffix(".")
