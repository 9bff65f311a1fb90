"""Keys that spellings of one value share."""

from functools import cache
from unicodedata import normalize

import polars as pl


def plain(text: pl.Expr) -> pl.Expr:
    """Lower-case words in their order, without accents, punctuation or symbols."""
    return (
        text.str.replace_all("[´™℠]", "")
        .str.normalize("NFKD")
        .str.to_lowercase()
        .str.replace_many(_undecomposed_letters())
        .str.replace_all(r"[[^\p{L}\p{N}\p{M}\s][\u0300-\u036f\ufe00-\ufe0f\p{Lm}]]+", "")
        .str.replace_all(r"\s{2,}|[\s&&[^ ]]", " ")
        .str.strip_chars()
    )


@cache
def _undecomposed_letters() -> dict[str, str]:
    """Latin letters such as ł and æ. Other scripts stay: in ASCII, distinct words would meet."""
    from anyascii import anyascii

    letters = (chr(code) for code in [*range(0xDF, 0x2B0), *range(0x1E9C, 0x1EA0)])
    folded = {c: anyascii(c).lower() for c in letters if c.islower() and normalize("NFKD", c) == c}
    return folded | {"ø": "oe", "ς": "σ"}


def fingerprint(plains: pl.Series) -> pl.Series:
    """The distinct words, sorted."""
    return _distinct_sorted(plains.str.split(" ")).list.join(" ")


def ngram(plains: pl.Series) -> pl.Series:
    """The distinct pairs of neighbouring characters, sorted, whatever the spacing."""
    text = pl.first().str.replace_all(" ", "", literal=True)
    pairs = pl.concat_list(text.str.extract_all(".."), text.str.slice(1).str.extract_all(".."))
    return _distinct_sorted(plains.to_frame().select(pairs).to_series()).list.join("")


def phonetic(plains: pl.Series) -> pl.Series:
    """The Metaphone code of each word. Numbers and other scripts stay as they are."""
    from jellyfish import metaphone

    words = plains.str.split(" ")
    spoken = words.explode().unique().drop_nulls()
    spoken = spoken.filter(spoken.str.contains("^[a-z]+$"))
    sounds = pl.Series([metaphone(word) or word for word in spoken], dtype=pl.String)
    return words.list.eval(pl.element().replace(spoken, sounds)).list.join(" ")


def _distinct_sorted(lists: pl.Series) -> pl.Series:
    # On lists of text, `list.sort` is many times slower.
    return lists.list.eval(pl.element().unique().sort())
