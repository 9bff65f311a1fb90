"""Whether two street lines in one postal area lead to one building."""

import re
from functools import lru_cache

import polars as pl
from rapidfuzz.distance import OSA

from dqkit.match.companies.numerals import CARDINALS, ORDINALS, numbers, with_digits
from dqkit.match.companies.verdicts import FAR, NO_GAP, SAME_UP_TO, Gap, judge_pairs, total
from dqkit.match.companies.words import EXTRA_WORD, WHOLE_WORDS, align, tidy, word_gap

_DIRECTIONS = {"NORTH": "N", "SOUTH": "S", "EAST": "E", "WEST": "W"}
_DIRECTIONS |= {a + b: a[0] + b[0] for a in ("NORTH", "SOUTH") for b in ("EAST", "WEST")}
_DIRECTIONS |= {short: short for short in _DIRECTIONS.values()}
# The suffixes that people leave out or mistype. Rarer ones are compared as words of the name.
_SUFFIXES = {
    "AVENUE": "AVE",
    "BOULEVARD": "BLVD",
    "CIRCLE": "CIR",
    "COURT": "CT",
    "DRIVE": "DR",
    "HIGHWAY": "HWY",
    "LANE": "LN",
    "PARKWAY": "PKWY",
    "PLACE": "PL",
    "PLAZA": "PLZ",
    "ROAD": "RD",
    "SQUARE": "SQ",
    "STREET": "ST",
    "TERRACE": "TER",
    "TRAIL": "TRL",
    "WAY": "WAY",
}
_SHORT_SUFFIXES = _SUFFIXES | {short: short for short in _SUFFIXES.values()} | {"AV": "AVE"}
_KEYWORDS = (*_SHORT_SUFFIXES, *_DIRECTIONS, *ORDINALS, *CARDINALS)
_UNITS = "STE|SUITE|APT|APARTMENT|UNIT|FL|FLOOR|RM|ROOM|BLDG|BUILDING|DEPT|LOT|SPC|TRLR|OFC|PMB"
_FLOOR = rf"\b(?:\d+ ?(?:ST|ND|RD|TH)|{'|'.join(ORDINALS)}) (?:FL|FLOOR)\b"
_UNIT = rf"{_FLOOR}|\b(?:(?:{_UNITS}) )+(?:\w*\d\w*|\w{{1,2}})\b(?: \w$)?"
_GLUED_SUFFIX = re.compile(r"(\w{3})(STREET|AVENUE|BOULEVARD|DRIVE|(?<!RAIL)ROAD)$")
_BOX = r"\b(?:P ?O ?|POST OFFICE )?(?:BOX|DRAWER) (?:UNIT |NO )?(\d+)"
_COUNTY_ROAD = re.compile(r"\b(?:(?:COUNTY|CNTY|CTY|CO) (?:ROAD|RD|HIGHWAY|HWY)|CR) (?=\d+\b)")
_HIGHWAY = re.compile(
    r"(?<!COUNTY )\b(?:(?:US |STATE |ST )?(?:HIGHWAY|HWY|ROUTE|RTE|RT)|US|SR) (?=\d+\b)"
)
_OLD_DIRECTION = re.compile(r"^([NS])O (?=\S+ )")

Parts = tuple[str, str]


def compare_streets(left: pl.Series, right: pl.Series) -> pl.DataFrame:
    """Judge each pair of street lines, with the columns of `compare_names`.

    Suites and floors are ignored. Two blank lines are the same; one blank line is doubtful.
    """
    return judge_pairs(left, right, street_parts, _plausible, _judge)


def street_parts(streets: pl.Series) -> pl.DataFrame:
    """The house `number` (or `BOX n`) and the `rest`, without units or a building's name."""
    text = tidy(streets.str.replace_all("#", " UNIT ", literal=True))
    box = ("BOX " + text.str.extract(_BOX)).fill_null("")
    line = text.str.replace_all(rf"{_BOX}|{_UNIT}|\bC O .*\D$|\bN A$", " ").str.strip_chars()
    first = line.str.extract(r"^(\w*)").replace(CARDINALS)
    line = (first + line.str.replace(r"^\w*", "")).str.replace_all(" +", " ")
    line = line.str.replace_all(r" ([NS]) ([EW])\b", " $1$2")
    line = line.str.replace(r"^(\d+)[A-D] ", "$1 ")  # a door of one building, like a suite
    found = line.str.extract_groups(r"(?:^| )0*(\d+)(\p{L}? .*)").struct.unnest()
    number, rest = found.to_series(0), found.to_series(1)
    return pl.DataFrame(
        {"number": number.fill_null(box), "rest": rest.fill_null(line).str.strip_chars()}
    )


