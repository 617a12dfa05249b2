"""Finds a judge's quote in the reply."""

import re
import unicodedata
from collections.abc import Callable, Container

from trapbench.core.records import Span
from trapbench.core.text import without_accents

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_ELLIPSIS = re.compile(r"\.{3,}|…|\n")


def _composed(word: str) -> str:
    return unicodedata.normalize("NFC", word)


def _folded(word: str) -> str:
    return without_accents(word.casefold())


def find_words(words: str, text: str, taken: Container[Span] = ()) -> Span | None:
    """Where these whole words stand in a row. Punctuation never matters, case and accents only to choose."""
    wanted = _WORD.findall(words)
    if not wanted:
        return _find_literally(words.strip(), text)
    present = list(_WORD.finditer(text))
    fold: Callable[[str], str]
    for fold in (_composed, _folded):
        haystack, needle = [fold(word.group()) for word in present], [fold(word) for word in wanted]
        for first, word in enumerate(haystack):
            if word == needle[0] and haystack[first : first + len(needle)] == needle:
                span = Span(start=present[first].start(), end=present[first + len(needle) - 1].end())
                if span not in taken:
                    return span
    # Scripts with no letter case mostly have no spaces either, so a quote may start anywhere.
    return (
        _find_literally(words.strip(), text)
        if words.upper() == words.lower() and not words.isascii()
        else None
    )


def _find_literally(words: str, text: str) -> Span | None:
    start = text.find(words) if words else -1
    return Span(start=start, end=start + len(words)) if start >= 0 else None


def find_quote(quote: str, text: str) -> tuple[Span, ...] | None:
    """The spans of a quote, which may skip words with an ellipsis. None if any part is not there."""
    if whole := find_words(quote, text) or _find_cut_short(quote, text):
        return (whole,)
    spans = [find_words(part, text) for part in _ELLIPSIS.split(quote) if _WORD.search(part)]
    return None if None in spans else tuple(span for span in spans if span)


def _find_cut_short(quote: str, text: str) -> Span | None:
    """A literal quote of several words that stops inside its last one."""
    if len(_WORD.findall(quote)) < 2:
        return None
    found = re.search(rf"(?<!\w){re.escape(quote.strip())}\w*", text)
    return Span(start=found.start(), end=found.end()) if found else None
