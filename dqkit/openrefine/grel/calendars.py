"""What Java's date readers and writers share: its calendar, and its pattern letters."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from dqkit.openrefine.errors import UntranslatableError

MONTHS = ["January", "February", "March", "April", "May", "June", "July", "August"]
MONTHS += ["September", "October", "November", "December"]
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_REFORM = date(1582, 10, 15).toordinal()


@contextmanager
def within_range() -> Iterator[None]:
    try:
        yield
    except (OverflowError, ValueError):
        raise UntranslatableError("a date falls outside the years 1 to 9999") from None


def lenient(year: int, month: int, day: int, time: timedelta) -> datetime:
    """The moment, with 30 February rolled into March, and Julian before the reform of 1582."""
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    number = date(year, month, 1).toordinal() + day - 1
    if number < _REFORM:
        number = _julian_first(year, month) + day - 1
    return datetime.fromordinal(number).replace(tzinfo=UTC) + time


def _julian_first(year: int, month: int) -> int:
    within = date(4 if year % 4 == 0 else 1, month, 1).timetuple().tm_yday
    return (year - 1) * 365 + (year - 1) // 4 + within - 2


def exported(moment: datetime) -> str:
    """A date cell as OpenRefine writes it to a file."""
    with within_range():
        moment = moment.astimezone(UTC)
    year, month, day = moment.year, moment.month, moment.day
    if (number := moment.toordinal()) < _REFORM:
        months = [(y, m) for y in range(max(1, year - 1), year + 2) for m in range(1, 13)]
        year, month = max(each for each in months if _julian_first(*each) <= number)
        day = number - _julian_first(year, month) + 1
    return f"{year:04}-{month:02}-{day:02}T{moment:%H:%M:%S}Z"


@lru_cache(maxsize=256)
def pattern_fields(template: str) -> list[tuple[str, str]]:
    """A date pattern as pairs of letters and literal text, one of which is empty."""
    fields = []
    for found in re.finditer(r"(?s)(([A-Za-z])\2*)|'((?:[^']|'')*)'|.", template):
        if found[0] in "'[]{}#":
            raise UntranslatableError(f"the date format {template!r} is not read")
        text = found[0] if found[3] is None else found[3].replace("''", "'") or "'"
        fields.append((found[1], "") if found[1] else ("", text))
    return fields
