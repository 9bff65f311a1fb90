"""The shape of a value: `A` for a letter, `9` for an ASCII digit, and the rest as it is."""

import polars as pl

from dqkit.frames import as_text

LONGEST_MASKED = 40
"""Profiles take a longer value for prose, which has no pattern worth counting."""

_CLASSES = {"A": r"\p{L}", "9": "[0-9]"}


def mask(values: pl.Series, collapse: bool = False) -> pl.Series:
    """The mask of each value: `MD-2017` is `AA-9999`, or `A-9` with runs collapsed."""
    masks = as_text(values.alias("mask"))
    for symbol, characters in _CLASSES.items():
        masks = masks.str.replace_all(characters + "+" * collapse, symbol)
    return masks.alias(values.name)


def mask_regex(mask: str, collapse: bool = False) -> str:
    """An unanchored regex that, as a whole match, takes exactly the values with this mask."""
    return "".join(
        _CLASSES[symbol] + "+" * collapse if symbol in _CLASSES else pl.escape_regex(symbol)
        for symbol in mask
    )
