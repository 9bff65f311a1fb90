"""A GREL pattern, which matches, replaces and splits as Java's does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import regex

from dqkit.errors import LimitError
from dqkit.openrefine.errors import UntranslatableError
from dqkit.openrefine.grel.java_regex import Rewriter
from dqkit.openrefine.grel.values import check_size

MATCH_SECONDS = 10
_HALVED = "a pattern can match inside a character such as an emoji"


@dataclass(frozen=True)
class Pattern:
    compiled: "regex.Pattern[str]"
    may_halve: bool
    """Whether Java could start a match inside a character that it stores in two units."""

    def whole(self, text: str) -> "regex.Match[str] | None":
        return self._run("fullmatch", text, 0)

    def search(self, text: str, start: int = 0) -> "regex.Match[str] | None":
        return self._run("search", text, start)

    def matches(self, text: str) -> Iterator["regex.Match[str]"]:
        """As Java finds them: after an empty match it moves on, where Python would try again."""
        start = 0
        while start <= len(text) and (found := self.search(text, start)):
            yield found
            start = found.end() + (not found[0])
            if not found[0] and text[found.end() : start] > "\uffff":
                raise UntranslatableError(_HALVED)

    def replace(self, text: str, replacement: str) -> str:
        pieces, start, size = [], 0, 0
        for found in self.matches(text):
            parts = replacement_parts(replacement, self.compiled.groups)
            new = "".join(p if isinstance(p, str) else found[p[0]] or "" for p in parts)
            pieces += [text[start : found.start()], new]
            start, size = found.end(), size + len(new)
            check_size(size)
        return "".join(pieces) + text[start:]

    def split(self, text: str, limit: int = 0) -> list[str]:
        """With no limit, empty pieces at the end are dropped."""
        pieces: list[str] = []
        start = 0
        for found in self.matches(text):
            if len(pieces) == limit - 1:
                break
            if found.end():
                pieces.append(text[start : found.start()])
                start = found.end()
        pieces.append(text[start:])
        while start and not limit and pieces and not pieces[-1]:
            pieces.pop()
        return pieces

    def _run(self, method: str, text: str, start: int) -> "regex.Match[str] | None":
        if self.may_halve and not text.isascii() and max(text) > "\uffff":
            raise UntranslatableError(_HALVED)
        try:
            return getattr(self.compiled, method)(text, start, timeout=MATCH_SECONDS)
        except TimeoutError:
            raise LimitError(
                f"A GREL pattern took over {MATCH_SECONDS} seconds on one cell. Simplify it."
            ) from None


@lru_cache(maxsize=1024)
def pattern(source: str, flags: str = "") -> Pattern:
    try:
        compiled = regex.compile(Rewriter(source, flags).rewrite(), regex.V1)
        return Pattern(compiled, bool(re.search(r"\\B|^\(\?<?!", source)))
    except (ValueError, regex.error, RecursionError) as error:
        raise UntranslatableError(f"the pattern /{source[:80]}/ cannot be read: {error}") from None


@lru_cache(maxsize=1024)
def replacement_parts(replacement: str, groups: int) -> list[str | tuple[int | str]]:
    """The texts and the group references of a replacement. Bad ones raise, as in Java."""
    parts: list[str | tuple[int | str]] = []
    for found in re.finditer(r"(?s)\\(.)|\$([0-9]+)|\$\{([A-Za-z]\w*)\}|([^\\$]+)|.", replacement):
        escaped, digits, name, plain = found.groups()
        if digits:
            width = 2 if len(digits) > 1 and int(digits[:2]) <= groups else 1
            parts += [(int(digits[:width]),), digits[width:]]
        elif name or escaped or plain:
            parts.append((name,) if name else escaped or plain)
        else:
            raise ValueError("a lone $ or backslash")
    return parts
