"""Values that say the same in another case, layout, language or abbreviation."""

import re

import polars as pl

from dqkit.dictionary import Category, fold
from dqkit.dictionary.category import ANY
from dqkit.profiling.masks import mask, mask_regex
from dqkit.suggestions.column import Column
from dqkit.suggestions.draft import Draft, cells, plural, total
from dqkit.suggestions.spelling import MOST_ENTRIES, in_case_of

_MOST_VALUES = 50_000
_VALUE, _COUNT = pl.col("value"), pl.col("count")


def merge_variants(draft: Draft) -> None:
    found = {
        column.name: _variants(column)
        for column in draft.text_columns()
        if not column.is_numeric and column.counts.height <= _MOST_VALUES
    }
    # As with typos: stray variants of well-established values show that the table has them.
    telling = sum(
        each.filter(pl.col("main_count") >= 10 * _COUNT, "plain").height
        for each in found.values()
        if each.height
    )
    cell_count = sum(draft.column(name).present for name in found)
    rate = max(telling - 2, 0) / max(cell_count, 1)
    for name, variants in found.items():
        if variants.height:
            _merge(draft, draft.column(name), variants, rate)
        _follow_case(draft, draft.column(name), proven=rate > 0.001)


def _variants(column: Column) -> pl.DataFrame:
    """Each value that has a more frequent `main` spelling; `plain` if only case or spaces differ."""
    keyed = column.counts.with_columns(key=fold(_VALUE).str.replace_all(r"(\p{L}) (\p{L})", "$1$2"))
    keyed = keyed.filter(pl.col("key").is_duplicated(), _VALUE.str.contains(r"\p{L}"))
    if keyed.is_empty():
        return keyed

    def bare(text: pl.Expr) -> pl.Expr:
        return text.str.to_lowercase().str.replace_all(r"\s+", " ")

    mains = keyed.with_columns(
        main=_VALUE.first().over("key"), main_count=_COUNT.first().over("key")
    )
    return mains.filter(_VALUE != pl.col("main")).with_columns(
        plain=bare(_VALUE) == bare(pl.col("main"))
    )


def _merge(draft: Draft, column: Column, variants: pl.DataFrame, rate: float) -> None:
    words = column.counts.height - variants.height
    is_categorical = words <= min(100, column.present / 8)
    # Case matters in short codes and in ids: mW is not MW.
    wordy = _VALUE.str.contains(r"\p{L}{3}") & ~_VALUE.str.contains(r"^\S*[0-9]\S*$")
    is_listed = column.listed is not None and column.listed.entries.height < 5_000
    evident = (pl.col("main_count") * rate >= 0.02) & (pl.col("main_count") >= 2 * _COUNT * _COUNT)
    sure = (pl.col("plain") & ((wordy & is_categorical) | is_listed | evident)) | (
        evident & (pl.col("main_count") >= 20 * _COUNT)
    )
    if is_listed:
        sure = pl.lit(True)
    for is_sure, chosen in ((True, variants.filter(sure)), (False, variants.filter(~sure))):
        if chosen.height:
            values = dict(
                chosen.head(MOST_ENTRIES).sort("main", "value").select("value", "main").iter_rows()
            )
            evidence = (
                "Each differs from a more frequent value only by case, accents, spaces or "
                f"punctuation: {plural(chosen.height, 'spelling')} in {cells(total(chosen))}."
            )
            draft.repair({"map": {"columns": [column.name], "values": values}}, evidence, is_sure)


