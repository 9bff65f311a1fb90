"""Work out the separator from the first lines."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from dqkit.io.delimited.records import Dialect, QuoteError, read_records
from dqkit.io.headers import header_evidence
from dqkit.io.options import ReadOptions

_SEPARATORS = "\t;,|"
_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_RECORDS = 100


def separator_hint(line: str) -> str | None:
    """The separator that a first line such as `sep=;` gives to Excel."""
    return match[1] if (match := _HINT.fullmatch(line)) else None


def find_dialect(lines: Sequence[str], options: ReadOptions, usual: str) -> Dialect:
    """`usual` is the separator that the file's name suggests."""
    quote = None if options.quote == "none" else options.quote or '"'
    plain = Dialect(options.separator or usual, quote, multiline=options.multiline)
    lines = list(islice(filter(str.strip, lines), _RECORDS * 20))
    text = "".join(lines[:_RECORDS])
    choices = options.separator or [each for each in _SEPARATORS if each in text and each != quote]
    dialects = [_with_spacing(replace(plain, separator=each), lines) for each in choices]
    if options.separator:
        return dialects[0]
    scores = {dialect: _score(dialect, lines, usual) for dialect in dialects}
    best = max(scores, key=scores.__getitem__, default=plain)
    return best if scores.get(best, (0,))[0] > 0 else plain


def _with_spacing(dialect: Dialect, lines: Sequence[str]) -> Dialect:
    """A file typed as `a, b, c` has a space after every separator, in its header too."""
    separator = dialect.separator
    if separator in " \t" or not any(separator + " " in line for line in lines[:_RECORDS]):
        return dialect
    text = "".join(lines[:_RECORDS])
    bare = re.sub(r'"[^"]*"', "q", text)
    spaced = separator + " " in bare and not re.search(rf"{re.escape(separator)}[^ \r\n]", bare)
    return replace(dialect, spaced=spaced)


def _score(dialect: Dialect, lines: Sequence[str], usual: str) -> tuple[float, ...]:
    """Best is the separator that cuts the header and most records into the same cells."""
    rows: list[list[str]] = []
    try:
        for row, _ in islice(read_records(lines, dialect), _RECORDS):
            if any(row):
                rows.append(row)
    except QuoteError:
        pass  # The pass over the whole file names it, if this separator wins.
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return (0,)
    width = max(widths, key=lambda each: (widths[each], each))
    top = next(at for at, row in enumerate(rows) if len(row) > 1)
    share = widths[width] / len(rows)
    evidence = header_evidence(rows[top], rows[top + 1 :])
    uneven = widths[width] < len(rows) - top or top > len(rows) / 2
    if top and dialect.separator != usual and evidence <= 0 and (evidence < 0 or uneven):
        return (0,)  # One column, some of whose values hold this character.
    leftovers = sum(cell.count('"') for row in rows for cell in row)
    whole_header = len(rows[top]) == width
    return (
        (top == 0) + whole_header + share + (leftovers == 0) / 4 + (evidence > 0) / 8,
        not dialect.spaced,
        dialect.separator == usual == "\t",
        _is_not_decimal(dialect, rows),
        width,
    )


def _is_not_decimal(dialect: Dialect, rows: list[list[str]]) -> bool:
    """In `1,5;2,5` the commas are within numbers, and in `a,x;y` the header decides."""
    return dialect.separator in "\t;" or not any(
        mark in cell for cell in rows[-1] for mark in "\t;"
    )
