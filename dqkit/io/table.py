"""What the reader of each file format supplies."""

import gzip
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from dqkit.errors import ReadError
from dqkit.io.options import ReadOptions


class FileTable(ABC):
    """The table in one file. A file that holds none has no columns."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path, self.options = path, options
        self.schema = pl.Schema()
        self.assumed: dict[str, Any] = {}
        self.size = path.stat().st_size
        self.done = 0.0
        """The share that the current pass has read."""

    @abstractmethod
    def chunks(self) -> Iterator[pl.DataFrame]:
        """The records, as the columns of `schema` and maybe EXTRA and FAULT."""


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file in the errors of the libraries that read it."""
    try:
        yield
    except (gzip.BadGzipFile, zlib.error, EOFError, pl.exceptions.PolarsError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ReadError(
            f"{path}: the file is damaged or cut short ({cause}). Copy or export it again."
        ) from None
    except OSError as error:
        raise ReadError(f"{path}: {error.strerror or error}. Check the file.") from None
