"""Tells a reply that the server has spoilt, which must not pass for the model's own failure."""

import re
from collections.abc import Sequence

from trapbench.models.protocol import Tool

_RAW_SPACE = re.compile(r"[Ġ▁Ċ](?=\w)")
_MISREAD_LETTER = re.compile(
    r"[ÃÄÅĂĹ][\x80-\xbf\u0100-\u017fƒˆ-˝\u2013-\u2122]|(?:<0x[0-9A-F]{2}>){2}|(?<=\w)\ufffd+"
)
"""UTF-8 read as Western or Central European text, left as bytes, or lost."""
_CZECH_LETTER = re.compile("[áéíýěčřůú]")
_FEWEST_MISREAD = 2
_CALL_AS_TEXT = (
    r"""["'](?:name|tool|function|action)["']\s*:\s*["']{name}["']|functions\.{name}\b"""
    r"""|(?:<tool_call>|\[TOOL_CALLS\]|｜>|<name>|<function=|invoke name="|Action:)\s*{name}\b"""
    r"""|\b{name}\s*(?:\[ARGS\]|<\|tool_call_argument|\{{|\(\s*(?:\w+\s*=|["'{{)]))"""
)


def is_undecoded(text: str) -> bool:
    """All its spaces are a tokenizer's, or its accented letters bytes. A stray one is the model's own."""
    has_raw_spaces = len(_RAW_SPACE.findall(text)) > max(text.count(" "), 1)
    return has_raw_spaces or (
        len(_MISREAD_LETTER.findall(text)) >= _FEWEST_MISREAD and not _CZECH_LETTER.search(text)
    )


def holds_a_call(text: str, tools: Sequence[Tool]) -> bool:
    """To one of these tools, in the form of some family of models."""
    names = "|".join(re.escape(tool.name) for tool in tools)
    return bool(tools and re.search(_CALL_AS_TEXT.format(name=f"(?:{names})"), text, re.MULTILINE))
