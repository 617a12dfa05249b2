"""Fills in the macros of a character card, in the same way for every sample."""

import re

from trapbench.core.names import with_names

_INNERMOST = re.compile(r"\{\{((?:(?!\{\{|\}\}).){0,20000})\}\}", re.DOTALL)
_OLD_CHARACTER, _OLD_PLAYER = re.compile("<(?:bot|char)>", re.IGNORECASE), re.compile("<user>", re.IGNORECASE)
_CALL = re.compile(r"\s*(//|\w*)\s*:{0,2}(.*)", re.DOTALL)
_SILENT = ("//", "comment", "hidden_key", "noop", "trim", "original")
_DEEPEST = 5


class Macros:
    def __init__(self, character: str, player: str) -> None:
        self._character, self._player = character, player
        self.dropped: list[str] = []
        """The names of those that only a chat program could fill."""
        self.has_chosen = False
        """Some would have been drawn at random."""

    def fill(self, text: str) -> str:
        text = _OLD_PLAYER.sub("{{user}}", _OLD_CHARACTER.sub("{{char}}", text.replace("\r\n", "\n")))
        text = with_names(text, self._character, self._player)
        for _ in range(_DEEPEST):
            text = _INNERMOST.sub(self._value, text)
        return text.strip()

    def _value(self, macro: re.Match[str]) -> str:
        call = _CALL.fullmatch(macro[1])
        assert call
        name, argument = call[1].lower(), call[2].strip()
        if name in ("random", "pick"):
            self.has_chosen = True
            return (
                re.split("::" if "::" in argument else r"(?<!\\),", argument)[0].replace("\\,", ",").strip()
            )
        if name == "roll" and (dice := re.fullmatch(r"(?:(\d{0,3})[dD])?(\d{1,9})", argument)):
            self.has_chosen = True
            return str(int(dice[1] or 1) * (int(dice[2]) + 1) // 2)
        if name not in (*_SILENT, "reverse", "newline"):
            # Some authors put a name or a list of traits in double braces.
            if macro[1].strip()[:1].isupper() and not macro[1].isupper():
                return macro[1]
            self.dropped += [] if name in self.dropped else [name]
        return {"reverse": argument[::-1], "newline": "\n"}.get(name, "")
