"""The columns that tie each row to its source, and the tables of the ledger."""

import polars as pl

from dqkit.frames import PRIVATE

PIECE = PRIVATE + "piece"
"""After a row has become several: text that orders them. Rows are in (`ROW`, `PIECE`) order."""

ROWS = PRIVATE + "rows"
"""After several rows have become one: the list of their `ROW`s.

Rows that a merge absorbed are negative, because they are in `rejected` already.
"""

_RULE = {"step": pl.Int32(), "rule": pl.String()}
CHANGES = pl.Schema(
    {"row": pl.Int64(), **dict.fromkeys(["column", "old", "new"], pl.String()), **_RULE}
)
FLAGS = pl.Schema(
    {"row": pl.Int64(), **dict.fromkeys(["column", "value", "reason"], pl.String()), **_RULE}
)
REJECTIONS = pl.Schema(
    {
        "row": pl.Int64(),
        **dict.fromkeys(["column", "value", "reason", "action"], pl.String()),
        "other_row": pl.Int64(),
        **_RULE,
    }
)
