"""Why two values that look alike may still be different things."""

import polars as pl
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from dqkit.match.values.keys import fingerprint

_SHORT = 3  # letters and digits in a short code
_RARER = 3  # a misspelling is at least this many times as rare as the right spelling
_LETTERS_PER_EDIT = 5
_NUMBER = r"(?:(?:^|\s)[-−.])?\d+(?:[.,:/⁄]\d+)*"
_SYMBOL = r"[#%‰@*\p{Sc}\p{Sm}\p{So}&&[^|~©®™℠\ufffd]]"
_SIGN = r"^\w{1,3}[-−]$"  # as in the blood group AB- or the grade A-
_LABEL = r"\b(?:\w|[ivx]{2,5}|jr|sr|no|non|not)\b"


def traits(value: pl.Expr, plain: pl.Expr) -> dict[str, pl.Expr]:
    """What `doubts` needs to know of each value."""
    text = value.str.replace_all("[™℠]", "").str.normalize("NFKC").str.strip_chars()
    numbers = text.str.extract_all(_NUMBER).list.join(";").str.replace_all(r"\s", "")
    symbols = text.str.extract_all(_SYMBOL).list.join("")
    return {
        "numbers": numbers,
        "symbols": pl.when(text.str.contains(_SIGN)).then(symbols + "-").otherwise(symbols),
        "letters": plain.str.replace_all(" ", "", literal=True),
    }


def short_code(letters: pl.Expr) -> pl.Expr:
    return pl.when(letters.str.len_chars() <= _SHORT).then(pl.lit("short code"))


def doubts(variant: pl.DataFrame, main: pl.DataFrame) -> pl.DataFrame:
    """For aligned rows of traits, the `edits` between them and the `doubt`, null if safe."""
    edits = cpdist(variant["letters"].to_list(), main["letters"].to_list(), scorer=OSA.distance)

    def same(name: str) -> pl.Series:
        return variant[name] == main[name]

    def labels(side: pl.DataFrame) -> pl.Series:
        return side["plain"].str.extract_all(_LABEL).list.join(" ")

    shorter = pl.min_horizontal(side["letters"].str.len_chars() for side in (variant, main))
    reordered = fingerprint(variant["plain"]) == fingerprint(main["plain"])
    inverted = variant["value"].str.contains(",") != main["value"].str.contains(",")
    doubt = (
        pl.when(~same("numbers"))
        .then(pl.lit("another number"))
        .when(~same("symbols"))
        .then(pl.lit("another symbol"))
        .when(shorter <= _SHORT)
        .then(pl.lit("short code"))
        .when(same("letters") | (reordered & inverted))
        .then(None)
        .when(labels(variant) != labels(main))
        .then(pl.lit("another initial or numeral"))
        .when(~pl.lit(reordered) & (pl.col("edits") > (shorter // _LETTERS_PER_EDIT).clip(0, 2)))
        .then(pl.lit("differs a lot"))
        .when(variant["total"] * _RARER > main["total"])
        .then(pl.lit("about as common"))
    )
    return pl.DataFrame({"edits": edits}).with_columns(doubt=doubt)
