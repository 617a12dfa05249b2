"""The text as a reader sees it, with the way back to the characters that were stored."""

import re
import unicodedata
from collections.abc import Iterable

_INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
_WITHOUT_INVISIBLE = dict.fromkeys(map(ord, _INVISIBLE))
_UNUSUAL = re.compile(f"[\u0300-\u036f{_INVISIBLE}]")
# Composing takes quadratic time in the number of accents on one letter, hence the bound.
_CLUSTER = re.compile(f"(?s:.)[\u0300-\u036f{_INVISIBLE}]{{0,8}}")

BLANK = "\ue000"
"""Stands in for each character that is not prose. It is neither a letter nor a space."""

Range = tuple[int, int]


class PlainText:
    """Accents are composed and invisible characters dropped."""

    def __init__(self, stored: str) -> None:
        self.text = stored
        self._origins: list[Range] | None = None
        if _UNUSUAL.search(stored):
            pieces = []
            self._origins = []
            for cluster in _CLUSTER.finditer(stored):
                piece = unicodedata.normalize("NFC", cluster.group().translate(_WITHOUT_INVISIBLE))
                pieces.append(piece)
                self._origins += [cluster.span()] * len(piece)
            self.text = "".join(pieces)

    def stored_range(self, start: int, end: int) -> Range:
        if self._origins is None:
            return start, end
        return self._origins[start][0], self._origins[end - 1][1]


def blank_out(text: str, ranges: Iterable[Range]) -> str:
    """The text, of the same length, without what lies in the ranges."""
    pieces = []
    done = 0
    for start, end in sorted(ranges):
        if end > done:
            pieces += [text[done:start], BLANK * (end - max(start, done))]
            done = end
    return "".join([*pieces, text[done:]])
