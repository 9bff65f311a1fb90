"""Short ways to run steps in tests."""

import polars as pl

import dqkit
from dqkit.frames import as_text


def table(**columns):
    """Columns of text, unless they hold other values."""
    return pl.DataFrame(
        {
            name: pl.Series(values, dtype=pl.String if all(v is None for v in values) else None)
            for name, values in columns.items()
        }
    )


def run(source, *steps, **options):
    return dqkit.clean(source, dqkit.Rules.of(steps), **options)


def cells(result, column):
    """A clean column as text."""
    return as_text(result.run.clean.collect()[column]).to_list()


def edited(keyword, values, /, **fields):
    """The values after one step on a column `a`."""
    return cells(run(table(a=values), {keyword: {"column": "a", **fields}}), "a")


def rejected_rows(result):
    return result.rejected["_row"].tolist()