def _plausible(left: pl.DataFrame, right: pl.DataFrame) -> pl.Series:
    return (left["number"] == right["number"]) | (left["number"] == "") | (right["number"] == "")


def _judge(one: Parts, other: Parts) -> Gap:
    if one == other:
        return NO_GAP
    if not any(one):
        return Gap(1.3, "no street")
    if one[0] == other[0] and one[0].startswith("BOX"):
        return Gap(0.1, "same box")
    if one[0] == other[0] and one[1].replace(" ", "") == other[1].replace(" ", ""):
        return Gap(0.05, "spacing")
    left, right = _split(one[1]), _split(other[1])
    if numbers(left[0]) != numbers(right[0]) and numbers(left[0]) and numbers(right[0]):
        return Gap(FAR, "other numbers")
    name = align(left[0], right[0], _extra_word)
    if name.cost > SAME_UP_TO:
        # What was taken for a suffix or a number may be part of the name, as in OLD COURT.
        name = min(name, align(one[1].split(), other[1].split(), _extra_word))
    return total(
        NO_GAP if one[0] == other[0] else Gap(1.3, "no house number"),
        name,
        _optional_gap(left[1], right[1], "direction"),
        _optional_gap(left[2], right[2], "street suffix"),
    )


def _split(rest: str) -> tuple[list[str], str, str]:
    """The name's words, the directions and the suffix."""
    rest = _HIGHWAY.sub("HWY ", _COUNTY_ROAD.sub("COUNTY RD ", _OLD_DIRECTION.sub(r"\1 ", rest)))
    rest = _GLUED_SUFFIX.sub(r"\1 \2", re.sub("^ST ", "SAINT ", rest))
    words = [_respelt(word) for word in rest.split()]
    direction = suffix = ""
    if end := _suffix_position(words):
        suffix, direction = _suffix(words[end]), _DIRECTIONS.get("".join(words[end + 1 :][:1]), "")
        words = words[:end]
    elif len(words) > 1 and words[-1] in _DIRECTIONS:
        direction = _DIRECTIONS[words.pop()]
    while len(words) > 1 and words[0] in _DIRECTIONS:
        direction += _DIRECTIONS[words.pop(0)]
    words = [_DIRECTIONS.get(word, word) for word in words]
    return with_digits(words), "".join(sorted(direction)), suffix


@lru_cache(maxsize=2**16)
def _respelt(word: str) -> str:
    """The direction, number or suffix that a word is one slip away from, or else the word."""
    if word in _KEYWORDS or word in WHOLE_WORDS or len(word) < 3:
        return word
    near = (each for each in _KEYWORDS if OSA.distance(word, each, score_cutoff=1) == 1)
    return next((each for each in near if len(each) > 3 or sorted(each) == sorted(word)), word)


def _suffix_position(words: list[str]) -> int:
    """Where the street's name ends, or 0. What follows is a mail stop or a building."""
    found = 0
    for position in range(1, len(words)):
        suffix, following = _suffix(words[position]), "".join(words[position + 1 :][:1])
        route = following.isdigit() or (0 < len(following) < 3 and following not in _DIRECTIONS)
        saint = words[position] == "ST" and words[position - 1] in _DIRECTIONS and following
        if suffix and not saint and not (route and suffix in ("HWY", "RD")):
            found = position
            if following.isdigit():
                break
    return found


@lru_cache(maxsize=2**16)
def _suffix(word: str) -> str:
    if word in _SHORT_SUFFIXES or word in WHOLE_WORDS or len(word) < 4:
        return _SHORT_SUFFIXES.get(word, "")
    near = (short for long, short in _SUFFIXES.items() if word_gap(word, long).cost <= 0.7)
    return next(near, "")


def _extra_word(word: str) -> Gap:
    return Gap(0.3, "a small word") if word in ("OF", "THE", "JR", "DR", "US") else EXTRA_WORD


def _optional_gap(one: str, other: str, what: str) -> Gap:
    if one == other:
        return NO_GAP
    if one and other:
        return Gap(1.3, f"another {what}", clash=True)
    return Gap(0.3, f"{what} left out")
