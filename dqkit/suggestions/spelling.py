"""Typos in values, in the words of values, and in the text around numbers."""

from collections import Counter, defaultdict
from statistics import fmean

import polars as pl

from dqkit.dictionary.category import ANY, folded
from dqkit.match.slips import is_misspelling
from dqkit.suggestions.column import Column
from dqkit.suggestions.draft import Draft, cells, plural
from dqkit.suggestions.links import Links
from dqkit.suggestions.typos import OFFERED_ODDS, SURE_ODDS, Candidate, Habits, Vocabulary

MOST_ENTRIES = 5_000  # of one mapping, so that a person can still open the rule file
_MOST_WORDY = 30_000  # distinct values whose words are looked at
_SURE_SHARE = 0.9


def respell(draft: Draft, links: Links) -> None:
    vocabularies = {
        column.name: _values(column, links, draft)
        for column in draft.text_columns()
        if (column.non_numbers.height if column.is_numeric else column.recognition.type != "date")
    }
    habits = Habits(vocabularies.values())
    if habits.marked:
        vocabularies = {
            name: _values(draft.column(name), links, draft, habits.marked) for name in vocabularies
        }
    draft.typo_rate = habits.rate
    for name, vocabulary in vocabularies.items():
        _respell_values(draft, draft.column(name), vocabulary, habits)
        if not draft.column(name).is_numeric:
            _respell_unlisted(draft, draft.column(name))
        if habits.rate and not draft.column(name).is_numeric:
            _respell_words(draft, draft.column(name), habits)
            _respell_outlines(draft, draft.column(name), habits)


def _values(column: Column, links: Links, draft: Draft, habit: str = "") -> Vocabulary:
    counts = column.counts
    if column.is_numeric:
        counts = pl.concat([counts.head(2_000), column.non_numbers]).unique(maintain_order=True)
    vocabulary = Vocabulary(counts.filter(counts["value"].str.len_bytes() <= 400)).search(
        habit=habit
    )
    if vocabulary.candidates:
        kept = _not_listed(column, vocabulary.candidates)
        vocabulary.candidates = _in_context(draft, column, links, kept)
    return vocabulary


def _not_listed(column: Column, candidates: list[Candidate]) -> list[Candidate]:
    """A value that the dictionary knows is no typo. One that it does not, the likelier is."""
    if not (category := column.listed):
        return candidates
    typed = pl.Series([each.typed for each in candidates])
    meanings = category.meanings(column.distinct)
    if category.name == "city":
        # Almost any word names some village, or a city in some language: Pari does both.
        meanings = meanings.filter("preferred").unique("value", keep="first")
        meanings = meanings.filter(pl.col("weight") * 30 >= pl.col("weight").quantile(0.25))
    known = set(meanings["value"])
    unknown = column.counts.height - len(known | set(typed))
    for each in candidates:
        if each.meant in known:
            each.lookalikes *= min(1.0, (unknown + 0.1) / len(known))
    return [each for each in candidates if each.typed not in known]


def _in_context(
    draft: Draft, column: Column, links: Links, candidates: list[Candidate]
) -> list[Candidate]:
    """Weigh each reading by the columns that go with this one.

    Two values name different things if the columns that they determine never agree.
    """
    witnesses = sorted(links.of(column.name, least=0.15), key=lambda link: -link.strength)[:3]
    if not witnesses or not candidates:
        return candidates
    involved = column.texts.is_in(
        [text for each in candidates for text in (each.typed, each.meant)]
    )
    votes = [0] * len(candidates)
    for link in witnesses:
        witness = draft.column(link.column)
        rows = (
            pl.DataFrame({"value": column.texts, "other": witness.texts})
            .filter(involved)
            .drop_nulls()
        )
        beside: dict[str, Counter[str]] = defaultdict(Counter)
        for value, other, count in (
            rows.group_by(pl.all()).len().sort(pl.all()).head(200_000).iter_rows()
        ):
            beside[value][other] = count
        usual = dict(witness.counts.head(50_000).iter_rows())
        for at, each in enumerate(candidates):
            typed, meant = beside[each.typed], beside[each.meant]
            if typed and meant and link.strength >= 0.7:
                votes[at] += 1 if any(other in meant for other in typed) else -1
            if typed and link is witnesses[0]:
                shares = {other: usual.get(other, 1) / witness.present for other in typed}
                ratios = [(meant[other] / share + 2) / (each.meant_count + 2) for other, share in shares.items()]
                each.support = fmean(ratios, list(typed.values()))
    return [each for each, vote in zip(candidates, votes, strict=True) if vote >= 0]


def _is_sure(each: Candidate) -> bool:
    return each.odds >= SURE_ODDS and each.share >= _SURE_SHARE


def _respell_values(draft: Draft, column: Column, vocabulary: Vocabulary, habits: Habits) -> None:
    # Against a dictionary, one typo is evidence enough.
    own_rate = 1 / column.present
    readings = habits.weigh(
        vocabulary, own_rate if vocabulary.candidates and column.listed else 0.0
    )
    sure = {each.typed: each for each in readings if _is_sure(each)}
    doubtful = [
        each
        for each in habits.weigh(vocabulary, max(own_rate, 0.002))
        if each.typed not in sure and each.odds >= OFFERED_ODDS / (100 if column.is_categorical else 1)
    ]
    rate = f", in a table with typos in about {habits.rate:.1%} of its cells" if habits.rate else ""
    _suggest(draft, "map", column, list(sure.values()), f"far more frequent value{rate}", sure=True)
    _suggest(draft, "map", column, doubtful, "more frequent value, but may be right", sure=False)


