"""Text from a model or a user stays text."""

import re
import unicodedata

# Control codes move the cursor, and direction overrides reorder what follows them.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def _stand_in(match: re.Match[str]) -> str:
    code = ord(match.group())
    if code == 0x0D:
        return " "
    return chr(0x2400 + code) if code < 0x20 else "\ufffd"


def printable(text: str) -> str:
    """The text with each control code made visible. The length is kept, so spans still fit."""
    return _UNSAFE.sub(_stand_in, text)


def one_line(text: str, limit: int | None = None) -> str:
    """The printable text on one line, cut to at most `limit` characters."""
    line = printable(" ".join(text.split()))
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def shortened(label: str, limit: int) -> str:
    """Cut in the middle, since the level and the marks at its end tell rows apart."""
    return label if len(label) <= limit else f"{label[: (limit - 1) // 2]}…{label[-(limit // 2) :]}"


def encodable(text: str) -> str:
    """The text without lone surrogates, which JSON allows and UTF-8 does not."""
    if not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def without_accents(text: str) -> str:
    return "".join(part for part in unicodedata.normalize("NFD", text) if not unicodedata.combining(part))


class _BaseLetters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = unicodedata.normalize("NFD", chr(code)).lower()[0]
        return self[code]


_BASE_LETTERS = _BaseLetters()


def base_letters(text: str) -> str:
    """Small letters without accents, one character for one, so spans still fit. A loose accent stays."""
    return text.translate(_BASE_LETTERS)
