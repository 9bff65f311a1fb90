"""Why two values that look alike may still be different things."""

from collections.abc import Callable
from operator import itemgetter

import polars as pl
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

_SHORT = 3  # letters and digits in a short code
_RARER = 3  # a misspelling is at least this many times as rare as the right spelling
_MUCH_RARER = 10
_LONG = 16  # letters in a name that is rarely one edit from another by chance
_NUMBER = r"(?:(?:^|\s)[-−.])?\d+(?:[.,:/⁄]\d+)*"
_SYMBOL = r"[#%‰@*\p{Sc}\p{Sm}\p{So}&&[^|~©®™℠\ufffd]]"
_SIGN = r"^\w{1,3}[-−]$"  # as in the blood group AB- or the grade A-
_LABEL = r"\b(?:\w|[ivx]{2,5}|jr|sr|no|non|not|\w*\d\w*)\b"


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


def doubts(variant: pl.DataFrame, main: pl.DataFrame, closed: bool) -> pl.DataFrame:
    """For aligned rows of traits, the `edits` between them and the `doubt`, null if safe.

    In a `closed` column a few values repeat, so a near miss is most likely a typing error. In an
    open one, such as all the towns of a country, Clifton and Clinton meet by chance.
    """
    letters = variant["letters"].to_list(), main["letters"].to_list()
    edits = pl.Series(cpdist(*letters, scorer=OSA.distance), dtype=pl.UInt32)

    def same(trait: Callable[[pl.DataFrame], pl.Series]) -> pl.Expr:
        return pl.lit(trait(variant) == trait(main))

    def extracted(regex: str) -> Callable[[pl.DataFrame], pl.Series]:
        return lambda side: side["plain"].str.extract_all(regex).list.join(" ")

    ours, theirs = variant["plain"].str.split(" "), main["plain"].str.split(" ")
    changed = ours.list.set_difference(theirs).list.join("").str.len_chars()
    replaced = theirs.list.set_difference(ours).list.join("").str.len_chars()
    reordered = pl.lit((changed == 0) & (replaced == 0))
    inverted = variant["value"].str.contains(",") != main["value"].str.contains(",")
    shorter = pl.min_horizontal(side["letters"].str.len_chars() for side in (variant, main))
    # Among short words, many are one letter apart: Iran and Iraq, OR and ME.
    swapped = same(lambda side: side["letters"].str.len_chars()) & (changed <= 5)
    allowed = pl.when(pl.lit(closed) & (replaced >= 10)).then(2).otherwise(1)
    far = (allowed < edits) | swapped | (replaced <= _SHORT)
    rarer = (
        pl.when(pl.lit(closed) | reordered | (shorter >= _LONG)).then(_RARER).otherwise(_MUCH_RARER)
    )
    doubt = (
        pl.when(~same(itemgetter("numbers")))
        .then(pl.lit("another number"))
        .when(~same(itemgetter("symbols")))
        .then(pl.lit("another symbol"))
        .when(shorter <= _SHORT)
        .then(pl.lit("short code"))
        .when(same(itemgetter("letters")) | (reordered & inverted))
        .then(None)
        .when(~same(extracted(_LABEL)))
        .then(pl.lit("another initial or code"))
        .when(~reordered & (far | ~same(extracted(r"\b\w"))))
        .then(pl.lit("may be another word"))
        .when(variant["total"] * rarer > main["total"])
        .then(pl.lit("not rare enough"))
    )
    return edits.to_frame("edits").with_columns(doubt=doubt)


def known_names(families: pl.DataFrame) -> pl.Series:
    """The values that the dictionary lists for this kind of column: Iceland is no typing error."""
    from dqkit.dictionary import load_dictionary, recognise

    values = families["value"]
    found = recognise(values, counts=families["total"]).category
    category = load_dictionary()[found] if found else None
    return values.filter(category.accepts(values)) if category and category.load else values.clear()
