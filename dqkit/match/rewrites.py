"""Propose regex repairs from one or two values and their right forms.

The right form is spelt from stretches of the old value and from literal text. The stretches
become groups, and the rest of the old value becomes a pattern, written at several levels of
generality. The level that repairs most rows wins, and the strictest among equals.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, get_args

import polars as pl

from dqkit.errors import DqkitError

MAX_LENGTH = 200
_TOKEN = re.compile(r"[0-9]+|[^\W\d_]+|[\W_]+|.", re.DOTALL)
_GAP = r"[^\p{L}\p{N}]"
Case = Literal["upper", "lower"]


@dataclass(frozen=True)
class Rewrite:
    regex: str
    replacement: str
    case: Case | None = None
    """Applied after the replacement, to the values that the regex matches."""

    def apply(self, values: pl.Series) -> pl.Series:
        new = values.str.replace(self.regex, self.replacement)
        if self.case is None:
            return new
        new = new.str.to_uppercase() if self.case == "upper" else new.str.to_lowercase()
        return new.zip_with(values.str.contains(self.regex), values)


def apply_all(rewrites: Sequence[Rewrite], values: pl.Series) -> pl.Series:
    for rewrite in rewrites:
        values = rewrite.apply(values)
    return values


def propose(
    examples: Sequence[tuple[str, str]], values: pl.Series, counts: pl.Series
) -> list[Rewrite]:
    """Few rewrites that get every example right, and as many as can be of the distinct `values`."""
    if any(max(map(len, example)) > MAX_LENGTH for example in examples):
        raise DqkitError(f"an example is limited to {MAX_LENGTH} characters. Pick a shorter one.")
    left = [(old, new) for old, new in dict(examples).items() if old != new]
    every = list(left)
    chosen: list[Rewrite] = []
    while left:
        scored = [
            (len(solved), _rows(rewrite, values, counts), -place, rewrite, solved)
            for place, rewrite in enumerate(dict.fromkeys(_candidates(*left[0], len(left) > 1)))
            if left[0] in (solved := _solved([*chosen, rewrite], every))
            and all(example in solved for example in every if example not in left)
        ]
        if not scored:
            raise DqkitError("these examples contradict each other. Change or remove one.")
        *_, best, solved = max(scored, key=lambda score: score[:3])
        chosen.append(best)
        left = [example for example in left if example not in solved]
    return chosen


def _solved(rewrites: list[Rewrite], examples: list[tuple[str, str]]) -> list[tuple[str, str]]:
    results = apply_all(rewrites, pl.Series([old for old, _ in examples]))
    return [pair for pair, result in zip(examples, results, strict=True) if pair[1] == result]


def _rows(rewrite: Rewrite, values: pl.Series, counts: pl.Series) -> int:
    return int(counts.filter(values.str.contains(rewrite.regex)).sum())


def _candidates(old: str, new: str, several: bool) -> Iterator[Rewrite]:
    """Strict ones first. Only a second example can justify dropping words that were not shown."""
    cases: list[Case | None] = [None]
    if len(old.upper()) == len(old) == len(old.lower()) and new.upper() != new.lower():
        cases += [case for case in get_args(Case) if new == getattr(new, case)()]
    spelt = {case: _spell(getattr(old, case)() if case else old, new) for case in cases}
    fewest = min(_typed(parts) for parts in spelt.values())
    for case, parts in spelt.items():
        if _typed(parts) == fewest:
            for levels in product(range(3), range(2), range(2 + several)):
                yield Rewrite(*_write(old, parts, *levels), case)
    yield Rewrite(f"^{pl.escape_regex(old)}$", new.replace("$", "$$"))


def _typed(parts: list[str | range]) -> int:
    return sum(part.isalnum() for part in parts if isinstance(part, str))


def _spell(old: str, new: str) -> list[str | range]:
    """`new` as literal characters and as stretches of `old`, each of them used at most once."""
    owner: list[int | None] = [None] * len(new)
    used = [False] * len(old)
    tokens = [range(*found.span()) for found in _TOKEN.finditer(old) if found[0].isalnum()]
    edges = {edge for token in tokens for edge in (token.start, token.stop)}

    def take(start: int, at: int, size: int) -> bool:
        free = not any(used[start : start + size]) and owner[at : at + size] == [None] * size
        if free and old[start : start + size] == new[at : at + size]:
            owner[at : at + size] = range(start, start + size)
            used[start : start + size] = [True] * size
            return True
        return False

    wanted = [found for found in _TOKEN.finditer(new) if found[0].isalnum()]
    # Whole words first, then words that were joined or padded, and last words that were cut.
    for word, token in product(wanted, tokens):
        if len(word[0]) == len(token):
            take(token.start, word.start(), len(token))
    for token in sorted(tokens, key=len, reverse=True):
        text = old[token.start : token.stop]
        for word in wanted:
            padded = word[0] == text.zfill(len(word[0]))
            for at in [word.end() - len(text)] if padded else range(*word.span()):
                take(token.start, at, len(token))
    for word in sorted(wanted, key=lambda word: len(word[0]), reverse=True):
        size = len(word[0])
        for start in sorted(range(len(old)), key=lambda s: not edges & {s, s + size}):
            if take(start, word.start(), size):
                edges |= {start, start + size}
    parts: list[str | range] = []
    for at, source in enumerate(owner):
        last = parts[-1] if parts else None
        if source is None:
            parts.append(new[at])
        elif isinstance(last, range) and last.stop == source and source not in edges:
            parts[-1] = range(last.start, source + 1)
        else:
            parts.append(range(source, source + 1))
    return parts


def _write(
    old: str, parts: list[str | range], gaps: int, widths: int, words: int
) -> tuple[str, str]:
    """The regex and replacement, with each kind of text matched strictly (0) or more loosely."""
    groups = sorted((part for part in parts if isinstance(part, range)), key=lambda g: g.start)
    # A number that is cut, joined or padded is right only at the width that was shown.
    alone = [
        part
        for before, part, after in zip(["", *parts], parts, [*parts[1:], ""], strict=False)
        if isinstance(part, range) and _stands_alone(old, before, part, after)
    ]
    regex, at = "^", 0
    for group in groups:
        regex += _dropped(old, at, group.start, gaps, words)
        width = "+" if widths and group in alone else f"{{{len(group)}}}" * (len(group) > 1)
        regex += f"({_kind(old[group.start])}{width})"
        at = group.stop
    replacement = "".join(
        part.replace("$", "$$") if isinstance(part, str) else f"${{{groups.index(part) + 1}}}"
        for part in parts
    )
    return regex + _dropped(old, at, len(old), gaps, words) + "$", replacement


def _stands_alone(old: str, before: str | range, part: range, after: str | range) -> bool:
    def text(side: str | range) -> str:
        return side if isinstance(side, str) else old[side.start]

    beside = [text(before), text(after), old[: part.start][-1:], old[part.stop :][:1]]
    return all(not c.isalnum() or _kind(c) != _kind(old[part.start]) for c in beside)


def _kind(character: str) -> str:
    return "[0-9]" if character.isascii() and character.isdigit() else r"\p{L}"


def _dropped(old: str, start: int, stop: int, gaps: int, words: int) -> str:
    """A pattern for text that the right form does not keep."""
    text = old[start:stop]
    if words == 2 and re.search(r"[^\W\d_]", text) and not re.search(r"\d", text):
        if start == 0 and not text[-1].isalpha():
            return rf"(?:\p{{L}}+{_GAP}+)+"
        if stop == len(old) and not old[start - 1 : start].isalpha():
            return r"[\p{L}\s.]+"
    pieces = []
    for found in _TOKEN.finditer(text):
        token, exact = found[0], pl.escape_regex(found[0])
        beside = old[: start + found.start()][-1:] + old[start + found.end() :][:1]
        if token.isalpha():
            pieces.append([exact, f"(?i:{exact})", r"\p{L}+"][words])
        elif token.isalnum():
            pieces.append("[0-9]+" if words == 2 else exact)
        elif beside.isdigit():
            # Beside digits alone, another mark could be a sign or a decimal point.
            pieces.append(f"(?:{exact}|[ /-])" if gaps and len(beside) == 2 else exact)
        else:
            pieces.append([exact, _GAP + "+", _GAP + "*"][gaps])
    return "".join(pieces)