def _suggest(
    draft: Draft, keyword: str, column: Column, found: list[Candidate], what: str, sure: bool
) -> None:
    found = sorted(found, key=lambda each: -each.count)[:MOST_ENTRIES]
    if found:
        meant = {each.typed: each.meant for each in found}
        values = {
            typed: meant.get(right, right)
            for typed, right in sorted(meant.items(), key=lambda pair: pair[::-1])
        }
        fields = {"columns": [column.name], "values": values} | (
            {"ignore_case": False} if keyword == "words" else {}
        )
        evidence = f"Each is a slip or two from a {what}: {plural(len(found), 'spelling')} in {cells(sum(each.count for each in found))}."
        draft.repair({keyword: fields}, evidence, sure)


def _respell_unlisted(draft: Draft, column: Column) -> None:
    """Values that are close to a dictionary's entry, by spelling or by sound."""
    if not (category := column.listed) or column.recognition.share < 0.8:
        return
    unknown = column.distinct.filter(~category.accepts(column.distinct))
    # In a long, open list such as the world's towns, much that is right is merely unknown.
    is_closed = category.entries.height < 5_000 or category.complete
    unknown = unknown.head(300 if is_closed else 40)
    nearest = {
        text: key
        for text, folded_text in zip(unknown, folded(unknown), strict=True)
        if (key := category.nearest(folded_text))
    }
    if not nearest:
        return
    own = dict(zip(folded(column.distinct).reverse(), column.distinct.reverse(), strict=True))
    entries = category.meanings(pl.Series(list(nearest.values())))
    entries = entries.filter(pl.col("language").is_in([column.recognition.language or ANY, ANY]))
    spelt = {
        key: in_case_of(column, text)
        for key, text in entries.select("value", "text").reverse().iter_rows()
    } | own
    values = {text: spelt[key] for text, key in nearest.items() if key in spelt}
    counts = dict(
        column.counts.filter(column.distinct.is_in([*values, *values.values()])).iter_rows()
    )
    sure = {
        text: right
        for text, right in values.items()
        if is_closed
        and len(text) > 4
        and is_misspelling(text.lower(), right.lower())
        and counts[text] <= max(1, counts.get(right, 0))
    }
    for is_sure, chosen in (
        (True, sure),
        (False, {k: v for k, v in values.items() if k not in sure}),
    ):
        if chosen:
            evidence = f"Each is no known {category.name}, but is spelt or sounds like one."
            draft.repair({"map": {"columns": [column.name], "values": chosen}}, evidence, is_sure)


def in_case_of(column: Column, text: str) -> str:
    """A dictionary's spelling, in capitals or without if the column is."""
    if column.share(r"\p{Ll}") < 0.1:
        return text.upper()
    return text.lower() if column.share(r"\p{Lu}") < 0.1 else text


def _respell_words(draft: Draft, column: Column, habits: Habits) -> None:
    if column.is_categorical or column.share(r"\p{L}{5}") < 0.5 or column.share(" ") < 0.3:
        return
    words = column.counts.head(_MOST_WORDY).select(
        "count", value=pl.col("value").str.extract_all(r"\w+(?:['’]\w+)*")
    )
    words = words.explode("value").filter(pl.col("value").str.contains(r"^\p{L}{5,}$"))
    counts = words.group_by("value").agg(pl.sum("count"), most=pl.max("count"), values=pl.len())
    # A word of a value that repeats is that value's own spelling.
    counts = counts.filter((pl.col("most") == 1) | (pl.col("values") >= 3))
    stray = set(counts.filter(most=1)["value"])
    counts = counts.select("value", "count").sort("count", "value", descending=[True, False])
    vocabulary = Vocabulary(counts, least_lookalikes=0.02).search(8, habits.marked)
    vocabulary.candidates = [each for each in vocabulary.candidates if each.typed in stray]
    readings = [each for each in habits.weigh(vocabulary) if each.odds >= 10 * OFFERED_ODDS]
    _suggest(
        draft,
        "words",
        column,
        [each for each in readings if _is_sure(each)],
        "far more frequent word",
        True,
    )
    doubtful = [each for each in readings if not _is_sure(each)]
    _suggest(draft, "words", column, doubtful, "more frequent word, but may be right", sure=False)


def _respell_outlines(draft: Draft, column: Column, habits: Habits) -> None:
    """Typos in what stands around numbers, such as `95x` among percentages."""
    if column.share("[0-9]") < 0.6 or column.counts.height > _MOST_WORDY:
        return
    outlines = column.counts.group_by(pl.col("value").str.replace_all("[0-9]+", "0")).agg(
        pl.sum("count")
    )
    outlines = outlines.sort("count", "value", descending=[True, False])
    main, count = outlines.row(0)
    if count < 0.6 * column.present:
        return
    repairs = [
        {"regex": f"^{_outline_regex(each.typed)}$", "with": _outline_replacement(main)}
        for each in habits.weigh(Vocabulary(outlines).search())
        if each.meant == main
        and _is_sure(each)
        and each.slip.kind == "changed"
        and each.typed.count("0") == main.count("0")
    ]
    if repairs:
        fields = {
            "columns": [column.name],
            "regex": _outline_regex(main),
            "repairs": repairs,
            "on_fail": "flag",
        }
        evidence = (
            f"{count / column.present:.0%} of the values have the same text around their numbers."
        )
        draft.repair({"pattern": fields}, evidence, sure=True)


def _outline_regex(outline: str) -> str:
    return "([0-9]+)".join(map(pl.escape_regex, outline.split("0")))


def _outline_replacement(outline: str) -> str:
    first, *rest = outline.replace("$", "$$").split("0")
    return first + "".join(f"${{{group}}}{text}" for group, text in enumerate(rest, 1))
