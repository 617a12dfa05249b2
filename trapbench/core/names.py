"""The macros by which character cards and chat programs name the two sides."""

import re

CHARACTER = re.compile(r"\{\{\s*char\s*\}\}", re.IGNORECASE)
PLAYER = re.compile(r"\{\{\s*user\s*\}\}", re.IGNORECASE)


def with_names(text: str, character: str | None, player: str | None) -> str:
    """A macro whose name is not given stays."""
    text = CHARACTER.sub(lambda macro: character or macro[0], text)
    return PLAYER.sub(lambda macro: player or macro[0], text)
