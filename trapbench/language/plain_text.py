"""The prose of a text as a reader sees it, with the way back to the characters that were stored."""

import re
import unicodedata
from collections.abc import Iterable

INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
_WITHOUT_INVISIBLE = dict.fromkeys(map(ord, INVISIBLE))
_UNUSUAL = re.compile(f"[\u0300-\u036f{INVISIBLE}]")
# Composing takes quadratic time in the number of accents on one letter, hence the bound.
_CLUSTER = re.compile(f"(?s:.)[\u0300-\u036f{INVISIBLE}]{{0,8}}")

BLANK = "\ue000"
"""Stands in for each character that is not prose. It is neither a letter nor a space."""

Range = tuple[int, int]

# What is in no language: code, addresses, tags and formulas.
# Every pattern either has a bounded length or cannot start again inside what it has scanned.
_CODE = re.compile(r"(?s:```.*?(?:```|\Z))|(?m:^~~~\w*\r?\n(?:(?!~~~).*\n)*+~~~)|`[^`\n]{1,300}`")
_NOT_PROSE = re.compile(
    r"""
    (?:https?://|www\.)\S+
    | (?<![\w.@/\\-])[\w.-]{1,64}+(?:@[\w.-]+|(?<=[a-z0-9])\(\))     # an e-mail address, a call
    | (?<![\w.-])[\w.-]{1,64}?\.(?:com|org|net|cz|sk|eu|io|py|js|txt|json|html|pdf|jpg|png|exe)\b\S*
    | (?<![\w&])[@\#]\w+                                           # a handle, a hashtag
    | (?<!\w)[a-z]\w{0,30}+(?:\.[a-z]\w{0,30}+){2,9}+                # a dotted name
    | (?<!\S)(?:--[a-z]|~?/\w{1,40}/|[A-Z]:\\)\S*                  # an option, a path
    | \]\([^\s()]{1,300}\)                                         # the target of a link
    | </?[a-z][\w-]{0,30}> | \b[A-Z]{3}(?:[ ]?[→–>-]{1,2}[ ]?[A-Z]{3}\b){1,20}   # a bare tag, a route
    | </?(?:a|b|i|u|p|br|hr|em|strong|small|span|div|font|code|pre|sub|sup|ul|ol|li|h\d|img|details|summary
        |blockquote|center|table|tr|td|th)(?:\s[^<>\n]{0,200})?>
    | &\#?\w{2,8}; | (?<!\w):[a-z_]{2,30}:                         # an entity, an emoji by its name
    | \\[a-zA-Z]{2,}                                               # a command of TeX
    | "\w{1,40}":(?:\s?(?:true|false|null)\b|(?=\s?["\[{\d]))      # a key of JSON
    | \([^\sa-zA-Z()]?[ツಠ益ω°▽ᴥ][^a-zA-Z()\n]{0,8}\)(?:[^\sa-zA-Z]{0,2}︵)?   # a face
    """,
    re.VERBOSE,
)
_MAY_HOLD_MARKUP = re.compile(r'[@#/\\<&(→]|[A-Z]{3} ?[–-]|\.\w|--|:[a-z_]|":')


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


def without_code(text: str) -> str:
    if "`" not in text and "~~~" not in text:
        return text
    return blank_out(text, (found.span() for found in _CODE.finditer(text)))


def without_markup(text: str) -> str:
    if not _MAY_HOLD_MARKUP.search(text):
        return text
    return blank_out(text, (found.span() for found in _NOT_PROSE.finditer(text)))
