"""The keys of dictionaries and lookup tables, as people type them."""

from collections.abc import Sequence

import polars as pl

_USUAL_HEADINGS = {"old", "from", "find", "written", "original", "raw", "wrong", "value", "key"}


def with_tidy_keys(table: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Each row also under its key without stray spaces and with composed accents.

    A key that is listed as it is wins, and a tidy key that two rows would share is left out.
    """
    tidy = table.with_columns(pl.col(keys).str.strip_chars().str.normalize("NFC"))
    if tidy.select(keys).equals(table.select(keys)):
        return table
    new = tidy.join(table, on=keys, how="anti", maintain_order="left").unique(maintain_order=True)
    return pl.concat([table, new.unique(keys, keep="none", maintain_order=True)])


def number_key(texts: pl.Series) -> pl.Series:
    """Numbers in one spelling: pandas turns the code 7 into 7.0 if its column has a gap."""
    return texts.str.replace(r"^(-?[0-9]+)(?:\.0*|(\.[0-9]*[1-9])0*)$", "$1$2")


def has_fractions(values: pl.Series) -> bool:
    return values.dtype.is_float() or values.dtype.is_decimal()


def doubtful_heading(table: pl.DataFrame) -> str | None:
    """A list's first name, if it could be an entry of a file that was saved without a header."""
    return None if table.columns[0].strip().lower() in _USUAL_HEADINGS else table.columns[0]
