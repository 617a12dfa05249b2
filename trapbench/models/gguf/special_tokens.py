"""The tokens that give a prompt its structure. Inside a message, their text must stay text."""

import re
from collections.abc import Iterable


def first_characters(texts: Iterable[str]) -> re.Pattern[str]:
    """Matches the first character of each of these texts, wherever they overlap."""
    rests: dict[str, list[str]] = {}
    for text in texts:
        if len(text) > 1:
            rests.setdefault(text[0], []).append(re.escape(text[1:]))
    options = [f"{re.escape(first)}(?={'|'.join(rest)})" for first, rest in rests.items()]
    return re.compile("|".join(options) or "(?!)")
