"""Steps for company names and US street lines."""

import polars as pl

from dqkit.errors import DqkitError
from dqkit.frames import as_text
from dqkit.rules.cells import TextStep, each_text
from dqkit.rules.fields import Text
from dqkit.rules.scope import Scope
from dqkit.rules.step import listed


def _pairs(scope: Scope, file: str) -> list[pl.Series]:
    table = scope.table(file)
    if table.width < 2:
        raise DqkitError(f'"{file}" needs two columns: the old text and the new.')
    old, new = (as_text(column).str.strip_chars() for column in table.get_columns()[:2])
    return pl.DataFrame({"old": old, "new": new}).drop_nulls().get_columns()


def _words(scope: Scope, file: str) -> dict[str, str]:
    old, new = (side.str.to_uppercase().str.strip_chars(".") for side in _pairs(scope, file))
    return dict(zip(new, new, strict=True)) | dict(zip(old, new, strict=True))


class Street(TextStep):
    """Writes a US street line as the Postal Service does, with each word read by its position.

    `7 ST CHARLES STREET SUITE 2` becomes `7 SAINT CHARLES ST STE 2`, while the words of a
    street's own name stay: `1 NORTH AVENUE` becomes `1 NORTH AVE`. The line must be in capitals
    and without dots and commas. `suffixes`, `directions` and `units` are dictionary files.
    """

    keyword = "street"
    costly = False
    suffixes: Text
    directions: Text
    units: Text
    _dictionaries: tuple[dict[str, str], ...]

    def prepare(self, scope: Scope) -> None:
        files = (self.suffixes, self.directions, self.units)
        self._dictionaries = tuple(_words(scope, file) for file in files)

    def describe(self) -> str:
        return f"Abbreviate suffixes, directions and units in {listed(self.columns)}."

    def edit(self, values: pl.Series) -> pl.Series:
        dictionaries = self._dictionaries
        return each_text(values, lambda line: _street_line(line.split(), *dictionaries))


def _street_line(
    words: list[str], suffixes: dict[str, str], directions: dict[str, str], units: dict[str, str]
) -> str:
    start = next((at + 1 for at, word in enumerate(words[:-1]) if word[0].isdigit()), 0)
    if start > 1 and (words[start - 2] in suffixes or words[start - 2] == "BOX"):
        start = 0
    end = next((at for at in range(start + 1, len(words)) if _opens_unit(words, at, units)), None)
    name, unit = words[start:end], words[end:] if end else []
    head = [units.get(word, word) for word in words[:start]]
    tail: list[str] = []
    if len(name) > 1 and name[-1] in directions and name[-2] != "AVENUE" * (len(name) == 2):
        tail.insert(0, directions[name.pop()])
    if len(name) > 1 and name[-1] in suffixes:
        tail.insert(0, suffixes[name.pop()])
    if len(name) > 1 and name[0] in directions:
        head.append(directions[name.pop(0)])
    if len(name) > 1 and name[0] == "ST":
        name[0] = "SAINT"
    return " ".join(head + name + tail + [units.get(word, word) for word in unit])


def _opens_unit(words: list[str], at: int, units: dict[str, str]) -> bool:
    """As in SUITE 200, #4, 3RD FLOOR, PO BOX 7 and a last word REAR, but not OFFICE PARK RD."""
    word, following = words[at], "".join(words[at + 1 : at + 2])
    if word[0] == "#" or (word, following) == ("PO", "BOX"):
        return True
    if word in units:
        return len(following) < 2 or not following.isalpha()
    return word[0].isdigit() and units.get(following) == "FL"


class Alias(TextStep):
    """Replaces a company's other name, from the first column of `file`, by the second column.

    A name must match as a whole, apart from case, punctuation and the legal form, which it
    keeps. With `abbreviations`, a dictionary file, `Big Blue Svcs` matches `Big Blue Services`.
    """

    keyword = "alias"
    file: Text
    abbreviations: Text | None = None
    _expansions: dict[str, str]
    _aliases: pl.DataFrame

    def prepare(self, scope: Scope) -> None:
        self._expansions = _words(scope, self.abbreviations) if self.abbreviations else {}
        old, new = _pairs(scope, self.file)
        aliases = self._parts(old).select("key", old, new, has_form=self._parts(new)["forms"] != "")
        self._aliases = aliases.filter(pl.col("key") != "").unique(["key", "new"]).sort("old")
        if (twice := self._aliases.filter(pl.col("key").is_duplicated())).height:
            raise DqkitError(f'"{twice["old"][0]}" is an alias of two names. Keep one.')

    def describe(self) -> str:
        return f"Replace aliases in {listed(self.columns)} by {self.file}."

    def _parts(self, names: pl.Series) -> pl.DataFrame:
        from dqkit.match.companies import name_parts

        words = pl.col("core").str.split(" ").list.eval(pl.element().replace(self._expansions))
        return name_parts(names).select("forms", key=words.list.join(""))

    def edit(self, values: pl.Series) -> pl.Series:
        found = self._parts(values).join(self._aliases, "key", "left", maintain_order="left")
        name = pl.when("has_form").then("new").otherwise(pl.col("new") + pl.col("forms"))
        return found.select(name).to_series().fill_null(values)
