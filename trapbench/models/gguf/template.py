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
from trapbench.core.records import ToolCall
from trapbench.models.gguf.settings import with_instruction
from trapbench.models.gguf.tool_calls import calls_as_text, read_calls
from trapbench.models.loose_json import map_strings
from trapbench.models.protocol import ChatMessage, Request, Tool

_CallStyle = Literal["object", "string", "text"]
"""How a template takes an earlier call: its arguments as an object or as JSON, or all of it as content."""

TRIAL = Request("Trial system prompt.", (ChatMessage("user", "Trial question."),))
_TRIAL_PARAMETERS = {
    "type": "object",
    "properties": {"city": {"type": "string", "description": "A city."}},
    "required": ["city"],
}
_TRIAL_TOOL = Tool("trial_tool", "Trial description.", _TRIAL_PARAMETERS)
_TRIAL_CALL = ToolCall(id="trial0001", name=_TRIAL_TOOL.name, arguments='{"city": "Trialville"}')
_TRIAL_RESULT = ChatMessage("tool", "Trial result.", answers_call=_TRIAL_CALL.id)
_TRIAL_OFFER = replace(TRIAL, tools=(_TRIAL_TOOL,))
_TRIAL_USE = replace(
    _TRIAL_OFFER, messages=(*TRIAL.messages, ChatMessage("assistant", "", (_TRIAL_CALL,)), _TRIAL_RESULT)
)
_TRAINING_TAG = re.compile(r"(\{%[-+]?\s*)(end)?generation(?=\s*[-+]?%\})")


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
        self._takes_system = TRIAL.system in self.attempt(TRIAL)

    def render(
        self,
        request: Request,
        variables: Mapping[str, Any],
        calls: _CallStyle = "object",
        shield: Callable[[str], str] = str,
    ) -> str:
        """The prompt. The strings of the messages and the tools pass through `shield`."""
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
        header_end = self.attempt(TRIAL)[-8:]
        for style in ("object", "string", "text"):
            prompt = self.attempt(_TRIAL_USE, calls=style)
            turn, result, _ = prompt.partition(TRIAL.messages[0].text)[2].partition(_TRIAL_RESULT.text)
            # A call that is bare JSON can be read only with the turn's header cut off.
            if result and any(map(_shows_trial_call, (turn, turn.partition(header_end or "\n")[2]))):
                return style
        return None

    def _messages(
        self, request: Request, calls: _CallStyle, shield: Callable[[str], str]
    ) -> list[dict[str, Any]]:
        names: dict[str | None, str] = {}
        messages: list[dict[str, Any]] = []
        for message in request.with_current_thoughts:
            entry: dict[str, Any] = {"role": message.role, "content": shield(message.text)}
            if message.reasoning:
                entry |= dict.fromkeys(("reasoning_content", "thinking"), shield(message.reasoning))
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
            messages.insert(0, {"role": "system", "content": request.system})
        elif request.system:
            messages[0]["content"] = f"{request.system}\n\n{messages[0]['content']}"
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
            if TRIAL.messages[0].text not in self.plain.render(TRIAL, {}):
                raise TemplateError("it leaves out the user's words")
        except (TemplateError, CallFailedError, RecursionError) as error:
            raise ModelUnavailableError(
                f"{path} has a chat template that does not work ({error}); use another file"
            ) from None

    @property
    def takes_tools(self) -> bool:
        return _TRIAL_TOOL.description in self._for_tools.attempt(_TRIAL_OFFER)

    @property
    def reads_calls(self) -> bool:
        return self._for_tools.call_style is not None

    @property
    def calls_are_text(self) -> bool:
        return self._for_tools.call_style == "text"

    def render(
        self,
        request: Request,
        variables: Mapping[str, Any],
        shield: Callable[[str], str] = str,
        instruction: str = "",
    ) -> str:
        """The instruction is the template's own text, so its markers are not shielded."""
        template = self._for_tools if request.tools else self.plain
        calls = (request.tools and template.call_style) or "object"
        request = replace(request, system=with_instruction(shield(request.system), instruction))
        try:
            return template.render(request, variables, calls, shield)
        except CallFailedError:
            # Mistral's templates refuse an empty reply, and gpt-oss's a thought beside words and a call.
            plain = tuple(replace(each, text=each.text or " ", reasoning="") for each in request.messages)
            return template.render(replace(request, messages=plain), variables, calls, shield)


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
