"""Numbers in names and streets, however they are written: 2, 2ND, II, TWO and SECOND."""

import re
from collections.abc import Sequence

_CARDINALS = """ONE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN ELEVEN TWELVE THIRTEEN FOURTEEN
FIFTEEN SIXTEEN SEVENTEEN EIGHTEEN NINETEEN TWENTY"""
_ORDINALS = """FIRST SECOND THIRD FOURTH FIFTH SIXTH SEVENTH EIGHTH NINTH TENTH ELEVENTH TWELFTH
THIRTEENTH FOURTEENTH FIFTEENTH SIXTEENTH SEVENTEENTH EIGHTEENTH NINETEENTH TWENTIETH"""

CARDINALS = {word: str(number) for number, word in enumerate(_CARDINALS.split(), 1)}
ORDINALS = {word: str(number) for number, word in enumerate(_ORDINALS.split(), 1)}
_TENS = ("TWENTY", "THIRTY", "FORTY", "FIFTY", "SIXTY", "SEVENTY", "EIGHTY", "NINETY")
_TENS_DIGIT = {word: str(digit) for digit, word in enumerate(_TENS, 2)}
_SPELT = CARDINALS | ORDINALS
_SPELT |= {
    word[:-1] + ending: digit + "0"
    for word, digit in _TENS_DIGIT.items()
    for ending in ("Y", "IETH")
}


def _roman(number: int) -> str:
    ones = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
    tens = ones[number // 10 % 10].translate(str.maketrans("IVX", "XLC"))
    return "C" * (number // 100) + tens + ones[number % 10]


_ROMAN = {_roman(number): str(number) for number in range(1, 400) if number not in (50, 100)}
_DIGITS = re.compile(r"0*(\d+)(?:ST|ND|RD|TH)?")


def with_digits(words: Sequence[str]) -> list[str]:
    """The words, with each number as plain digits."""
    result: list[str] = []
    for position, word in enumerate(words):
        if word in _SPELT:
            word = _SPELT[word]
            if position and len(word) == 1 and words[position - 1] in _TENS_DIGIT:
                word = result.pop()[0] + word  # FORTY SECOND
        # After a single letter, I and V are more initials, as in A T V.
        elif word in _ROMAN and position and (len(word) > 1 or len(words[position - 1]) > 1):
            word = _ROMAN[word]
        elif word[0].isdigit() and (digits := _DIGITS.fullmatch(word)):
            word = digits[1]
        result.append(word)
    return result


def numbers(words: Sequence[str]) -> list[str]:
    return [word for word in words if word.isdigit()]