def _follow_case(draft: Draft, column: Column, proven: bool) -> None:
    for case, other in (("upper", r"\p{Ll}"), ("lower", r"\p{Lu}")):
        if column.share(other) <= 0.1 and column.share(r"\p{L}") >= 0.9:
            odd = column.counts.filter(column.distinct.str.contains(other))
            if odd.is_empty() or odd.height > 0.3 * column.counts.height:
                return
            main, share = column.main_mask
            is_code = share >= 0.8 and "9" in main and (mask(odd["value"]) == main).all()
            wholly = (
                odd["value"]
                == (
                    odd["value"].str.to_lowercase()
                    if case == "upper"
                    else odd["value"].str.to_uppercase()
                )
            ).all()
            if not wholly and odd["value"].str.contains("[0-9]").any():
                return
            evidence = f"All but {cells(total(odd))} are in {case} case."
            draft.repair(
                {"case": {"columns": [column.name], "to": case}},
                evidence,
                odd.height > 2 and wholly and (is_code or proven),
            )
            return


def follow_layout(draft: Draft) -> None:
    """Codes with the digits and letters of the main pattern, but other marks between them."""
    for column in draft.text_columns():
        main, share = column.main_mask
        if (
            share < 0.6
            or main.count("9") < 5
            or re.fullmatch(r"-?9+\.9+", main)
            or column.recognition.type == "date"
        ):
            continue
        odd = column.counts.filter(~column.distinct.str.contains(f"^{mask_regex(main)}$"))
        masks = (
            odd.group_by(mask=mask(odd["value"]), maintain_order=True).agg(_COUNT.sum()).rows()
            if odd.height
            else []
        )
        fitting = {each: count for each, count in masks[:200] if _relaid(each, main)}
        if fitting:
            _relay(draft, column, main, fitting, garbled=total(odd) - sum(fitting.values()))
        if set(main) == {"9"} and column.recognition.category in ("zip_code", "phone"):
            _restore_zeros(draft, column, odd, len(main))


def _relaid(other: str, main: str) -> bool:
    if re.fullmatch(r"[-+]?9*[.,]?9+", other) and not other.isdigit():
        return False
    return re.sub(r"[-./() ]", "", other) == re.sub(r"[-./() ]", "", main)


def _relay(draft: Draft, column: Column, main: str, fitting: dict[str, int], garbled: int) -> None:
    runs = re.findall("9+|A+", main)
    gap = r"[-./() ]*"
    classes = {"9": "[0-9]", "A": r"\p{L}"}
    groups = iter(range(1, len(runs) + 1))
    repairs = [{"regex": r"[-./() ]", "with": ""}] if len(runs) == 1 else []
    repairs += [
        {"regex": gap, "with": ""},
        {
            "regex": "^" + "".join(f"({classes[run[0]]}{{{len(run)}}})" for run in runs) + "$",
            "with": re.sub("9+|A+", lambda _: f"${{{next(groups)}}}", main.replace("$", "$$")),
        },
    ] * (not repairs)
    fields = {"columns": [column.name], "mask": main, "repairs": repairs, "on_fail": "flag"}
    count = sum(fitting.values())
    evidence = (
        f"The main pattern is {main}; {cells(count)} have its digits and letters with other marks."
    )
    # Where marks split numbers of varying width, as in 1.12.3 and 11.2.3, their places matter.
    same_cuts = all(_cuts(each) <= _cuts(main) or _cuts(main) <= _cuts(each) for each in fitting)
    strict = column.main_mask[1] >= 0.8 or column.recognition.category == "phone"
    draft.repair(
        {"pattern": fields},
        evidence,
        sure=strict
        and (same_cuts or column.recognition.category == "phone")
        and (count > garbled or count > 20),
    )


def _cuts(shape: str) -> set[int]:
    sizes = [len(run) for run in re.findall("[9A]+", shape)]
    return {sum(sizes[:end]) for end in range(1, len(sizes))}


def _restore_zeros(draft: Draft, column: Column, odd: pl.DataFrame, width: int) -> None:
    short = odd["value"].filter(
        odd["value"].str.contains(f"^[1-9][0-9]{{{width - 3},{width - 2}}}$")
    )
    if len(short) and column.category and len(short) == odd.height:
        valid = column.category.accepts(short.str.zfill(width)).all()
        evidence = f"With leading zeros, which spreadsheets drop, each short value is a valid {column.category.name}."
        if valid:
            step = {"pad": {"columns": [column.name], "width": width}}
            draft.repair(step, evidence, sure=column.share("^0") > 0)


