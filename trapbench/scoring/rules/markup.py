"""How a reply sets its speech and its actions apart: quotes, dashes and asterisks."""

import re
from collections.abc import Iterator
from enum import IntEnum

from trapbench.scoring.rules.grammar import Part, parts_of
from trapbench.scoring.rules.spelling import WORD, folded

_QUOTED = re.compile(
    r"""„[^„“”"]*[“”"]|„[^„\n]*|[“”][^“”\n]*[“”]?|"[^"\n]*"?|»[^»«\n]*«?|«[^»«\n]*»?"""
    r"""|(?<![^\s*(])[‚‘'](?=\w)(?:[^‚‘’'\n]|(?<=\w)['’](?=\w)){1,400}[‘’'](?!\w)"""
)
_STARRED = re.compile(r"(?<!\*)\*(?![*\s])(?:[^*\n]|\*\*)+\*?|(?<!\w)_[^_\n]+_|\[[^\[\]\n]+\]")
_DASHED_LINE = re.compile(r"^[ \t]*(?:[—–―]|-(?= ))[^\n]*", re.MULTILINE)
_DASH = re.compile(r"(?<=[,.!?…:]) ?[—–―]|(?<=[,.!?…:]) -(?= )| [—–―](?= )")
_MENTION_CHARACTERS = 40


class Mark(IntEnum):
    NONE = 0
    QUOTED = 1
    STARRED = 2
    """Between asterisks, underscores or square brackets."""
    TAG = 3
    """Narration inside a line of dialogue that opens with a dash."""


def marks_of(text: str, lang: str) -> bytearray:
    """The `Mark` of each character."""
    marks = bytearray(len(text))

    def put(start: int, end: int, mark: Mark) -> None:
        marks[start:end] = bytes([mark]) * (end - start)

    for starred in _STARRED.finditer(_QUOTED.sub(lambda quote: quote[0].replace("*", " "), text)):
        put(*starred.span(), Mark.STARRED)
    for line in _DASHED_LINE.finditer(text):
        if not _QUOTED.search(line[0]):
            for start, end, mark in _dashed_stretches(line):
                put(start, end, mark)
    for quote in _QUOTED.finditer(text):
        if not _is_mention(quote, lang):
            put(*quote.span(), Mark.QUOTED)
    return marks


def _dashed_stretches(line: re.Match[str]) -> Iterator[tuple[int, int, Mark]]:
    start, mark = line.start(), Mark.QUOTED
    for dash in _DASH.finditer(line.string, line.start() + 1, line.end()):
        # In speech, a dash with no punctuation before it is only a pause.
        if mark == Mark.TAG or line.string[dash.start() - 1] in ",.!?…:":
            yield start, dash.start(), mark
            start, mark = dash.start(), Mark.TAG if mark == Mark.QUOTED else Mark.QUOTED
    yield start, line.end(), mark


def _is_mention(quote: re.Match[str], lang: str) -> bool:
    """Whether the quotes only name some words inside a sentence, as in: the word "no" is short."""
    inside = quote[0][1:-1].strip("* ")
    if not inside or len(inside) > _MENTION_CHARACTERS or inside[-1] in ".,!?…":
        return False
    before = quote.string[max(0, quote.start() - 4) : quote.start()].rstrip(" ")[-1:]
    after = quote.string[quote.end() : quote.end() + _MENTION_CHARACTERS].lstrip(", ")
    following = WORD.match(after)
    if inside[0].islower() and (before.isalpha() or before == ":"):
        return True
    if before == ":" or (following and Part.SAYS in parts_of(folded(following[0]), lang)):
        return False
    return before.isalpha() or inside[0].islower() or after[:1].islower()
