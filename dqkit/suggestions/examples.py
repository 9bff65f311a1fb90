"""Read corrected rows, and check them against the table."""

from typing import Any

import polars as pl

from dqkit.errors import DqkitError
from dqkit.frames import FAULT, ROW, data_columns, find_column, loose_name
from dqkit.io import open_source
from dqkit.rules.cells import present_text, typed_like
from dqkit.rules.decimals import exact_number


def read_examples(examples: Any, table: pl.DataFrame) -> pl.DataFrame | None:
    """The examples' columns as text under the table's names, with `ROW`, in the table's order."""
    source = open_source(examples, header=True)
    given, where = source.collect(), f"The examples ({source.name})"
    if FAULT in given and (bad := given.drop_nulls(FAULT)).height:
        raise DqkitError(f"{where}: their row {bad[ROW][0]} is malformed: {bad[FAULT][0]}.")
    number = next((name for name in source.schema if loose_name(name) == "_row"), None)
    if number is None:
        raise DqkitError(
            f'{where} need a column "_row": the number of the row that each corrects, from 1.'
        )
    rows = _row_numbers(given[number], table[ROW], where)
    names = [name for name in source.schema if name != number]
    found = _columns_meant(names, data_columns(table.columns), where)
    texts = {
        column: present_text(typed_like(present_text(given[name].alias("value")), table[column]))
        for name, column in found.items()
    }
    corrected = pl.DataFrame({**texts, ROW: rows}).unique(maintain_order=True).sort(ROW)
    if (twice := corrected[ROW].filter(corrected[ROW].is_duplicated())).len():
        raise DqkitError(f"{where} correct row {twice[0]} in two ways. Keep one.")
    return corrected if corrected.height else None


def _row_numbers(given: pl.Series, existing: pl.Series, where: str) -> pl.Series:
    texts = present_text(given).str.strip_chars()
    rows = exact_number(texts, pl.Int64())
    if (unknown := texts.filter(~rows.is_in(existing.implode()).fill_null(False))).len():
        raise DqkitError(
            f'{where} have the _row "{unknown[0] or ""}", but it is no well-formed row. '
            f"Rows count from 1 to {existing[-1] if len(existing) else 0}, without the header."
        )
    return rows


def _columns_meant(names: list[str], columns: list[str], where: str) -> dict[str, str]:
    """By name; or by position if there are as many, since they may have a header of their own."""
    try:
        return {name: find_column(name, columns) for name in names}
    except DqkitError as error:
        in_place = all(
            name == column or name not in columns
            for name, column in zip(names, columns, strict=False)
        )
        if len(names) == len(columns) and in_place:
            return dict(zip(names, columns, strict=True))
        raise DqkitError(f"{where} name a column that the table lacks: {error}") from None
