"""The cells of a workbook's sheet, as text."""

import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path
from typing import IO, Any, Literal

import fastexcel
import polars as pl

from dqkit.errors import LimitError, ReadError, hint
from dqkit.io import limits
from dqkit.io.formulas import check_calculated

_ERRORS = {
    "Div0": "#DIV/0!",
    "NA": "#N/A",
    "Name": "#NAME?",
    "Null": "#NULL!",
    "Num": "#NUM!",
    "Ref": "#REF!",
    "Value": "#VALUE!",
}
_COVERS = ("readme", "about", "cover", "contents", "info", "instructions", "notes")
_MOMENT = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}[ T][0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?$"
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+[0-9]+:([A-Z]{1,3})([0-9]{1,9})"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})([0-9]{1,9})"[^<>]*(?<!/)><(?!/)')


def read_sheet(path: Path, wanted: str | None) -> tuple[pl.DataFrame, dict[str, Any]]:
    """Columns `0`, `1`, … of the wanted sheet, or else of the first that shows a table."""
    try:
        _check_size(path)
        book = _Book(path)
        names = book.open().sheet_names
        if wanted is not None:
            sheet = book.load(_find_sheet(wanted, names, path), "string")
        elif (sheet := _first_table(book, names)) is None:
            return pl.DataFrame(), {}
        others = [name for name in names if name != sheet.name]
        check_calculated(path, sheet.name)
        return book.texts(sheet), {"sheet": sheet.name} | (
            {"other_sheets": others} if others else {}
        )
    except (fastexcel.FastExcelError, zipfile.BadZipFile, RuntimeError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ReadError(
            f"{path}: it cannot be opened as a workbook ({cause}). "
            "Save it again as xlsx, without a password. If it is an archive, unpack it."
        ) from None


def number_cells(path: Path, sheet: str) -> pl.DataFrame:
    """Which cells hold a number, and not text that looks like one: text has no truth value."""
    return pl.DataFrame(_Book(path).load(sheet, "boolean")).select(pl.all().is_not_null())


def _first_table(book: "_Book", names: list[str]) -> Any:
    cover = None
    for name in names:
        sheet = book.load(name, "string")
        if sheet.visible == "visible" and sheet.width:
            if not _is_cover(sheet):
                return sheet
            cover = cover or sheet
    return cover


def _is_cover(sheet: Any) -> bool:
    """A few lines of notes, by the sheet's name or because they start with a sentence."""
    if sheet.height > 50:
        return False
    if sheet.name.casefold().replace(" ", "") in _COVERS:
        return True
    first = pl.DataFrame(sheet).to_series().drop_nulls().head(1).to_list()
    return sheet.width == 1 and len("".join(first).split()) > 2


def _find_sheet(wanted: str, names: list[str], path: Path) -> str:
    if wanted in names:
        return wanted
    if same := [name for name in names if name.strip().casefold() == wanted.strip().casefold()]:
        return same[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise ReadError(f'{path}: there is no sheet "{wanted}". {hint(wanted, names)}')


class _Book:
    """fastexcel gives a column one type, so a sheet is loaded once for each type that it needs."""

    def __init__(self, path: Path) -> None:
        # From bytes, the format is told by the content and not by the suffix.
        self._content = path.read_bytes()

    def open(self) -> fastexcel.ExcelReader:
        return fastexcel.read_excel(self._content)

    def load(self, name: str, dtype: Literal["string", "float", "duration", "boolean"]) -> Any:
        return self.open().load_sheet(
            name, header_row=None, skip_rows=0, dtypes=dtype, schema_sample_rows=1
        )

    def texts(self, sheet: Any) -> pl.DataFrame:
        limits.check_columns(sheet.width, sheet.name)
        if not sheet.width:
            return pl.DataFrame()
        batch, errors = sheet.to_arrow_with_errors()
        cells = pl.DataFrame(batch)
        cells.columns = [str(at) for at in range(cells.width)]
        has_moments = any(cells.select(pl.all().str.contains(_MOMENT).any()).row(0))
        with ThreadPoolExecutor(1) as pool:
            loading = pool.submit(self.load, sheet.name, "duration") if has_moments else None
            numbers = pl.DataFrame(self.load(sheet.name, "float"))
        columns = list(map(_unrounded, cells.get_columns(), numbers.get_columns()))
        if loading:
            columns = list(map(_dated, columns, pl.DataFrame(loading.result()).get_columns()))
        _mark_errors(columns, errors.errors if errors else [])
        return pl.DataFrame(columns).with_columns(pl.all().replace("", None))


def _unrounded(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """fastexcel writes numbers to nine decimals, which cuts some and pads others with noise."""
    shortest = numbers.cast(pl.String).str.strip_suffix(".0")
    doubtful = (texts != shortest).arg_true()
    if doubtful.is_empty():
        return texts
    pairs = zip(texts[doubtful].to_list(), numbers[doubtful].to_list(), strict=True)
    return texts.scatter(doubtful, [_number_text(text, number) for text, number in pairs])


def _number_text(text: str, number: float) -> str:
    if text != f"{number:.9f}".rstrip("0").rstrip(".") or (number.is_integer() and number):
        return text
    # A sum that is stored as 0.30000000000000004 shows as 0.3.
    shown = Decimal(f"{number:.15g}")
    return format(shown if len(shown.as_tuple().digits) <= 12 else Decimal(repr(number)), "f")


def _dated(texts: pl.Series, spans: pl.Series) -> pl.Series:
    """A column of midnights holds dates, and one of Excel's day zero holds times of day."""
    at = (texts.str.contains(_MOMENT) & spans.is_not_null()).arg_true()
    if at.is_empty():
        return texts
    moments, spans = texts[at], spans[at]
    clocks = moments.str.starts_with("1899")
    if clocks.any() and (moments < "1900-03").all():
        clocks = clocks.is_not_null()
    hours = spans.dt.total_hours().cast(pl.String).str.zfill(2)
    if moments.filter(~clocks).str.ends_with("00:00:00").all():
        days = moments.str.head(10)
    else:
        days = moments
    return texts.scatter(at, (hours + moments.str.slice(13)).zip_with(clocks, days))


def _mark_errors(columns: list[pl.Series], errors: list[Any]) -> None:
    """A cell such as #N/A is not an empty cell."""
    found: dict[int, dict[int, str]] = {}
    for error in errors:
        row, column = error.offset_position
        found.setdefault(column, {})[row] = _error_text(error.detail)
    for column, cells in found.items():
        columns[column].scatter(list(cells), list(cells.values()))


def _error_text(detail: str) -> str:
    """fastexcel also reports an OpenDocument time as an error."""
    if time := re.search(r'DurationIso\("(-?)PT(\d+)H(\d+)M([\d.]+)S', detail):
        return "{}{:0>2}:{:0>2}:{:0>2}".format(*time.groups())
    kind = detail.rpartition("(")[2].partition(")")[0]
    return _ERRORS.get(kind, kind.strip('"'))


def _check_size(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked(unpacked, path.stat().st_size, path)
        if unpacked > limits.WORKBOOK_BYTES:
            raise LimitError(
                f"{path}: it unpacks to more than the limit of "
                f"{limits.WORKBOOK_BYTES // limits.MIB:,} MiB. Save the sheet as CSV."
            )
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as xml:
                    _check_span(xml, path)


def _check_span(xml: IO[bytes], path: Path) -> None:
    """A sheet is loaded as a full rectangle, which one stray cell far away can make huge."""
    text = xml.read(4096)
    # The stated dimension counts cells that only have a format, so it can only clear a sheet.
    if (stated := _DIMENSION.search(text)) and _area([stated.groups()]) <= limits.SHEET_CELLS:
        return
    corner = [(b"A", b"1")]
    while text:
        cells = corner + _FILLED_CELL.findall(text)
        letters = max({column for column, _ in cells}, key=lambda each: (len(each), each))
        corner = [(letters, max((row for _, row in cells), key=int))]
        if _area(corner) > limits.SHEET_CELLS:
            raise LimitError(
                f"{path}: a sheet reaches to {b''.join(corner[0]).decode()}, which is past the "
                f"limit of {limits.SHEET_CELLS:,} cells. Delete stray cells, or save it as CSV."
            )
        more = xml.read(limits.MIB)
        text = more and text[-200:] + more


def _area(corner: list[Any]) -> int:
    letters, row = corner[0]
    return int(row) * sum((letter - 64) * 26**at for at, letter in enumerate(reversed(letters)))
