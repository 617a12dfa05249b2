"""Finds out whether a chat template thinks, and which of its variables set each level."""

import re
from typing import Any

from trapbench.core.model_spec import LEVELS, Level
from trapbench.models.gguf.messages import Thinking
from trapbench.models.gguf.template import TRIAL, Template
from trapbench.models.reasoning import MARKERS, Markers

_OTHER_CLOSING = re.compile(r"</([\w:|]*think[\w:|]*)>")
_SWITCHES = ("enable_thinking", "thinking")
_EFFORT = "reasoning_effort"
_COMMON_EFFORTS = ("low", "medium", "high")
_EFFORTS: dict[Level, tuple[str, ...]] = {
    "off": ("none", "no_think", "minimal", "low"),
    "low": ("low",),
    "medium": ("medium", "high"),
    "high": ("high",),
    "max": ("max", "xhigh", "high"),
}
"""For each level, the first of these that the template takes."""


def find_thinking(template: Template) -> Thinking | None:
    markers = _markers(template.source + template.attempt(TRIAL))
    return markers and Thinking(markers, {level: _switches(template, level) for level in LEVELS})


def _markers(text: str) -> Markers | None:
    for markers in MARKERS.values():
        if markers.opening in text or markers.closing in text:
            return markers
    if tag := _OTHER_CLOSING.search(text):
        return Markers(f"<{tag[1]}>", tag[0])
    return None


def _switches(template: Template, level: Level) -> dict[str, Any]:
    switch = next((name for name in _SWITCHES if _matters(template, {}, name, (True, False))), None)
    variables: dict[str, Any] = {switch: level != "off"} if switch else {}
    known = [effort for efforts in _EFFORTS.values() for effort in efforts if _knows(template, effort)]
    if not (switch and level == "off") and _matters(template, variables, _EFFORT, tuple(known)):
        for effort in _EFFORTS[level]:
            if effort in known and template.attempt(TRIAL, variables | {_EFFORT: effort}):
                return variables | {_EFFORT: effort}
    return variables


def _matters(template: Template, variables: dict[str, Any], name: str, values: tuple[Any, ...]) -> bool:
    prompts = {template.attempt(TRIAL, variables | {name: value}) for value in values}
    return len(prompts - {""}) > 1


def _knows(template: Template, effort: str) -> bool:
    """Some templates pass any word on to the model, so an unusual one counts only where they name it."""
    return effort in _COMMON_EFFORTS or bool(re.search(f"[\"']{effort}[\"']", template.source))
