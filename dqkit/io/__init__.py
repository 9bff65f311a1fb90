"""Files, frames and databases, to and from Polars."""

from dqkit.io.conversion import to_pandas
from dqkit.io.opening import open_source
from dqkit.io.options import ReadOptions
from dqkit.io.source import Part, Source
from dqkit.io.text import read_text
from dqkit.io.writing import Writer, open_writer, replace_file, write_table

__all__ = [
    "Part",
    "ReadOptions",
    "Source",
    "Writer",
    "open_source",
    "open_writer",
    "read_text",
    "replace_file",
    "to_pandas",
    "write_table",
]
