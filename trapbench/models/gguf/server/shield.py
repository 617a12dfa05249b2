"""Keeps a message from passing for a prompt's structure: llama-server reads special tokens anywhere."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from trapbench.core.records import ToolCall
from trapbench.models.gguf.special_tokens import first_characters
from trapbench.models.loose_json import map_strings
from trapbench.models.protocol import ChatMessage, Request

_JOINER = "\u2060"
"""An invisible character, which breaks up a token's text."""


class Shield:
    def __init__(self, special_texts: Sequence[str]) -> None:
        self._special = first_characters(special_texts)
        self._special_texts = special_texts

    def around(self, request: Request) -> Request:
        tools = (
            replace(
                tool,
                description=self._text(tool.description),
                parameters=map_strings(tool.parameters, self._text),
            )
            for tool in request.tools
        )
        messages = map(self._message, request.messages)
        return replace(
            request, system=self._text(request.system), messages=tuple(messages), tools=tuple(tools)
        )

    def removed(self, reply: str, shows_its_end: bool) -> str:
        """A judge may quote the joiner. A server that passes on every token also shows the last."""
        if shows_its_end:
            reply = min((reply.removesuffix(text) for text in self._special_texts), key=len, default=reply)
        return reply.replace(_JOINER, "").strip()

    def _text(self, text: str) -> str:
        return self._special.sub(lambda first: first[0] + _JOINER, text)

    def _message(self, message: ChatMessage) -> ChatMessage:
        return replace(
            message,
            text=self._text(message.text),
            reasoning=self._text(message.reasoning),
            tool_calls=tuple(map(self._call, message.tool_calls)),
            shared=None,
        )

    def _call(self, call: ToolCall) -> ToolCall:
        arguments = call.arguments
        with suppress(ValueError, RecursionError):  # an escape could hide a token's text
            arguments = json.dumps(json.loads(arguments), ensure_ascii=False)
        return call.model_copy(update={"name": self._text(call.name), "arguments": self._text(arguments)})
