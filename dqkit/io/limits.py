"""The limits on files, which docs/limits.md states."""

from pathlib import Path

from dqkit.errors import LimitError

MIB = 2**20
RECORD_BYTES = 32 * MIB
COLUMNS = 20_000
WORKBOOK_BYTES = 2048 * MIB
SHEET_CELLS = 50_000_000
UNPACKED_RATIO = 200
UNPACKED_FREE_BYTES = 256 * MIB


def check_columns(count: int, where: object) -> None:
    if count > COLUMNS:
        raise LimitError(
            f"{where}: there are {count:,} columns, and the limit is {COLUMNS:,}. "
            "Check the separator and the line ends, or split the table."
        )


def check_record(size: int, where: object) -> None:
    if size > RECORD_BYTES:
        raise LimitError(
            f"{where}: a record is longer than the limit of {RECORD_BYTES // MIB} MiB. "
            "Look there for a quote that is not closed, or for missing line ends."
        )


def check_unpacked(unpacked: int, packed: int, path: Path) -> None:
    if unpacked > max(UNPACKED_FREE_BYTES, UNPACKED_RATIO * packed):
        raise LimitError(
            f"{path}: it unpacks to over {UNPACKED_RATIO} times its size, which is past the "
            "limit. If you trust the file, unpack it or save it as CSV, and read that."
        )
