"""Texts, patterns and replacements as GREL writes them."""

import re
from collections.abc import Iterable, Mapping

from dqkit.openrefine.errors import UntranslatableError

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})
_PIECE = re.compile(r"(?s)\\.|\(\?P<|\[:\^?[a-z]+:\]|--|~~|.")


def text(value: str) -> str:
    return f'"{value.translate(_ESCAPES)}"'


def texts(values: Iterable[str]) -> str:
    return f"[{', '.join(map(text, values))}]"


def cell(name: str) -> str:
    return f"cells[{text(name)}].value"


def regex(source: str) -> str:
    """A regex of Polars for Java, where classes are ASCII and `$` allows a last line end."""
    if re.search(r"\(\?[a-z]*[xUR]|\\[<>]|\\b\{", source):
        raise UntranslatableError(f"Java has no counterpart of the regex {source}")
    multiline, depth, pieces = bool(re.search(r"\(\?[a-z]*m", source)), 0, []
    for piece in _PIECE.findall(source):
        if depth and (piece in ("--", "~~") or piece.startswith("[:")):
            raise UntranslatableError(f"Java has no counterpart of {piece} in a regex")
        depth = max(0, depth + (piece == "[") - (piece == "]"))
        spelt = {"/": "\\/", "(?P<": "(?<", "$": "$" if depth or multiline else "\\z"}
        pieces.append(spelt.get(piece, piece))
    java = re.sub(r"\\([pP])\{(?![LMNPSZC][a-z]?\})", r"\\\1{Is", "".join(pieces))
    return f"/(?Ud){re.sub(r'[(][?]<([A-Za-z_][0-9A-Za-z_]*)>', _group, java)}/"


def _group(found: re.Match[str]) -> str:
    return f"(?<{_group_name(found[1])}>"


def _group_name(name: str) -> str:
    return name.replace("_", "U")  # Java allows no underscore there.


def replacement(bound: str) -> str:
    """A replacement whose groups are spelt `${1}`, for Java."""

    def spell(found: re.Match[str]) -> str:
        if found[1] is None:
            return "\\" + found[0][0]
        if found[1].isdigit():
            return f"${found[1]}" + (found[2] and "\\" + found[2])
        return f"${{{_group_name(found[1])}}}{found[2]}"

    return text(re.sub(r"\$\{(\w+)\}([0-9]?)|\$\$|\\", spell, bound))


def fits(subject: str, source: str) -> str:
    """Whether the whole of a text matches a regex of Polars."""
    return f"isNotNull({subject}.match({regex(source)}))"


def looked_up(key: str, pairs: Mapping[str, str], otherwise: str) -> str:
    """GREL has no dictionaries, so this searches a text that holds the pairs."""
    table = text("".join(f"␞{old}␟{new}" for old, new in pairs.items()))
    found = f'{table}.partition("␞" + {key} + "␟")'
    return f'with({found}, f, if(f[1] == "", {otherwise}, f[2].partition("␞")[0]))'
