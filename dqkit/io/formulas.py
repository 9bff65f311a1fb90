"""Programs write formulas without results, and such cells would read as empty."""

import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from dqkit.errors import ReadError
from dqkit.io.limits import MIB

_BOOK = "xl/workbook.xml"
# A result that is empty text is marked t="str".
_NO_RESULT = re.compile(
    rb'<c r="(\w+)"(?:(?! t="str")[^<>])*><f[^<>]*>[^<>]*</f>(?:<v ?/>|<v></v>)?</c>'
)


def check_calculated(path: Path, sheet: str) -> None:
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        # A spreadsheet program saves every result, and so asks for no calculation on loading.
        if _BOOK not in archive.namelist() or b"fullCalcOnLoad" not in archive.read(_BOOK):
            return
        with archive.open(_member(archive, sheet)) as xml:
            text = b""
            while more := xml.read(MIB):
                text = text[-10_000:] + more
                if b"</f>" in text and (found := _NO_RESULT.search(text)):
                    raise ReadError(
                        f"{path}: cell {found[1].decode()} has a formula that was never "
                        "calculated. Open the workbook in a spreadsheet program, and save it."
                    )


def _member(archive: zipfile.ZipFile, sheet: str) -> str:
    sheets = ElementTree.fromstring(archive.read(_BOOK)).iterfind("{*}sheets/{*}sheet")
    entry = next(each for each in sheets if each.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"