def translate(draft: Draft) -> None:
    """Give each thing that the dictionary knows one name, in the column's language."""
    for column in draft.text_columns():
        category = None if column.is_numeric else column.listed
        if category and category.name not in ("first_name", "surname", "us_county"):
            _translate(draft, column, category)


def _translate(draft: Draft, column: Column, category: Category) -> None:
    language = column.recognition.language or ANY
    counts = column.counts.head(_MOST_VALUES)
    meant = category.spellings(counts["value"], language).join(
        counts, "value", maintain_order="right"
    )
    meant = meant.with_columns(is_own=fold(_VALUE) == fold(pl.col("text")))
    labelled = category.meanings(meant.filter(~pl.col("is_own"))["value"]).filter("preferred")
    translations = set(labelled["value"])
    things: dict[str, list[tuple[str, str, bool]]] = {}
    for thing, value, text, is_own in meant.select("id", "value", "text", "is_own").iter_rows():
        if category.name != "city" or is_own or value in translations:
            things.setdefault(thing, []).append((value, text, is_own))
    keys = dict(meant.select("value", key=fold(_VALUE)).iter_rows())
    twice, alone = {}, {}
    for spellings in things.values():
        # The most frequent name wins, unless it is foreign and the column has its own language's.
        native = [value for value, _, is_own in spellings if is_own or value not in translations]
        target = native[0] if native else in_case_of(column, spellings[0][1])
        keys.setdefault(target, "")
        for value, _, _ in spellings:
            if keys[value] != keys[target] and _may_become(value, target):
                (twice if native else alone)[value] = target
    abroad = _namesakes(draft, column, category, [*twice, *alone])
    foreign = set(labelled.filter(~pl.col("language").str.starts_with("code"))["value"])
    # A name that is the only one of its thing stays, unless the column plainly mixes languages.
    mixed = len(foreign & set(twice)) > 1 and not language.startswith("code")
    sure = twice | {value: target for value, target in alone.items() if mixed and value in foreign}
    sure = {value: target for value, target in sure.items() if value not in abroad}
    rest = {value: target for value, target in (twice | alone).items() if value not in sure}
    where = f"most are in {language}" if language != ANY else "the most frequent is kept"
    for is_sure, values in ((True, sure), (False, rest)):
        if values:
            evidence = (
                f"The dictionary knows these as other names for the same {category.name}; {where}."
            )
            draft.repair({"map": {"columns": [column.name], "values": values}}, evidence, is_sure)


def _may_become(value: str, target: str) -> bool:
    """One letter is ambiguous between languages: M is male, but also mujer."""
    return len(value) > 1 or (len(target) > 1 and target[0].lower() == value.lower())


def _namesakes(draft: Draft, column: Column, category: Category, values: list[str]) -> set[str]:
    """Names that some row uses for another place: London beside Canada is not Londres."""
    parents = [
        other
        for other in draft.text_columns()
        if values and other.listed and other.listed.name == category.determines
    ]
    if not parents or not (parent := parents[0].listed):
        return set()
    rows = (
        pl.DataFrame({"value": column.texts, "parent": parents[0].texts})
        .filter(_VALUE.is_in(values))
        .unique()
    )
    places = parent.meanings(rows["parent"]).select(parent="value", place="id")
    others = category.meanings(rows["value"]).filter(
        "preferred", pl.col("id") != pl.col("id").first().over("value")
    )
    others = others.filter(pl.col("parent").is_not_null()).select("value", place="parent")
    mains = (
        category.meanings(rows["value"])
        .unique("value", keep="first")
        .select("value", place="parent")
    )
    return set(
        rows.join(places, "parent").join(
            others.join(mains, ["value", "place"], "anti"), ["value", "place"]
        )["value"]
    )
