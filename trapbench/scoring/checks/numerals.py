"""Finds the numbers in a text, however Czech, English or LaTeX writes them."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_SPACE = r"(?:[ \u00a0\u2009\u202f'’~]|\\[,;! ])"
_MARK = r"(?:[.,]|\{[.,]\}|,\\!)"
_NUMERAL = re.compile(
    r"(?:(?<![^\W_])|(?<=USD|EUR|CZK))(?<!\d[.,])"
    rf"(?P<digits>(?:\d{{1,3}}(?:{_SPACE}\d{{3}}(?!\d))+|\d+)(?:{_MARK}\d+)*)"
    r"(?: (?:dollars?|dolar\w*|euro?s?|korun\w?|Kč),? (?:and |a )?(?P<cents>\d\d?) (?:cent|halé|halí)\w*)?",
)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*")
# A dash that follows a number is a subtraction, and one that opens a line is a bullet.
_MINUS = re.compile(r"(?:(?:[^\W\d]|[=:≈])[ *]+|[=:({*])(?:[-−]\\?[$€£]?|\\?[$€£][-−])$|^[-−]$")
_LONGEST_NUMERAL = 40


@dataclass(frozen=True)
class Numeral:
    start: int
    end: int
    values: frozenset[float]
    """Two where the writing allows both: 1,250 is a thousand and more in English, and 1.25 in Czech."""

    def is_any(self, numbers: Iterable[float]) -> bool:
        return any(math.isclose(own, other, rel_tol=1e-12) for other in numbers for own in self.values)


def find_numerals(text: str) -> Iterator[Numeral]:
    for found in _NUMERAL.finditer(text):
        sign = -1 if _MINUS.search(text[max(0, found.start() - 8) : found.start()]) else 1
        cents = int(found["cents"] or 0) / 100
        if values := frozenset(sign * (value + cents) for value in _readings(found["digits"])):
            yield Numeral(found.start(), found.end(), values)


def _readings(written: str) -> Iterator[float]:
    if len(written) > _LONGEST_NUMERAL:
        return
    plain = re.sub(r"[{}]", "", re.sub(_SPACE, "", written))
    if plain.isdecimal() or _GROUPED.fullmatch(plain):
        yield float(re.sub(r"\D", "", plain))
    if decimal := re.fullmatch(r"(.+)([.,])(\d+)", plain):
        whole, mark, fraction = decimal.groups()
        if whole.isdecimal() or (mark not in whole and _GROUPED.fullmatch(whole)):
            yield float(re.sub(r"\D", "", whole) + "." + fraction)
