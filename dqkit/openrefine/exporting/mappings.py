"""The steps that use a dictionary or another table, as OpenRefine operations."""

import re
from collections.abc import Iterable
from typing import Any

import polars as pl

from dqkit.openrefine.errors import UntranslatableError
from dqkit.openrefine.exporting.literals import cell, looked_up, regex
from dqkit.openrefine.exporting.recipe import Recipe, writes
from dqkit.rules.cells import present_text


def _mass_edit(
    recipe: Recipe, column: str, key: str, pairs: Iterable[tuple[str, str | None]]
) -> None:
    groups: dict[str, list[str]] = {}
    for old, new in pairs:
        groups.setdefault(new or "", []).append(old)
    edits = [{"from": old, "to": new} for new, old in groups.items()]
    recipe.on_rows("mass-edit", columnName=column, expression=key, edits=edits)
    if "" in groups:
        recipe.edit(column, "v")


@writes("map")
def _map(recipe: Recipe, step: Any) -> None:
    key = "value" + ".toLowercase()" * step.ignore_case
    for column in step.columns:
        _mass_edit(recipe, column, key, zip(step._old, step._new, strict=True))


@writes("words")
def _words(recipe: Recipe, step: Any) -> None:
    if "" in step._new or step.position != "any":
        raise UntranslatableError("GREL cannot drop words, or find them by position, in one pass")
    olds = (re.sub("[\ufdd0\ufdd1]", "", old) for old in step._old)  # the longest first
    pairs = dict(zip(map(str.lower, olds) if step.ignore_case else olds, step._new, strict=True))
    entries = "|".join(map(pl.escape_regex, pairs))
    word = r"\w+(?:['’]\w+)*"
    pieces = regex(rf"(?s{'i' * step.ignore_case})(?:{entries})(?!(?<=\w)['’]?\w)|{word}|.")
    new = looked_up("w" + ".toLowercase()" * step.ignore_case, pairs, "w")
    for column in step.columns:
        recipe.edit(column, f'forEach(v.find({pieces}), w, {new}).join("")')


@writes("lookup")
def _lookup(recipe: Recipe, step: Any) -> None:
    key = recipe.helper(' + "␟" + '.join(map(cell, step.columns)))
    known = ["␟".join(parts) for _, *parts in step._keys.rows()]
    names = step.into or step.take
    for name, taken in zip(names, step._taken, strict=True):
        if name not in recipe.names:
            recipe.set(name, "null")
        _mass_edit(recipe, name, cell(key), zip(known, present_text(taken), strict=True))
    _mass_edit(recipe, key, "value", ((each, None) for each in known))
    recipe.fail(None, recipe.facet("isNonBlank(value)", key), step.on_fail)
