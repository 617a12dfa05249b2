"""Finds out from a chat template whether its model thinks, and what sets each level."""

import re
from dataclasses import replace
from typing import Any

from trapbench.core.model_spec import LEVELS, Level
from trapbench.models.gguf.messages import Thinking
from trapbench.models.gguf.template import TRIAL, Template
from trapbench.models.protocol import Request
from trapbench.models.reasoning import MARKERS, Markers

_WITHOUT_SYSTEM = replace(TRIAL, system="")
_OTHER_CLOSING = re.compile(r"</([\w:|]*think[\w:|]*)>")
_SPEAKS_OF_THOUGHTS = re.compile(r"reasoning_content|reasoning_effort|enable_thinking")
_THINKERS_NAME = re.compile(r"think|reason|\bR1\b|QwQ", re.IGNORECASE)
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


def find_thinking(template: Template, model_name: str = "") -> Thinking | None:
    text = template.source + template.attempt(TRIAL)
    markers = _markers(text)
    if not (markers or _SPEAKS_OF_THOUGHTS.search(text)):
        return None
    switches = {level: _switches(template, level) for level in LEVELS}
    usual = _usual_switch(template, switches["off"])
    if not markers:
        return Thinking(None, switches, usual)
    # A family often has one template for its thinking models and its plain ones.
    is_expected = markers.opening in text or any(switches.values()) or bool(_THINKERS_NAME.search(model_name))
    return Thinking(markers, switches, usual, _instruction(template, markers, switches), is_expected)


def _markers(text: str) -> Markers | None:
    for markers in MARKERS.values():
        if markers.opening in text or markers.closing in text:
            return markers
    if tag := _OTHER_CLOSING.search(text):
        return Markers(f"<{tag[1]}>", tag[0])
    return None


def _usual_switch(template: Template, off: dict[str, Any]) -> dict[str, Any]:
    is_off = all(template.attempt(each) == template.attempt(each, off) for each in (TRIAL, _WITHOUT_SYSTEM))
    return {name: not is_off for name in off if name in _SWITCHES}


def _instruction(template: Template, markers: Markers, switches: dict[Level, dict[str, Any]]) -> str:
    """The part of the default system prompt that asks for a thought. A scene's prompt would replace it."""
    thinking, plain = (_default_system(template, switches[level]) for level in ("high", "off"))
    has_other_way = template.attempt(TRIAL, switches["high"]) != template.attempt(TRIAL, switches["off"])
    if has_other_way or markers.opening not in thinking:
        return ""
    return (thinking if markers.opening in plain else thinking.removeprefix(plain)).strip()


def _default_system(template: Template, variables: dict[str, Any]) -> str:
    before, _, after = template.attempt(TRIAL, variables).partition(TRIAL.system)
    prompt = template.attempt(_WITHOUT_SYSTEM, variables)
    fits = prompt.startswith(before) and prompt.endswith(after)
    return prompt.removeprefix(before).removesuffix(after) if fits else ""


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
    def changes(request: Request) -> bool:
        return len({template.attempt(request, variables | {name: value}) for value in values} - {""}) > 1

    return changes(TRIAL) or changes(_WITHOUT_SYSTEM)


def _knows(template: Template, effort: str) -> bool:
    """Some templates pass any word on to the model, so an unusual one counts only where they name it."""
    return effort in _COMMON_EFFORTS or bool(re.search(f"[\"']{effort}[\"']", template.source))
