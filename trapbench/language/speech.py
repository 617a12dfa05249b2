"""How a reply sets its speech and its actions apart."""

import re

QUOTED = re.compile(
    r"""„[^„“”"]*[“”"]|„[^„\n]*|[“”][^“”\n]*[“”]?|"[^"\n]*"?|»[^»«\n]*«?|«[^»«\n]*»?"""
    r"""|(?<![^\s*(])[‚‘'](?=\w)(?:[^‚‘’'\n]|(?<=\w)['’](?=\w)){1,400}[‘’'](?!\w)"""
)
STARRED = re.compile(r"(?<!\*)\*(?![*\s])(?:[^*\n]|\*\*)+\*?|(?<!\w)_[^_\n]+_|\[[^\[\]\n]+\]")
DASHED_LINE = re.compile(r"^[ \t]*(?:[—–―]|-(?= ))[^\n]*", re.MULTILINE)


def spoken_characters(text: str) -> bytearray:
    """1 for each that is surely or probably speech: in quotes, after a dash, or beside starred actions."""
    said = [found.span() for pattern in (QUOTED, DASHED_LINE) for found in pattern.finditer(text)]
    actions = [] if said else [found.span() for found in STARRED.finditer(text)]
    spoken = bytearray([bool(actions)]) * len(text)
    for start, end in said or actions:
        spoken[start:end] = bytes([bool(said)]) * (end - start)
    return spoken
