"""Each step, and what a pandas user would write for it, on the columns of `step_tables`."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

import pandas as pd

Frame = pd.DataFrame
WORDS = {"street": "ST", "north": "N", "avenue": "AVE", "road": "RD", "улица": "UL"}
MAPPING = {f"AB-{n:06}": f"X{n}" for n in range(100_000)}
_WORD = re.compile(rf"\b({'|'.join(WORDS)})\b", re.IGNORECASE)
_CODE = r"[A-Z]{2}-[0-9]{6}"
KINDS = Frame({"kind": list("abcde"), "label": ["one", "two", "three", "four", "five"]})


def _edit(column: str, edit: Callable[[Any], Any]) -> Callable[[Frame], Frame]:
    return lambda frame: frame.assign(**{column: edit(frame[column])})


def _keep(test: Callable[[Frame], Any]) -> Callable[[Frame], Frame]:
    return lambda frame: frame[test(frame)]


def _fold(text: Any) -> Any:
    from anyascii import anyascii

    return text.map(anyascii, na_action="ignore")


def _mojibake(text: Any) -> Any:
    from ftfy import fix_encoding

    return text.map(fix_encoding, na_action="ignore")


def _strip(text: Any) -> Any:
    return text.str.replace(r"[\p{P}\p{S}]", "", regex=True)


def _repair(frame: Frame) -> Frame:
    code = frame.code.where(frame.code.str.fullmatch(_CODE), frame.code.str.removeprefix("No "))
    return frame.assign(code=code)[code.str.fullmatch(_CODE)]


def _dates(day: Any) -> Any:
    return pd.to_datetime(day, format="%d/%m/%Y").dt.strftime("%Y-%m-%d")


def _words(text: Any) -> Any:
    return text.str.replace(_WORD, lambda found: WORDS[found[0].lower()], regex=True)


def _mask(frame: Frame) -> Frame:
    letters = frame.code.str.replace("[A-Za-z]", "A", regex=True)
    return frame.assign(new=letters.str.replace("[0-9]", "9", regex=True))


def _split(frame: Frame) -> Frame:
    parts = frame.code.str.split("-", n=1, expand=True)
    return frame.assign(x=parts[0], y=parts[1])


def _pivot(frame: Frame) -> Frame:
    wide = frame.pivot(index="pair", columns="side", values="count")
    return wide.loc[frame.pair.unique()].reset_index()


def _unpivot(frame: Frame) -> Frame:
    others = [name for name in frame if name not in ("count", "price")]
    long = frame.melt(others, ["count", "price"], var_name="name", ignore_index=False)
    return long.sort_index(kind="stable")


def normalise(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def _step(keyword: str, column: Any, **fields: Any) -> list[dict[str, Any]]:
    return [{keyword: {"column": column, **fields}}]


CASES: dict[str, tuple[list[dict[str, Any]], Callable[[Frame], Frame]]] = {
    "trim": (
        _step("trim", "text"),
        _edit("text", lambda t: t.str.strip().str.replace(r"\s+", " ", regex=True)),
    ),
    "case": (_step("case", "text", to="upper"), _edit("text", lambda t: t.str.upper())),
    "strip": (_step("strip", "text"), _edit("text", _strip)),
    "fold": (_step("fold", "text"), _edit("text", _fold)),
    "mojibake": (_step("mojibake", "text"), _edit("text", _mojibake)),
    "replace": (
        _step("replace", "text", regex="([0-9]+)x", **{"with": "$1"}),
        _edit("text", lambda t: t.str.replace("([0-9]+)x", r"\1", regex=True)),
    ),
    "prepend": (_step("prepend", "code", text="#"), _edit("code", lambda t: "#" + t)),
    "append": (_step("append", "code", text="#"), _edit("code", lambda t: t + "#")),
    "pad": (_step("pad", "count", width=6), _edit("count", lambda t: t.str.rjust(6, "0"))),
    "map": (
        _step("map", "code", values=MAPPING),
        _edit("code", lambda t: t.map(MAPPING).fillna(t)),
    ),
    "words": (_step("words", "text", values=WORDS), _edit("text", _words)),
    "missing": (
        _step("missing", "kind", tokens=["e"]),
        _edit("kind", lambda t: t.mask(t.str.strip() == "e")),
    ),
    "fill": (_step("fill", "kind", value="z"), _edit("kind", lambda t: t.fillna("z"))),
    "fill_frequent": (
        _step("fill_frequent", "kind"),
        _edit("kind", lambda t: t.fillna(t.mode()[0])),
    ),
    "fill_down": (_step("fill_down", "kind"), _edit("kind", lambda t: t.ffill())),
    "set": (
        [{"set": {"column": "kind", "value": "z"}, "where": "count > 900"}],
        lambda f: f.assign(kind=f.kind.mask(pd.to_numeric(f["count"]) > 900, "z")),
    ),
    "number": (
        _step("number", "money", decimal="."),
        _edit(
            "money",
            lambda t: t.str.replace("[$,]", "", regex=True).where(
                t.str.fullmatch(r"\$?\d{1,3}(,\d{3})*(\.\d+)?")
            ),
        ),
    ),
    "cast": (_step("cast", "count", to="integer"), _edit("count", pd.to_numeric)),
    "date": (_step("date", "day", **{"from": "%d/%m/%Y"}), _edit("day", _dates)),
    "mask": (_step("mask", "code", into="new"), _mask),
    "pattern": (_step("pattern", "code", regex=_CODE, repairs=[{"regex": "^No "}]), _repair),
    "require": (_step("require", "kind"), _keep(lambda f: f.kind.str.strip().str.len() > 0)),
    "allowed": (
        _step("allowed", "kind", values=list("abcd")),
        _keep(lambda f: f.kind.isin(list("abcd")) | f.kind.isna()),
    ),
    "range": (_step("range", "price", max=99), _keep(lambda f: pd.to_numeric(f.price) <= 99)),
    "length": (_step("length", "code", max=9), _keep(lambda f: f.code.str.len() <= 9)),
    "check": (
        [{"check": {"condition": "count * price < 90000"}}],
        _keep(lambda f: pd.to_numeric(f["count"]) * pd.to_numeric(f.price) < 90000),
    ),
    "unique": (_step("unique", "code"), lambda f: f.drop_duplicates("code")),
    "copy": (_step("copy", "text", into="new"), lambda f: f.assign(new=f.text)),
    "rename": (
        [{"rename": {"columns": {"text": "new"}}}],
        lambda f: f.rename(columns={"text": "new"}),
    ),
    "drop": (_step("drop", "text"), lambda f: f.drop(columns="text")),
    "reorder": (_step("reorder", "day"), lambda f: f[["day", *f.columns.drop("day")]]),
    "derive": (
        [{"derive": {"into": "new", "value": "count * 3"}}],
        lambda f: f.assign(new=pd.to_numeric(f["count"]) * 3),
    ),
    "split": (_step("split", "code", separator="-", into=["x", "y"]), _split),
    "merge": (
        _step("merge", ["code", "day"], into="new"),
        lambda f: f.assign(new=f.code + " " + f.day),
    ),
    "extract": (
        _step("extract", "code", regex="([0-9]+)", into="new"),
        lambda f: f.assign(new=f.code.str.extract("([0-9]+)", expand=False)),
    ),
    "split_rows": (
        _step("split_rows", "code", separator="-"),
        lambda f: f.assign(code=f.code.str.split("-")).explode("code"),
    ),
    "unpivot": (_step("unpivot", ["count", "price"]), _unpivot),
    "pivot": (
        [
            *_step("reorder", ["pair", "side", "count"], drop_others=True),
            {"pivot": {"names": "side", "values": "count", "into": ["l", "r"]}},
        ],
        _pivot,
    ),
    "lookup": (
        _step("lookup", "kind", table="kinds", take="label"),
        lambda f: f.merge(KINDS, on="kind", how="left"),
    ),
    "drop_rows": ([{"drop_rows": {}, "where": "kind = 'e'"}], _keep(lambda f: f.kind != "e")),
    "sort": (_step("sort", "code"), lambda f: f.sort_values("code", kind="stable")),
    "python": (
        _step("python", "text", function="normalise"),
        _edit("text", lambda t: t.map(normalise, na_action="ignore")),
    ),
}
