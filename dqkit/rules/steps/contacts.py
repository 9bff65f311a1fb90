"""Steps for people's names, US addresses and phone numbers."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

import polars as pl
from pydantic import Field

from dqkit.errors import DqkitError
from dqkit.rules.cells import converted, each_text, present_text
from dqkit.rules.fields import Column, Columns, NewColumn, OnFail, Text
from dqkit.rules.scope import Scope
from dqkit.rules.step import Outcome, RowStep, Test, listed

NamePart = Literal["title", "given", "middle", "family", "suffix", "nickname"]
AddressPart = Literal["recipient", "number", "street", "unit", "box", "city", "state", "zip"]
_Splitter = Callable[[str], Mapping[str, str] | None]

_LONGEST = 300  # characters; a longer text is no name or address
# The starts of usaddress's labels. Any other label is part of the street.
_ADDRESS_LABELS = {
    "AddressNumber": "number",
    "Occupancy": "unit",
    "Subaddress": "unit",
    "USPSBox": "box",
    "PlaceName": "city",
    "StateName": "state",
    "Zip": "zip",
    "Recipient": "recipient",
    "Building": "recipient",
    "Landmark": "recipient",
    "CountryName": "",
    "NotAddress": "",
}


def _split(
    values: pl.Series, splitter: _Splitter, into: Mapping[Any, str]
) -> tuple[dict[str, pl.Series], pl.Series]:
    """The new columns, and which values could not be split. Each value is split once."""
    texts = present_text(values)
    distinct = texts.drop_nulls().unique()
    parsed = [splitter(text) if len(text) <= _LONGEST else None for text in distinct]
    places = texts.replace_strict(
        distinct, pl.int_range(len(distinct), eager=True), default=None, return_dtype=pl.Int64
    )
    columns = {
        name: pl.Series(
            [(parts or {}).get(part) or None for parts in parsed], dtype=pl.String
        ).gather(places)
        for part, name in into.items()
    }
    return columns, pl.Series([not parts for parts in parsed], dtype=pl.Boolean).gather(places)


def _check_names(into: Mapping[Any, str]) -> None:
    if len(set(into.values())) < len(into):
        raise DqkitError('each part under "into" needs a column of its own.')


class SplitName(RowStep):
    """Splits a person's name, written as `Dr. Ana de la Vega` or `Vega, Ana`, into columns.

    `into` names a column for any of `title`, `given`, `middle`, `family`, `suffix` and
    `nickname`. A value without both a given name or title and a family name fails.

    ```yaml
    - split_name: {column: name, into: {given: first_name, family: surname}}
    ```
    """

    keyword = "split_name"
    column: Column
    into: dict[NamePart, NewColumn] = Field(min_length=1)
    on_fail: OnFail = "flag"

    def prepare(self, scope: Scope) -> None:
        _check_names(self.into)

    def describe(self) -> str:
        return f"Split the name in {self.column} into {listed(self.into.values())}."

    def apply(self, batch: pl.DataFrame) -> Outcome:
        columns, failed = _split(batch[self.column], self._parts, self.into)
        reason = f"{self.column} is not a person's full name"
        return Outcome(columns, [Test(self.column, failed, reason, self.on_fail)])

    def _parts(self, text: str) -> dict[str, str] | None:
        from nameparser import parse

        name = parse(text)
        if not name.family or not (name.given or name.title):
            return None
        return {part: getattr(name, part) for part in self.into}


class SplitAddress(RowStep):
    """Splits a US address into columns, with its words as they were typed.

    `into` names a column for any of `recipient`, `number`, `street`, `unit`, `box`, `city`,
    `state` and `zip`. A value with no street or box, or with two, fails.

    ```yaml
    - split_address: {column: address, into: {number: house, street: street, zip: zip}}
    ```
    """

    keyword = "split_address"
    column: Column
    into: dict[AddressPart, NewColumn] = Field(min_length=1)
    on_fail: OnFail = "flag"

    def prepare(self, scope: Scope) -> None:
        _check_names(self.into)

    def describe(self) -> str:
        return f"Split the address in {self.column} into {listed(self.into.values())}."

    def apply(self, batch: pl.DataFrame) -> Outcome:
        columns, failed = _split(batch[self.column], _address_parts, self.into)
        reason = f"{self.column} is not one US address"
        return Outcome(columns, [Test(self.column, failed, reason, self.on_fail)])


def _address_parts(text: str) -> dict[str, str] | None:
    import usaddress

    words: dict[str, list[str]] = {}
    previous = None
    for word, label in usaddress.parse(text):
        part = next(
            (part for start, part in _ADDRESS_LABELS.items() if label.startswith(start)), "street"
        )
        if part != previous and part in words and part not in ("unit", "recipient", ""):
            return None
        words.setdefault(part, []).append(word)
        previous = part
    if "street" not in words and "box" not in words:
        return None
    return {part: " ".join(found).strip(" ,;\n") for part, found in words.items()}


class Phone(RowStep):
    """Writes phone numbers in one format: `e164`, `international` or `national`.

    `region`, such as `FR`, is the country of numbers without a `+`. A number that cannot exist
    fails. Under `national`, foreign numbers keep their country code, and a number with an
    extension keeps it in any format.

    ```yaml
    - phone: {columns: [mobile], region: FR, to: e164}
    ```
    """

    keyword = "phone"
    columns: Columns
    region: Text | None = None
    to: Literal["e164", "international", "national"] = "e164"
    on_fail: OnFail = "flag"

    def prepare(self, scope: Scope) -> None:
        from phonenumbers import SUPPORTED_REGIONS

        self.region = self.region.upper() if self.region else None
        if self.region and self.region not in SUPPORTED_REGIONS:
            raise DqkitError(f'"{self.region}" is not a region. Give a country code such as GB.')

    def describe(self) -> str:
        return f"Write the phone numbers in {listed(self.columns)} in {self.to} format."

    def apply(self, batch: pl.DataFrame) -> Outcome:
        outcome = Outcome()
        for name in self.columns:
            old = present_text(batch[name])
            new = each_text(old, self._written)
            failed = new.is_null().set(old.is_null(), None)
            outcome.values[name] = converted(old, new, failed, self.on_fail)
            outcome.tests.append(Test(name, failed, f"{name} is not a phone number", self.on_fail))
        return outcome

    def _written(self, text: str) -> str | None:
        import phonenumbers as phones

        try:
            number = phones.parse(text, self.region)
        except phones.NumberParseException:
            return None
        if not phones.is_valid_number(number):
            return None
        formats = phones.PhoneNumberFormat
        if self.to == "e164":
            extension = f" ext. {number.extension}" if number.extension else ""
            return phones.format_number(number, formats.E164) + extension
        at_home = number.country_code == phones.country_code_for_region(self.region or "")
        style = formats.NATIONAL if self.to == "national" and at_home else formats.INTERNATIONAL
        return phones.format_number(number, style)
