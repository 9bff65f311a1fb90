"""Reads text in one strftime format, more strictly than Polars does."""

import re
from datetime import datetime

import polars as pl

from dqkit.errors import DqkitError

_SHORTHANDS = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M", "%D": "%m/%d/%y"}
_CODE = re.compile(r"%[-:.]?[369]?.?")
_ONE_OR_TWO, _TWO = "[0-9]{1,2}", "[0-9]{2}"
_SHAPES = {
    **dict.fromkeys(["%d", "%-d", "%e", "%m", "%-m", "%H", "%-H", "%I", "%-I"], _ONE_OR_TWO),
    **dict.fromkeys(["%y", "%M", "%S"], _TWO),
    **dict.fromkeys(["%b", "%B", "%a", "%A"], "[A-Za-z]{3,9}"),
    **dict.fromkeys(["%z", "%:z"], "(?:Z|[+-][0-9]{2}(?::?[0-9]{2})?)"),
    **dict.fromkeys(["%.f", "%.3f", "%.6f"], r"(?:\.[0-9]{1,6}0*)?"),
    "%Y": "[0-9]{4}",
    "%j": "[0-9]{1,3}",
    "%p": "[AaPp][Mm]",
    "%%": "%",
}
_FOR_POLARS = {"%b": "%B", "%a": "%A", "%z": "%#z", "%:z": "%#z", "%.3f": "%.f", "%.6f": "%.f"}


def _spelt_out(spelling: str) -> str:
    # Python writes fractions of a second as `.%f`.
    spelling = spelling.replace(".%f", "%.f")
    return _CODE.sub(lambda code: _SHORTHANDS.get(code[0], code[0]), spelling)


def has_time(spelling: str) -> bool:
    return bool(re.search("%-?[HI]", _spelt_out(spelling)))


def swaps_day_and_month(first: str, second: str) -> bool:
    """Whether one format has the day where the other has the month."""
    one, other = (re.findall("%-?([dmYy])", _spelt_out(each)) for each in (first, second))
    swapped = {"d": "m", "m": "d", "y": "Y"}
    return "m" in one and [swapped.get(c, c) for c in one] == [c.replace("y", "Y") for c in other]


def check_output(spelling: str) -> None:
    try:
        written = pl.Series([datetime(2000, 1, 1)]).dt.to_string(spelling)[0]
    except pl.exceptions.PolarsError:
        written = spelling
    if written == spelling:
        raise DqkitError(f'"{spelling}" is not a date format. Write one such as %Y-%m-%d.')
    _check_minutes(spelling)


def _check_minutes(spelling: str) -> None:
    if ("%M" in _spelt_out(spelling) and not has_time(spelling)) or re.search("%[HI]:%m", spelling):
        raise DqkitError(f'"{spelling}" mixes up %m, the month, and %M, the minute.')


class DateReader:
    def __init__(
        self, spelling: str, year: int | None, earliest_year: int | None, language: str | None
    ) -> None:
        self.spelling = spelling
        spelt = _spelt_out(spelling)
        codes = set(_CODE.findall(spelt))
        if unknown := codes - _SHAPES.keys():
            raise DqkitError(f'"{spelling}" has the unknown code {min(unknown)}.')
        _check_minutes(spelling)
        if not codes & {"%m", "%-m", "%b", "%B", "%j"}:
            raise DqkitError(f'"{spelling}" has no month. Write a format such as %d/%m/%Y.')
        if "%y" in codes and earliest_year is None:
            raise DqkitError(
                f'"{spelling}" has two-digit years. Say which century they are in with '
                '"earliest_year": with 1930, they run from 1930 to 2029.'
            )
        self.earliest_year = earliest_year if "%y" in codes else None
        self.shape = f"^{_shape(spelt)}$"
        self.format = _CODE.sub(lambda code: _FOR_POLARS.get(code[0], code[0]), spelt)
        self.added = ""
        if not codes & {"%Y", "%y"}:
            if year is None:
                raise DqkitError(f'"{spelling}" has no year. Give one with "year".')
            self._add("%Y", year)
        if not codes & {"%d", "%-d", "%e", "%j"}:
            self._add("%d", 1)
        if not has_time(spelt):
            self._add("%H", 0)
        if "%M" not in codes:
            self._add("%M", 0)
        if bool(codes & {"%I", "%-I"}) != ("%p" in codes):
            raise DqkitError(f'in "{spelling}", %I and %p go together.')
        self.months = _month_names(language) if codes & {"%b", "%B"} else {}

    def _add(self, code: str, value: int) -> None:
        self.format += f"|{code}"
        self.added += f"|{value}"

    def read(self, values: pl.Series) -> pl.Series:
        """Each value as a moment, or null."""
        values = values.str.strip_chars()
        if self.months:
            values = values.str.replace_many(
                self.months, ascii_case_insensitive=True, leftmost=True
            )
        values = values.set(~values.str.contains(self.shape).fill_null(False), None)
        moments = (values + self.added).str.to_datetime(
            self.format, time_unit="us", strict=False, cache=False
        )
        if "%#z" in self.format:
            moments = moments.dt.replace_time_zone(None)
        if self.earliest_year is None:
            return moments
        years = moments.dt.year()
        wanted = self.earliest_year + (years - self.earliest_year) % 100
        moved = moments.dt.offset_by((wanted - years).cast(pl.String) + "y")
        # 29 February 2000 has no twin in 1900.
        return moved.set((moved.dt.day() != moments.dt.day()).fill_null(False), None)


def _shape(spelling: str) -> str:
    """A regex for the widths that Polars does not check."""
    pieces = re.split(f"({_CODE.pattern})", spelling)
    for place in range(1, len(pieces), 2):
        code, before = pieces[place], pieces[place - 1]
        touches = (not before and place > 1) or (not pieces[place + 1] and place + 2 < len(pieces))
        fixed = (touches and code in ("%d", "%m", "%H")) or (code == "%m" and before == ".")
        pieces[place] = _TWO if fixed else _SHAPES[code]
    pieces[::2] = [pl.escape_regex(text).replace(" ", " +") for text in pieces[::2]]
    return "".join(pieces)


def _month_names(language: str | None) -> dict[str, str]:
    """A language's month names, the longest first, each with its English name."""
    if language is None:
        return {"September": "Sep", "Sept": "Sep"}
    from anyascii import anyascii
    from babel import UnknownLocaleError
    from babel.dates import get_month_names

    english, names = get_month_names("abbreviated", locale="en"), {}
    try:
        for width in ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                for month, name in get_month_names(width, context, language).items():
                    for form in (name, name.upper(), name.rstrip("."), anyascii(name)):
                        names[form] = english[month]
    except (UnknownLocaleError, ValueError):
        raise DqkitError(f'"{language}" is not a language code such as fr or de.') from None
    if language.startswith("de"):
        # As Excel and Windows abbreviate März.
        names |= {"Mrz": "Mar", "Mär": "Mar", "Jun": "Jun", "Jul": "Jul", "Sep": "Sep"}
    return dict(sorted(names.items(), key=lambda pair: -len(pair[0])))
