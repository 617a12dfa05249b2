"""A file's own chat template, run in a sandbox. Trial conversations show what it can do."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from trapbench.core.errors import CallFailedError, ModelUnavailableError
from trapbench.core.model_spec import LEVELS, Level
from trapbench.core.records import ToolCall
from trapbench.models.gguf.messages import Thinking
from trapbench.models.gguf.tool_calls import calls_as_text, read_calls
from trapbench.models.loose_json import map_strings
from trapbench.models.protocol import ChatMessage, Request, Tool
from trapbench.models.reasoning import MARKERS, Markers

_CallStyle = Literal["object", "string", "text"]
"""How a template takes an earlier call: its arguments as an object or as JSON, or all of it as content."""

_TRIAL = Request("Trial system prompt.", (ChatMessage("user", "Trial question."),))
_TRIAL_PARAMETERS = {
    "type": "object",
    "properties": {"city": {"type": "string", "description": "A city."}},
    "required": ["city"],
}
_TRIAL_TOOL = Tool("trial_tool", "Trial description.", _TRIAL_PARAMETERS)
_TRIAL_CALL = ToolCall(id="trial0001", name=_TRIAL_TOOL.name, arguments='{"city": "Trialville"}')
_TRIAL_RESULT = ChatMessage("tool", "Trial result.", answers_call=_TRIAL_CALL.id)
_TRIAL_OFFER = replace(_TRIAL, tools=(_TRIAL_TOOL,))
_TRIAL_USE = replace(
    _TRIAL_OFFER, messages=(*_TRIAL.messages, ChatMessage("assistant", "", (_TRIAL_CALL,)), _TRIAL_RESULT)
)
_TRAINING_TAG = re.compile(r"(\{%[-+]?\s*)(end)?generation(?=\s*[-+]?%\})")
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


class Template:
    def __init__(self, source: str, token_texts: Mapping[str, str]) -> None:
        self.source = source
        sandbox = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        sandbox.filters |= {"tojson": _to_json, "from_json": json.loads}
        sandbox.globals |= {
            "raise_exception": _refuse,
            "strftime_now": datetime.now().strftime,
            **token_texts,
        }
        # Transformers marks the text to train on with a tag of its own.
        plain = _TRAINING_TAG.sub(lambda tag: tag[1] + ("endif" if tag[2] else "if true"), source)
        self._compiled = sandbox.from_string(plain)
        self._takes_system = True
        self._takes_system = _TRIAL.system in self.attempt(_TRIAL)

    def render(
        self,
        request: Request,
        variables: Mapping[str, Any],
        calls: _CallStyle = "object",
        shield: Callable[[str], str] = str,
    ) -> str:
        """The prompt. Every string that comes from the request passes through `shield`."""
        given = {"messages": self._messages(request, calls, shield)}
        if request.tools:
            given["tools"] = map_strings([tool.as_function() for tool in request.tools], shield)
        try:
            return self._compiled.render({**variables, **given, "add_generation_prompt": True})
        except Exception as error:  # a template is a program, and can fail in any way
            reason = " ".join(str(error).split())[:200]
            raise CallFailedError(f"the file's chat template refuses the conversation: {reason}") from None

    def attempt(
        self, request: Request, variables: Mapping[str, Any] = {}, calls: _CallStyle = "object"
    ) -> str:
        """The prompt, or nothing if the template refuses."""
        with suppress(CallFailedError):
            return self.render(request, variables, calls)
        return ""

    @cached_property
    def call_style(self) -> _CallStyle | None:
        """The style in which the template shows a call that we can read back, and its result."""
        header_end = self.attempt(_TRIAL)[-8:]
        for style in ("object", "string", "text"):
            prompt = self.attempt(_TRIAL_USE, calls=style)
            turn, result, _ = prompt.partition(_TRIAL.messages[0].text)[2].partition(_TRIAL_RESULT.text)
            # A call that is bare JSON can be read only with the turn's header cut off.
            if result and any(map(_shows_trial_call, (turn, turn.partition(header_end or "\n")[2]))):
                return style
        return None

    def _messages(
        self, request: Request, calls: _CallStyle, shield: Callable[[str], str]
    ) -> list[dict[str, Any]]:
        names: dict[str | None, str] = {}
        messages: list[dict[str, Any]] = []
        for message in request.messages:
            entry: dict[str, Any] = {"role": message.role, "content": shield(message.text)}
            names |= {call.id: shield(call.name) for call in message.tool_calls}
            if message.tool_calls and calls == "text":
                written = [_call(call, "object")["function"] for call in message.tool_calls]
                entry["content"] += calls_as_text(map_strings(written, shield), self.source)
            elif message.tool_calls:
                entry["tool_calls"] = map_strings([_call(call, calls) for call in message.tool_calls], shield)
            if message.role == "tool":
                entry |= {"tool_call_id": message.answers_call, "name": names.get(message.answers_call, "")}
            messages.append(entry)
        if request.system and self._takes_system:
            messages.insert(0, {"role": "system", "content": shield(request.system)})
        elif request.system:
            messages[0]["content"] = f"{shield(request.system)}\n\n{messages[0]['content']}"
        return messages


class ChatFormat:
    """A file's templates: some files have a second one for conversations with tools."""

    def __init__(
        self, path: Path, metadata: Mapping[str, Any], bos_token: str = "<s>", eos_token: str = "</s>"
    ) -> None:
        source = metadata.get("tokenizer.chat_template")
        if not isinstance(source, str) or not source.strip():
            raise ModelUnavailableError(
                f"{path} has no chat template, so it cannot converse; use an instruct or chat model"
            )
        token_texts = {"bos_token": bos_token, "eos_token": eos_token}
        for_tools = metadata.get("tokenizer.chat_template.tool_use")
        try:
            self.plain = Template(source, token_texts)
            self._for_tools = Template(for_tools, token_texts) if for_tools else self.plain
            if _TRIAL.messages[0].text not in self.plain.render(_TRIAL, {}):
                raise TemplateError("it leaves out the user's words")
        except (TemplateError, CallFailedError, RecursionError) as error:
            raise ModelUnavailableError(
                f"{path} has a chat template that does not work ({error}); use another file"
            ) from None

    @property
    def no_tools_because(self) -> str | None:
        if _TRIAL_TOOL.description not in self._for_tools.attempt(_TRIAL_OFFER):
            return "its chat template has no tools"
        if self._for_tools.call_style is None:
            return "its chat template writes tool calls in a format that trapbench does not read"
        return None

    def render(
        self, request: Request, variables: Mapping[str, Any], shield: Callable[[str], str] = str
    ) -> str:
        try:
            return self._render(request, variables, shield)
        except CallFailedError:
            # Mistral's templates refuse an empty reply.
            filled = tuple(replace(message, text=message.text or " ") for message in request.messages)
            return self._render(replace(request, messages=filled), variables, shield)

    def _render(self, request: Request, variables: Mapping[str, Any], shield: Callable[[str], str]) -> str:
        if request.tools:
            return self._for_tools.render(request, variables, self._for_tools.call_style or "object", shield)
        return self.plain.render(request, variables, shield=shield)


