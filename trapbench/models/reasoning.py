"""Splits the reasoning that a model writes inline from the reply that a user would see."""

import re
from typing import NamedTuple

from trapbench.models.protocol import Delta


class Markers(NamedTuple):
    opening: str
    closing: str


_HARMONY_ANSWER = "<|channel|>final<|message|>"

MARKERS: dict[str, Markers] = {
    "qwen": Markers("<think>", "</think>"),
    "mistral": Markers("[THINK]", "[/THINK]"),
    "seed": Markers("<seed:think>", "</seed:think>"),
    "gemma": Markers("<|channel>thought", "<channel|>"),
    "harmony": Markers("<|channel|>analysis<|message|>", f"<|end|><|start|>assistant{_HARMONY_ANSWER}"),
    "gemini": Markers("<thought>", "</thought>"),
    "kimi": Markers("◁think▷", "◁/think▷"),
}
"""By family. DeepSeek, GLM and many others use Qwen's."""

_OPENINGS = frozenset(markers.opening for markers in MARKERS.values())
# A Harmony model that skips its analysis starts with the answer's header alone.
_ALL = sorted({marker for markers in MARKERS.values() for marker in markers} | {_HARMONY_ANSWER})
_MARKER = re.compile("|".join(map(re.escape, _ALL)))
_BEGINNINGS = frozenset(marker[:length] for marker in _ALL for length in range(1, len(marker)))
_FIRST_CHARACTER = re.compile("|".join(sorted({re.escape(marker[0]) for marker in _ALL})))
_LONGEST = max(map(len, _ALL))


class ReasoningSplitter:
    """Takes a reply in pieces of any size; the result does not depend on where they are cut.

    A thought that is never closed stays reasoning. A close with no opening turns all text before it
    into reasoning, since many templates put the opening into the prompt; pass `inside` when that is known.
    """

    def __init__(self, inside: bool = False) -> None:
        self._inside = inside
        self._held = ""
        self._text: list[str] = []
        self._reasoning: list[str] = []

    def feed(self, piece: str) -> list[Delta]:
        """What can be shown now. An ending that may be the start of a marker is held back."""
        pending, self._held = self._held + piece, ""
        if not _FIRST_CHARACTER.search(pending):
            return self._add(pending)
        deltas: list[Delta] = []
        position = 0
        for marker in _MARKER.finditer(pending):
            deltas += self._add(pending[position : marker.start()])
            deltas += self._cross(marker.group())
            position = marker.end()
        undecided = _start_of_partial_marker(pending, position)
        self._held = pending[undecided:]
        return deltas + self._add(pending[position:undecided])

    def finish(self) -> tuple[str, str]:
        """The visible text and the reasoning, each without surrounding space."""
        self._add(self._held)
        self._held = ""
        return "".join(self._text).strip(), "".join(self._reasoning).strip()

    def _add(self, piece: str) -> list[Delta]:
        parts = self._reasoning if self._inside else self._text
        if not parts:
            piece = piece.lstrip()
        if not piece:
            return []
        parts.append(piece)
        return [Delta("reasoning" if self._inside else "text", piece)]

    def _cross(self, marker: str) -> list[Delta]:
        was_inside, self._inside = self._inside, marker in _OPENINGS
        if self._inside or was_inside or not self._text:
            return []
        self._reasoning += self._text
        self._text = []
        return [Delta("restart", "that was reasoning"), Delta("reasoning", "".join(self._reasoning))]


def _start_of_partial_marker(text: str, start: int) -> int:
    for candidate in _FIRST_CHARACTER.finditer(text, max(start, len(text) - _LONGEST)):
        if text[candidate.start() :] in _BEGINNINGS:
            return candidate.start()
    return len(text)


def split_reasoning(text: str, inside: bool = False) -> tuple[str, str]:
    """The visible text and the reasoning of a whole reply."""
    splitter = ReasoningSplitter(inside)
    splitter.feed(text)
    return splitter.finish()
