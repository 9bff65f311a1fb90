"""The bytes of a text file: unpacked, and turned into UTF-8."""

import codecs
import gzip
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dqkit.errors import ReadError
from dqkit.io.limits import MIB, check_unpacked
from dqkit.io.table import reading

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_STRAY = re.compile("[\udc80-\udcff]")
_ASK = 'Set the option "encoding", such as cp1250, cp1251 or shift_jis.'


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    """Windows reads the five bytes that cp1252 leaves undefined as Latin-1 does."""
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


codecs.register_error("dqkit-windows", _as_windows)


class TextStream:
    """One pass over a text file. `read` gives bytes in which ASCII stands for itself.

    The first accent can come after megabytes, so the choice between UTF-8 and cp1252 is left
    to `decode`, which takes whole lines.
    """

    def __init__(self, path: Path, file: io.BufferedReader, encoding: str | None) -> None:
        self._path, self._file, self._size = path, file, path.stat().st_size
        self._packed = file.peek(2).startswith(b"\x1f\x8b")
        self._bytes = gzip.GzipFile(fileobj=file) if self._packed else file
        start = self._bytes.read(4096)
        marked = next((name for mark, name in _MARKS.items() if start.startswith(mark)), None)
        self._bytes.seek(len(codecs.BOM_UTF8) if marked == "utf-8" else 0)
        self._given = encoding is not None and not marked
        self.encoding = marked or encoding or self._wide_encoding(start)
        self.stray_bytes = 0
        self._decoder = None
        if self.encoding not in (None, "utf-8"):
            self._decoder = codecs.getincrementaldecoder(self.encoding or "")()

    @property
    def done(self) -> float:
        return self._file.tell() / max(self._size, 1)

    def read(self, size: int) -> bytes:
        """About `size` bytes, and none only at the end."""
        data = self._bytes.read(size if self._packed or self._decoder else self._to_line_end(size))
        if self._packed:
            check_unpacked(self._bytes.tell(), self._file.tell(), self._path)
        if self._decoder is None:
            return data
        try:
            text = self._decoder.decode(data, final=not data)
        except UnicodeError:
            raise ReadError(f"{self._path}: the text is not {self.encoding}. {_ASK}") from None
        return text.encode() if text or not data else self.read(size)

    def _to_line_end(self, size: int) -> int:
        """A block that ends with a line need not be copied to be cut."""
        start = self._file.tell()
        self._file.seek(start + size)
        size += len(self._file.readline(min(size, 2**16)))
        self._file.seek(start)
        return min(size, max(self._size - start, 1))

    @property
    def is_utf8(self) -> bool:
        """Whether what `read` gives is UTF-8, as far as is known."""
        return self._decoder is not None or self.encoding != "cp1252"

    def decode(self, lines: bytes) -> str:
        if not self.is_utf8:
            return lines.decode("cp1252", "dqkit-windows")
        try:
            text = lines.decode()
        except UnicodeDecodeError:
            return self._decode_other(lines)
        if not text.isascii():
            self.encoding = self.encoding or "utf-8"
        return text

    def _decode_other(self, lines: bytes) -> str:
        if self._given:
            raise ReadError(f"{self._path}: the text is not {self.encoding}. {_ASK}")
        text = lines.decode(errors="surrogateescape")
        valid = len(text.encode(errors="ignore").decode())
        stray, sound = len(text) - valid, valid - len(text.encode("ascii", "ignore"))
        if self.encoding == "utf-8" or sound >= stray:
            self.encoding, self.stray_bytes = "utf-8", self.stray_bytes + stray
            return lines.decode(errors="dqkit-windows")
        sample = b"\n".join(line for line in lines.splitlines() if not line.isascii())
        if _detect(sample[:MIB], ["cp1252"]) is None:
            raise ReadError(f"{self._path}: the text is neither UTF-8 nor Western European. {_ASK}")
        self.encoding = "cp1252"
        return self.decode(lines)

    def _wide_encoding(self, start: bytes) -> str | None:
        if start.count(0) * 8 <= len(start):
            return None
        if encoding := _detect(start, ["utf_16_le", "utf_16_be"]):
            return encoding
        raise ReadError(f"{self._path}: this is not a text file. Save the table as CSV or xlsx.")


def _detect(sample: bytes, choices: list[str]) -> str | None:
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=choices).best()
    return best and codecs.lookup(best.encoding).name


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[TextStream]:
    with path.open("rb") as file:
        yield TextStream(path, file, "utf-8" if encoding == "utf-8-sig" else encoding)


def read_text(path: Path) -> str:
    """A small text file, such as a rule file, decoded as a table would be."""
    with reading(path), open_text(path, None) as stream:
        return stream.decode(b"".join(iter(lambda: stream.read(MIB), b"")))