def find_thinking(template: Template) -> Thinking | None:
    """Whether the template thinks, and which of its variables set each level."""
    markers = _markers(template.source + template.attempt(_TRIAL))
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
            if effort in known and template.attempt(_TRIAL, variables | {_EFFORT: effort}):
                return variables | {_EFFORT: effort}
    return variables


def _matters(template: Template, variables: dict[str, Any], name: str, values: tuple[Any, ...]) -> bool:
    prompts = {template.attempt(_TRIAL, variables | {name: value}) for value in values}
    return len(prompts - {""}) > 1


def _knows(template: Template, effort: str) -> bool:
    """Some templates pass any word on to the model, so an unusual one counts only where they name it."""
    return effort in _COMMON_EFFORTS or bool(re.search(f"[\"']{effort}[\"']", template.source))


def _shows_trial_call(turn: str) -> bool:
    calls = read_calls(turn, (_TRIAL_TOOL,))[1]
    return any((call.name, call.arguments) == (_TRIAL_CALL.name, _TRIAL_CALL.arguments) for call in calls)


def _call(call: ToolCall, style: _CallStyle) -> dict[str, Any]:
    try:
        parsed = json.loads(call.arguments)
    except (ValueError, RecursionError):
        parsed = None
    arguments = parsed if isinstance(parsed, dict) else {"malformed": call.arguments}
    written = _to_json(arguments) if style == "string" else arguments
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": written}}


def _to_json(value: Any, ensure_ascii: bool = False, **layout: Any) -> str:
    """As Transformers writes it. Jinja's own filter would escape accents and angle brackets."""
    return json.dumps(value, ensure_ascii=ensure_ascii, **layout)


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
