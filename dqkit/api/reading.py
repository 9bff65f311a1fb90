"""Read any table into pandas, with every record."""

from typing import TYPE_CHECKING, Any

from dqkit.frames import EXTRA, FAULT, ROW, as_text, unused_name
from dqkit.io import open_source, to_pandas

if TYPE_CHECKING:
    import pandas as pd


def read(source: Any, **options: Any) -> "pd.DataFrame":
    """Read a file, folder, glob, frame or database table. A text file's cells stay text.

    No record is dropped: if some have surplus values, a column `_extra` lists them.
    The options are those of `dqkit.io.ReadOptions`.

        dqkit.read("orders.csv", separator=";")
    """
    opened = open_source(source, **options)
    records = opened.collect().drop(ROW, FAULT, strict=False)
    if EXTRA in records:
        extra = as_text(records.drop_in_place(EXTRA))
        records = records.hstack([extra.alias(unused_name("_extra", records.columns))])
    frame = to_pandas(records)
    if opened.index is not None:
        frame.index = opened.index.copy()
    return frame
