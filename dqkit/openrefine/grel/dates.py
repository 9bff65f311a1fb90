"""GREL's functions on dates, and `toString` with its date and number formats."""

from datetime import UTC, date, datetime, timedelta
from itertools import takewhile

from dateutil.relativedelta import relativedelta

from dqkit.openrefine.errors import UntranslatableError
from dqkit.openrefine.grel.arrays import display
from dqkit.openrefine.grel.calendars import MONTHS, WEEKDAYS, pattern_fields, within_range
from dqkit.openrefine.grel.date_formats import read_formatted, read_iso
from dqkit.openrefine.grel.date_guessing import guess_date
from dqkit.openrefine.grel.library import function
from dqkit.openrefine.grel.numbers import format_number
from dqkit.openrefine.grel.values import (
    CONTROLS_AND_SPACE,
    ERROR,
    Error,
    Value,
    characters,
    is_number,
    units,
)

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNITS = {
    alias: unit
    for unit, aliases in {
        "years": "year",
        "months": "month",
        "weeks": "week w",
        "days": "day d",
        "hours": "hour h",
        "minutes": "minute min",
        "seconds": "sec s",
        "milliseconds": "ms S",
        "nanos": "nano n",
    }.items()
    for alias in [unit, *aliases.split()]
}


@function("toDate", "any any*")
def _to_date(value: Value, *formats: Value) -> Value:
    if isinstance(value, datetime):
        return value
    text = str(value) if type(value) is int else value
    if not isinstance(text, str) or not text.strip(CONTROLS_AND_SPACE):
        return Error("Unable to parse as date")
    month_first = formats[0] if formats else True
    guessing = isinstance(month_first, bool)
    formats = formats[guessing:]
    if not all(isinstance(each, str) for each in formats):
        return ERROR
    with within_range():
        guessed = guess_date(text, month_first) if guessing else None
        moment = guessed or read_formatted(text, formats) or read_iso(text)
    return moment or Error("Unable to convert to a date")


@function("toString", "any text?")
def _to_string(value: Value, template: str | None = None) -> Value:
    if template is None:
        return display(value)
    if isinstance(value, datetime):
        parts = pattern_fields(template)
        return "".join(text or _date_field(value, letters) for letters, text in parts)
    return format_number(value, template) if is_number(value) else ERROR


def _date_field(moment: datetime, letters: str) -> str:
    letter, count = letters[0], len(letters)
    if letter in "yuY":
        year = _week_end(moment).year if letter == "Y" else moment.year
        return f"{year % 100 if count == 2 else year:0{count}}"
    if letter in "ML" and 3 <= count <= 4:
        return MONTHS[moment.month - 1][: 3 if count == 3 else None]
    if letter == "E" and count <= 4:
        return WEEKDAYS[moment.weekday()][: 3 if count < 4 else None]
    if letters == "a":
        return "AM" if moment.hour < 12 else "PM"
    if letter == "S" and count <= 9:
        return f"{moment.microsecond:06}000"[:count]
    if letter in "XZ" and count <= 3:
        offset = moment.isoformat()[-6:]
        if letter == "X" and offset == "+00:00":
            return "Z"
        short = offset.removesuffix(":00") if letters == "X" else offset
        return short if letters == "XXX" else short.replace(":", "")
    numbers = {
        **dict.fromkeys("ML", moment.month),
        **{"d": moment.day, "D": moment.timetuple().tm_yday, "Q": (moment.month + 2) // 3},
        **{"H": moment.hour, "k": moment.hour or 24, "K": moment.hour % 12},
        **{"h": moment.hour % 12 or 12, "m": moment.minute, "s": moment.second},
        "w": (_week_end(moment).timetuple().tm_yday + 6) // 7,
    }
    if letter not in numbers or count > 2 + (letter == "D"):
        raise UntranslatableError(f"the date field {letters} is not read")
    return f"{numbers[letter]:0{count}}"


def _week_end(moment: date) -> date:
    """Weeks run from Sunday, and belong to the year in which they end."""
    with within_range():
        return moment + timedelta(days=(5 - moment.weekday()) % 7)


@function("datePart", "date text", expects="a date and a string")
def _date_part(moment: datetime, part: str) -> Value:
    if part == "weekday":
        return WEEKDAYS[moment.weekday()].upper()
    if part == "time":
        return milliseconds(moment)
    unit = _UNITS[part]
    if unit == "weeks":
        return (moment.day + 6 + moment.replace(day=1).isoweekday() % 7) // 7
    if unit in ("milliseconds", "nanos"):  # OpenRefine's "milliseconds" are microseconds.
        return moment.microsecond * (1000 if unit == "nanos" else 1)
    return getattr(moment, unit[:-1])


def milliseconds(moment: datetime) -> int:
    return (moment - EPOCH) // timedelta(milliseconds=1)


@function("inc", "date int text", expects="a date, a number and a string")
def _increase(moment: datetime, amount: int, name: str) -> Value:
    unit = _UNITS[name]
    if unit == "nanos":
        raise UntranslatableError("dates are kept to the microsecond")
    with within_range():
        if unit in ("years", "months"):
            return moment + relativedelta(months=amount * (12 if unit == "years" else 1))
        return moment + timedelta(**{unit: amount})


@function("diff", "some some any?")
def _difference(left: Value, right: Value, *unit: Value) -> Value:
    if isinstance(left, str) and isinstance(right, str) and not unit:
        shared = takewhile(bool, map(str.__eq__, units(left), units(right)))
        return characters(units(right)[sum(shared) :])
    if not (
        isinstance(left, datetime) and isinstance(right, datetime) and isinstance(unit[0], str)
    ):
        return ERROR
    name, sign = unit[0].lower(), 1 if left >= right else -1
    if name in ("years", "months"):
        early, late = sorted([left.astimezone(right.tzinfo), right])
        incomplete = (late.day, late.time()) < (early.day, early.time())
        months = 12 * (late.year - early.year) + late.month - early.month - incomplete
        return sign * (months // 12 if name == "years" else months)
    if name == "nanos":
        nanos = (left - right) // timedelta(microseconds=1) * 1000
        return nanos if abs(nanos) < 2**63 else ERROR
    return sign * (abs(left - right) // timedelta(**{name: 1})) if name == _UNITS[name] else ERROR


@function("timeSinceUnixEpochToDate", "number text?")
def _from_epoch(count: float, unit: str = "second") -> Value:
    per_second = {"second": 1, "millisecond": 1000, "microsecond": 1000_000}[unit.lower()]
    if isinstance(count, float):
        return ERROR
    with within_range():
        return EPOCH + timedelta(seconds=abs(count) // per_second * (1 if count > 0 else -1))
