"""Tells a reply that the server has spoilt, which must not pass for the model's own failure."""

import re
from collections.abc import Sequence

from trapbench.models.protocol import Tool

_RAW_SPACE = re.compile(r"[Ġ▁Ċ](?=\w)")
_MISREAD_LETTER = re.compile(r"[ÃÄÅ][\x80-\xbfŒœŠšŸŽžƒˆ˜\u2013-\u2122\u0100-\u0143]")
_CZECH_LETTER = re.compile("[áéíýěčřůú]")
_FEWEST_MISREAD = 3
_CALL_AS_TEXT = (
    r"""["']name["']\s*:\s*["']{name}["']|\b{name}\s*(?:\[ARGS\]|<\|tool_call_argument)|<function={name}>"""
    r"""|call:{name}\{{|functions\.{name}\b|(?:<tool_call>|\[TOOL_CALLS\]|▁sep｜>)\s*{name}\b"""
    r"""|invoke name="{name}"|^\W*{name}\("""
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
