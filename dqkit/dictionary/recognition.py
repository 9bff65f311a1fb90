"""Give a column a category, a dominant language and a type, from its values alone."""

from collections import Counter
from dataclasses import dataclass

import polars as pl

from dqkit.dictionary.category import ANY, Category, folded
from dqkit.dictionary.loading import Dictionary, load_dictionary
from dqkit.frames import as_text

MISSING_MARKERS = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "null", "(null)", "\\n", "nan", "nat", "none", "nil"}
    | {"-", "--", "---", "?", "??", "???", "missing", "not available", "(blank)", "n/d"}
)
_SAMPLE_ROWS, _SAMPLE_VALUES, _FUZZY_VALUES = 2_000, 200, 12
_TYPES = {
    "integer": r"^[-+]?(0|[1-9][0-9]*)$",
    "decimal": r"^[-+]?((0|[1-9][0-9]*)([.,][0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]+)?$",
}
_TYPES_OF_CATEGORIES = {"date": "date", "yes_no": "boolean", "zip_code": "text", "phone": "text"}
# No list of names or towns is complete, so fewer hits are asked of them.
_OPEN_LISTS = {"us_county": 0.8, "first_name": 0.6, "surname": 0.55, "city": 0.55, "address": 0.5}


@dataclass(frozen=True)
class Recognition:
    category: str | None
    """A category's name, such as `city`, or None."""
    language: str | None
    """Such as `en` or `fr`; `code` or `code3` for codes; None if no language dominates."""
    type: str
    """`integer`, `decimal`, `boolean`, `date`, `text` or `empty`."""
    share: float = 0.0
    """How much of the column fits the category."""


def recognise(
    values: pl.Series, dictionary: Dictionary | None = None, counts: pl.Series | None = None
) -> Recognition:
    """Recognise a column from a fixed-size sample, so that its length costs nothing.

    With `counts`, the values are a column's distinct values and these are their row counts.
    """
    dictionary = dictionary or load_dictionary()
    sample = _sample(values, counts)
    if sample.is_empty():
        return Recognition(None, None, "empty")
    texts = sample["value"]
    # With the root of its count as a value's weight, neither one value nor many typos decide.
    weights = sample["rows"].sqrt() / sample["rows"].sqrt().sum()
    kind = next(
        (
            name
            for name, regex in _TYPES.items()
            if _share(weights, texts.str.contains(regex)) >= 0.9
        ),
        "text",
    )
    category, share = _best(dictionary, texts, weights, kind)
    if category is None:
        return Recognition(None, None, kind)
    language = dominant_language(category, texts, sample["rows"]) if category.load else None
    kind = _TYPES_OF_CATEGORIES.get(category.name, kind)
    return Recognition(category.name, language, kind, round(share, 3))


def _sample(values: pl.Series, counts: pl.Series | None) -> pl.DataFrame:
    if counts is None:
        if values.null_count():
            values = values.drop_nulls()
        if len(values) > _SAMPLE_ROWS:
            values = values.sample(_SAMPLE_ROWS, seed=0)
        tally = Counter(as_text(values).to_list()).most_common(_SAMPLE_VALUES)
    else:
        top = pl.DataFrame({"value": as_text(values), "rows": counts}).drop_nulls()
        tally = top.sort("rows", descending=True, maintain_order=True).head(_SAMPLE_VALUES).rows()  # type: ignore[assignment]
    kept = [
        (text.strip()[:300], rows)
        for text, rows in tally
        if text.strip().lower() not in MISSING_MARKERS
    ]
    return pl.DataFrame(kept, schema={"value": pl.String, "rows": pl.Int64}, orient="row")


def _share(weights: pl.Series, hits: pl.Series) -> float:
    return float(weights.filter(hits).sum())


def _best(
    dictionary: Dictionary, texts: pl.Series, weights: pl.Series, kind: str
) -> tuple[Category | None, float]:
    builtin = load_dictionary()
    wordy = _share(weights, texts.str.contains(r"^[^0-9]{1,60}$")) >= 0.5
    keys = folded(texts)
    best, best_share = None, 0.0
    for category in dictionary.values():
        if builtin.get(category.name) is category and not _could_be(
            category, texts, weights, kind, wordy
        ):
            continue
        hits = category.accepts(texts, keys)
        share, needed = _share(weights, hits), _OPEN_LISTS.get(category.name, 0.75)
        if wordy and category.load and 0.4 <= share < needed:
            misses = (~hits).arg_true().head(_FUZZY_VALUES)
            share += sum(weights[at] for at in misses if category.nearest(keys[at]))
        if (
            share >= needed
            and share > best_share + 0.02
            and _is_telling(category, texts.filter(hits), share)
        ):
            best, best_share = category, share
            if share > 0.98:
                break
    return best, best_share


def _could_be(
    category: Category, texts: pl.Series, weights: pl.Series, kind: str, wordy: bool
) -> bool:
    """A cheap test that saves loading a built-in list that cannot fit."""
    if category.name == "zip_code":
        return _share(weights, texts.str.contains(r"^[0-9]{5}$")) >= 0.75
    return wordy if category.load else kind == "text"


def _is_telling(category: Category, hits: pl.Series, share: float) -> bool:
    """Long lists hold many short strings, so a few hits on them are chance."""
    if category.name == "zip_code":
        numbers = hits.cast(pl.Int64).sort()
        return len(hits) >= 8 and share >= 0.85 and numbers.diff().median() != 1
    if category.name in _OPEN_LISTS:
        return len(hits) >= 3
    if category.name in ("us_state", "country", "language", "currency"):
        return len(hits) >= 3 or bool((hits.str.len_chars() > 2).any()) or share > 0.99
    return len(hits) >= 2 or category.name not in ("sex", "civility")


def dominant_language(category: Category, texts: pl.Series, rows: pl.Series) -> str | None:
    """The language in which most rows are spelt, if it is ahead of every other."""
    meanings = category.meanings(texts).filter("preferred")
    likeliest = meanings.filter(pl.col("weight") == pl.col("weight").max().over("value"))
    counts: Counter[str] = Counter()
    for text, count in zip(texts, rows, strict=True):
        counts[text] += count
    votes: Counter[str] = Counter()
    for text, language in (
        likeliest.select("value", "language").unique(maintain_order=True).iter_rows()
    ):
        if language != ANY:
            votes[language] += counts[text]
    ranked = [*votes.most_common(2), (ANY, 0), (ANY, 0)]
    return ranked[0][0] if ranked[0][1] > ranked[1][1] else None
