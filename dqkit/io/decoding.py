"""Text that is not valid UTF-8: is it Western European, or UTF-8 with some stray bytes?"""

import codecs
import re

_RUN = re.compile(r"[^\x00-\x7f]{3,}")
# Within a word, a symbol or a sudden capital is a letter of some other code page.
_MISPLACED = re.compile(
    r"[\x81\x8d\x8f\x90\x9d]|(?<=[a-z])[ŠŒŽŸ]|(?<=[a-zà-ÿ])[‚ƒ„†‡ˆ‰‹¡¢¤¥¦¨ª¬¯¶¸¹³¿](?=[a-zà-ÿ])"
)
_SAMPLE_CHARACTERS = 2**17


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    """Windows reads the five bytes that cp1252 leaves undefined as Latin-1 does."""
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


codecs.register_error("dqkit-windows", _as_windows)


def decode_mixed(lines: bytes) -> tuple[str | None, int]:
    """The text, or None if it is in some other code page. Also how many bytes were strays.

    With no strays it was cp1252 throughout.
    """
    valid = lines.decode(errors="ignore")
    stray = len(lines) - len(valid.encode())
    sound = len(valid) - len(valid.encode("ascii", "ignore"))
    if sound > stray * 2:
        return lines.decode(errors="dqkit-windows"), stray
    western = lines.decode("cp1252", "dqkit-windows")
    if sound * 10 <= stray:
        return (western if _is_western(western) else None), 0
    # Files in both encodings were joined.
    texts = list(map(decode_line, lines.splitlines(keepends=True)))
    others = "".join(text for text, is_utf8 in texts if not is_utf8)
    return ("".join(text for text, _ in texts) if _is_western(others) else None), stray


def decode_line(line: bytes) -> tuple[str, bool]:
    """The text, and whether it was UTF-8."""
    try:
        return line.decode(), True
    except UnicodeDecodeError:
        return line.decode("cp1252", "dqkit-windows"), False


def _is_western(text: str) -> bool:
    """Other alphabets, read as cp1252, give long runs of accented letters."""
    first = re.search(r"[^\x00-\x7f]", text)
    start = first.start() if first else 0
    text = text[max(start - 1, 0) : start + _SAMPLE_CHARACTERS]
    accents = len(text) - len(text.encode("ascii", "ignore"))
    runs = sum(len(run) for run in _RUN.findall(text) if len(set(filter(str.isalpha, run))) > 1)
    misplaced = len(_MISPLACED.findall(text))
    return (runs < 4 or runs * 3 < accents) and (misplaced < 2 or misplaced * 20 < accents)
