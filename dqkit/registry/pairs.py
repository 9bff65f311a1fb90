"""Finds and judges the pairs of spellings that might be one company."""

import polars as pl

from dqkit.match.companies import compare_names, compare_streets, name_parts, street_parts
from dqkit.match.companies.verdicts import DOUBTFUL_UP_TO, FAR, SAME_UP_TO

ALL_PAIRS_UP_TO = 60
NEIGHBOURS = 6


def judged_pairs(nodes: pl.DataFrame, doubted: pl.DataFrame) -> pl.DataFrame:
    """Nodes `a` < `b` of one place, with the worse `cost` of name and street, and their `sum`.

    Nodes that are `settled` in two companies, which are not `doubted`, are known to differ.
    """
    pairs = _candidates(nodes)
    ends = [nodes["settled"].gather(pairs[end]) for end in "ab"]
    pairs = pairs.with_columns(one=pl.min_horizontal(ends), other=pl.max_horizontal(ends))
    pairs = pairs.with_columns(apart=(ends[0] != ends[1]).fill_null(False))
    pairs = pairs.join(doubted.unique().with_columns(near=True), ["one", "other"], "left")
    known = pl.col("apart") & pl.col("near").is_null()
    far = pairs.filter(known).select("a", "b", cost=FAR)
    pairs = pairs.filter(~known).select("a", "b")
    names = compare_names(nodes["name"].gather(pairs["a"]), nodes["name"].gather(pairs["b"]))
    pairs = pairs.hstack(names.drop("verdict"))
    near = pairs.filter(pl.col("cost") <= DOUBTFUL_UP_TO)
    street = compare_streets(nodes["street"].gather(near["a"]), nodes["street"].gather(near["b"]))
    near = near.with_columns(
        cost=pl.max_horizontal("cost", street["cost"]),
        sum=pl.col("cost") + street["cost"],
        clash=pl.col("clash") | street["clash"],
        reason=explained(pl.col("reason"), pl.lit(street["reason"])),
    )
    pairs = pl.concat([near, pairs.filter(pl.col("cost") > DOUBTFUL_UP_TO), far], how="diagonal")
    return pairs.with_columns(pl.col("clash") & (pl.col("cost") <= DOUBTFUL_UP_TO))


def explained(name: pl.Expr, street: pl.Expr) -> pl.Expr:
    """The reasons for a name and a street as one text."""
    parts = [
        pl.when(name != "").then("name: " + name),
        pl.when(street != "").then("street: " + street),
    ]
    return pl.concat_str(parts, separator="; ", ignore_nulls=True)


def _candidates(nodes: pl.DataFrame) -> pl.DataFrame:
    crowded = pl.len().over("place") > ALL_PAIRS_UP_TO
    few = nodes.filter(~crowded).select("place", a="node")
    pairs = few.join(few.rename({"a": "b"}), "place").filter(pl.col("a") < pl.col("b"))
    return pl.concat([pairs.drop("place"), _neighbours(nodes.filter(crowded))])


def _neighbours(nodes: pl.DataFrame) -> pl.DataFrame:
    """At a crowded address, each name meets its neighbours in several orders.

    A typo at the start of a name hides it from the first order, but not from the second.
    """
    parts = name_parts(nodes["name"])
    core, key, street = parts["core"], parts["key"], street_parts(nodes["street"].fill_null(""))
    initials = core.str.replace_all(r"(\w)\S* ?", "$1").zip_with(core != key, key)
    words = core.str.split(" ").list.eval(pl.element().sort()).list.join(" ")
    outline = core.str.replace_all(r"(\w{3})\w*", "$1")
    found = []
    for first, second in [
        (key, street["rest"]),
        (key.str.reverse(), street["rest"]),
        (initials, key),
        (words, key),
        (outline, key),
        (street["rest"], key),
    ]:
        ordered = nodes.with_columns(first=first, second=second)
        ordered = ordered.sort("place", "first", "second", "node")
        for step in range(1, NEIGHBOURS + 1):
            both = "node", pl.col("node").shift(step)
            beside = pl.col("place") == pl.col("place").shift(step)
            pairs = ordered.select(beside, a=pl.min_horizontal(both), b=pl.max_horizontal(both))
            found.append(pairs.filter("place").drop("place"))
    return pl.concat(found).unique()


def rivals(pairs: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    """The matches `a`–`b` in which the vaguer side fits a `rival` of the other at least as well.

    IBM is vaguer than International Business Machines, and may also fit Iowa Beef Markets.
    """
    same = pairs.filter(pl.col("cost") <= SAME_UP_TO)
    length = nodes["name"].str.len_chars() + nodes["street"].fill_null("").str.len_chars()
    name = nodes["name"].str.len_chars()
    fits = pl.concat(
        same.select("a", "b", "sum", vague=one, full=other) for one, other in ("ab", "ba")
    ).filter(
        pl.any_horizontal(
            pl.lit(size).gather("vague") < pl.lit(size).gather("full") for size in (length, name)
        )
    )
    opposed = pairs.filter(pl.col("clash") | (pl.col("cost") > DOUBTFUL_UP_TO))
    opposed = pl.concat(opposed.select(full=one, rival=other) for one, other in ("ab", "ba"))
    return (
        fits.filter(pl.col("sum") > 0)
        .join(opposed, "full")
        .join(fits.select("vague", rival="full", rival_sum="sum"), ["vague", "rival"])
        .filter(pl.col("rival_sum") <= pl.col("sum"))
        .select("a", "b", "full", "rival")
    )
