"""The steps that tidy numbers and cast, as OpenRefine operations."""

from typing import Any

import polars as pl

from dqkit.openrefine.errors import UntranslatableError
from dqkit.openrefine.exporting.literals import fits, looked_up, regex
from dqkit.openrefine.exporting.recipe import Recipe, writes


@writes("cast")
def _cast(recipe: Recipe, step: Any) -> None:
    places = step.scale or 0
    digits = rf"v.trim().match(/([+-]?[0-9]*(?:\.[0-9]{{1,{places}}})?)\.?0*/)[0]"
    truths = {word.lower(): "true" for word in step.true_values}
    truths |= {word.lower(): "false" for word in step.false_values}
    conversions = {
        "integer": r"v.trim().match(/([+-]?[0-9]+)(?:\.0*)?/)[0].toNumber().toString()",
        "decimal": f'({digits}.toNumber() * 1.0).toString("%.{places}f")',
        "float": r'v.trim().match(/([-+.0-9eE]+)/)[0].toNumber().toString().chomp(".0")',
        "boolean": looked_up("v.trim().toLowercase()", truths, "null"),
    }
    kind = "integer" if step.scale == 0 else step.to
    for column in step.columns if kind != "text" else ():
        recipe.convert(column, conversions[kind], step.on_fail)


@writes("number")
def _number(recipe: Recipe, step: Any) -> None:
    if isinstance(step.units, dict) and step.units:
        raise UntranslatableError("GREL has no exact decimals to convert units with")
    symbols = [*map(pl.escape_regex, sorted(step.units, key=len, reverse=True)), r"\p{Sc}"]
    bare = f'v.replace({regex("(?i)" + "|".join(symbols))}, "").trim()'
    signed = rf'{bare}.replace(/^\((.*)\)$|^(.*)-$/, "-$1$2").replace(/^[-−–]\s*/, "-")'
    point, comma = _plain_number("."), _plain_number(",")
    agreed = "if(and(p != c, p != null, c != null), null, coalesce(p, c))"
    either = f"with({point}, p, with({comma}, c, {agreed}))"
    number = {".": point, ",": comma, None: either}[step.decimal]
    zeros = r'.replace(/(\.[0-9]*?)0+$/, "$1").chomp(".")' * step.trim_zeros
    for column in step.columns:
        if not recipe.batch.schema[column].is_numeric():
            recipe.convert(column, f"with({signed}, s, {number}){zeros}", step.on_fail)


def _plain_number(mark: str) -> str:
    grouper = "[" + {".": ",", ",": "."}[mark] + r"'’\s]"
    whole = rf"[1-9][0-9]{{0,2}}(?:{grouper}[0-9]{{2,3}})*{grouper}[0-9]{{3}}|[0-9]*"
    valid = fits("s", rf"[+-]?(?:{whole})(?:[{mark}][0-9]+)?(?:[eE][+-]?[0-9]+)?")
    plain = f's.replace({regex(grouper + "|^[+]")}, "").replace(",", ".")'
    return rf'if({valid}, {plain}.replace(/^(-?)\./, "$1\\0."), null)'
