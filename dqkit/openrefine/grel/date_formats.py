"""Dates read by a format, as Java's lenient SimpleDateFormat reads them, or as ISO 8601."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dqkit.openrefine.errors import UntranslatableError
from dqkit.openrefine.grel.calendars import MONTHS, WEEKDAYS, lenient, pattern_fields
from dqkit.openrefine.grel.values import CONTROLS_AND_SPACE, truncate

_NUMBER = re.compile(r"(-?\d{1,18})(E-?\d|\d)?")
_NAMES = {"M": MONTHS, "E": WEEKDAYS, "a": ["AM", "PM"]}
_OFFSETS = {
    "X": r"Z|([+-])(\d\d)()",
    "XX": r"Z|([+-])(\d\d)([0-5]\d)",
    "XXX": r"Z|([+-])(\d\d):([0-5]\d)",
    "Z": r"([+-])(\d\d)([0-5]\d)|(?:GMT|UTC)(?![+-])",
}
_LOCAL = r"\d{4}-\d\d-\d\d[Tt]\d\d:\d\d(:\d\d(\.\d{0,6}0{0,3})?)?"
_XML = re.compile(
    r"(?:(\d{4})(?:-(\d\d)(?:-(\d\d))?)?|(\d\d:\d\d:\d\d(?:\.\d+)?))(?:Z|[+-](?:0\d|1[0-4]):[0-5]\d)?",
    re.ASCII,
)
_RARE_XML = re.compile(
    rf"-?\d{{5,}}(-\d\d){{0,2}}|-\d{{4}}(-\d\d){{0,2}}|---?\d\d(-\d\d)?|{_LOCAL}\d*(Z|[+-].*)?"
)


def read_formatted(text: str, formats: Sequence[str]) -> datetime | None:
    """By the first format that fits the start of the text."""
    formats = [each.strip(CONTROLS_AND_SPACE) for each in formats]
    if formats and re.fullmatch(r"([a-z])(?!\1)[a-z]{1,2}(-\w+)*", formats[0]):
        if formats[0] not in ("en", "en-US"):
            raise UntranslatableError(f"dates in the language {formats[0]!r} are not read")
        formats = formats[1:]
    for template in formats:
        if fields := _read_fields(text, template):
            return _moment(fields)
    return None


def _read_fields(text: str, template: str) -> dict[str, int] | None:
    parts, fields, at = pattern_fields(template), dict[str, int](), 0
    for (letters, literal), (following, _) in zip(parts, [*parts[1:], ("", "")], strict=False):
        if literal:
            if not text.startswith(literal, at):
                return None
            at += len(literal)
            continue
        # Where two numbers touch, the first takes as many characters as it has letters.
        end = at + len(letters) if _is_numeric(letters) and _is_numeric(following) else len(text)
        at = len(text) - len(text[at:].lstrip(" \t"))
        if end > len(text) or not (read := _read_field(text[at:end], letters)):
            return None
        fields[letters[0]], size = read
        if letters in ("y", "yy") and re.fullmatch(r"\d\d", text[at : at + size]):
            fields["short year"] = True
        at += size
    return fields


def _is_numeric(letters: str) -> bool:
    return letters in ("M", "MM") or (bool(letters) and letters[0] in "ydHhkKmsS")


def _read_field(text: str, letters: str) -> tuple[int, int] | None:
    """A field's number, and how many characters it took."""
    if _is_numeric(letters):
        if (found := _NUMBER.match(text)) and found[2]:
            raise UntranslatableError(f"Java reads {text!r} as a number of enormous size")
        return (truncate(int(found[1])), found.end()) if found else None
    if names := _NAMES.get(letters[0]):
        for number, name in enumerate(names, letters[0] == "M"):
            for spelling in name.lower(), name[:3].lower():
                if text.lower().startswith(spelling):
                    return number, len(spelling)
        return None
    if offset := _OFFSETS.get("Z" if letters[0] in "Zz" else letters):
        if found := re.match(offset, text):
            minutes = int(found[2] or 0) * 60 + int(found[3] or 0)
            return -minutes if found[1] == "-" else minutes, found.end()
        if letters[0] == "X" or not text[:1].isalpha():
            return None
        raise UntranslatableError(f"the name of a time zone, as in {text!r}, is not read")
    raise UntranslatableError(f"the date field {letters} is not read")


def _moment(fields: dict[str, int]) -> datetime:
    if "E" in fields and "d" not in fields:
        raise UntranslatableError("a weekday without a day of the month is not read")
    hour = fields.get("H", 0 if fields.get("k") == 24 else fields.get("k"))
    if hour is None:
        hour = (
            0 if fields.get("h") == 12 else fields.get("h", fields.get("K", 0))
        ) + 12 * fields.get("a", 0)
    offset = sum(fields.get(letter, 0) for letter in "XZz")
    minutes, seconds = fields.get("m", 0) - offset, fields.get("s", 0)
    time = timedelta(hours=hour, minutes=minutes, seconds=seconds, milliseconds=fields.get("S", 0))
    year, month, day = fields.get("y", 1970), fields.get("M", 1), fields.get("d", 1)
    if "short year" in fields:  # Java looks back 80 years from today.
        now = datetime.now(UTC)
        earliest = lenient(now.year - 80, now.month, now.day, timedelta())
        year = earliest.year + (year - earliest.year) % 100
        year += 100 * (lenient(year, month, day, time) < earliest and year == earliest.year)
    return lenient(year, month, day, time)


def read_iso(text: str) -> datetime | None:
    """A full timestamp with its offset, or else one of XML's shorter forms without it."""
    with suppress(ValueError):
        if re.fullmatch(rf"{_LOCAL}([Zz]|[+-](0\d|1[0-7]):[0-5]\d)?", text, re.ASCII):
            moment = datetime.fromisoformat(text.upper())
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        if found := _XML.fullmatch(text.strip(CONTROLS_AND_SPACE)):
            year, month, day, time = found.groups()
            iso = f"{year or 1970}-{month or '01'}-{day or '01'}T{(time or '00:00')[:12]}Z"
            return datetime.fromisoformat(iso)
    if _RARE_XML.fullmatch(text.strip(CONTROLS_AND_SPACE)):
        raise UntranslatableError(f"how OpenRefine reads {text!r} as a date is not reproduced")
    return None
