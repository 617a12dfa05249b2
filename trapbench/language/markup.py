"""The parts of a text that are in no language: code, addresses, tags and formulas.

Every pattern either has a bounded length or cannot start again inside what it has scanned.
"""

import re

from trapbench.language.plain_text import blank_out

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
    | </?(?:a|b|i|u|p|br|hr|em|strong|small|span|div|font|code|pre|sub|sup|ul|ol|li|h\d|img|details|summary
        |blockquote|center|table|tr|td|th)(?:\s[^<>\n]{0,200})?>
    | &\#?\w{2,8}; | (?<!\w):[a-z_]{2,30}:                         # an entity, an emoji by its name
    | \\[a-zA-Z]{2,}                                               # a command of TeX
    | "\w{1,40}":(?:\s?(?:true|false|null)\b|(?=\s?["\[{\d]))      # a key of JSON
    | \([^\sa-zA-Z()]?[ツಠ益ω°▽ᴥ][^a-zA-Z()\n]{0,8}\)(?:[^\sa-zA-Z]{0,2}︵)?   # a face
    """,
    re.VERBOSE,
)
_MAY_HOLD_MARKUP = re.compile(r'[@#/\\<&(]|\.\w|--|:[a-z_]|":')


def without_code(text: str) -> str:
    if "`" not in text and "~~~" not in text:
        return text
    return blank_out(text, (found.span() for found in _CODE.finditer(text)))


def without_markup(text: str) -> str:
    if not _MAY_HOLD_MARKUP.search(text):
        return text
    return blank_out(text, (found.span() for found in _NOT_PROSE.finditer(text)))
