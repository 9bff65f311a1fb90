"""OpenRefine's sort order, with Java's English collation for text."""

import math
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal

from dqkit.openrefine.errors import UntranslatableError
from dqkit.openrefine.grel.dates import milliseconds
from dqkit.openrefine.grel.values import (
    ERROR,
    Error,
    Value,
    is_blank,
    is_true,
    read_double,
    to_text,
    units,
)
from dqkit.openrefine.table import Table
from dqkit.rules.fields import Column
from dqkit.rules.step import Model

_LETTERS = (
    "_,;:!¡?¿/.`^~·'\"«»()[]{}§¶©®@¤฿¢₡₢$₫€₣₤₥₦₧£₪₩¥*\\&#%+±÷×<=>¬|¦°"
    "0123456789abcdðefghijklmnopqrstuvwxyz"
)
# Spaces, accents and dashes only break ties.
_TIE_BREAKERS = (
    " \r\t\n\f\v\u0301\u0300\u0306\u0302\u030c\u030a\u030d\u0308\u030b\u0303\u0307\u0304\u0337"
    "\u0327\u0328\u0323\u0332\u0305\u0309"
    + "".join(map(chr, [*range(0x30E, 0x340), 0x342, 0x345, 0x360, 0x361, *range(0x483, 0x487)]))
    + "-\xad\u2010\u2012\u2013\u2014\u2015\u2212"
)
_SPELT_OUT = str.maketrans(
    dict(zip("ABCDÐEFGHIJKLMNOPQRSTUVWXYZ", "abcdðefghijklmnopqrstuvwxyz", strict=True))
    | dict(zip("æÆœŒþÞß", ["ae", "ae", "oe", "oe", "th", "th", "ss"], strict=True))
    | dict.fromkeys(map(chr, [*range(9), *range(14, 32), *range(127, 160), *range(0x200B, 0x2010)]))
)


@lru_cache(maxsize=2**16)
def collation_key(text: str) -> tuple[str, str]:
    letters, ties = [], []
    for character in units(unicodedata.normalize("NFKD", text).translate(_SPELT_OUT)):
        tie = _TIE_BREAKERS.find(character) + 1
        if not tie:
            rank = _LETTERS.find(character)
            letters.append(chr(rank if rank >= 0 else len(_LETTERS) + ord(character)))
        ties.append(chr(tie))
    return "".join(letters), "".join(ties).rstrip("\0")


class Criterion(Model):
    """Blanks and errors have places before (below 0) or after (above 0) the other values."""

    column: Column
    of: Literal["string", "number", "date", "boolean"] = "string"
    descending: bool = False
    blanks: int = 2
    errors: int = 1

    def key(self, value: Value) -> Any:
        if self.of == "string":
            if isinstance(value, Error):
                raise UntranslatableError("OpenRefine cannot sort stored errors as text")
            return None if value is None else collation_key(to_text(value))
        if is_blank(value):
            return None
        if self.of == "boolean":
            return is_true(value) if isinstance(value, bool | str) else ERROR
        if isinstance(value, datetime):
            return milliseconds(value)
        if self.of == "date":
            return ERROR
        number = read_double(value) if isinstance(value, str) else float(value)
        if isinstance(value, float) and math.isnan(value):
            raise UntranslatableError("NaN has no place in OpenRefine's order")
        return ERROR if number is None or math.isnan(number) else number

    def sort(self, table: Table, groups: Sequence[range]) -> list[range]:
        """A record sorts by whichever of its values would come first."""
        if not self.blanks or not self.errors:
            raise UntranslatableError("blanks and errors need a place before or after the values")
        keys = [self.key(value) for value in table[self.column]]
        valid, placed = [], []
        for group in groups:
            own = [keys[row] for row in group]
            if present := [key for key in own if key is not None and key is not ERROR]:
                valid.append(((max if self.descending else min)(present), group))
            else:
                placed.append((self.errors if ERROR in own else self.blanks, group))
        valid.sort(key=lambda pair: pair[0], reverse=self.descending)
        placed += [(0, group) for _, group in valid]
        return [group for _, group in sorted(placed, key=lambda pair: pair[0])]
