"""Anthropic's Messages API."""

from dataclasses import dataclass, field
from itertools import groupby

from trapbench.core.records import Finish, Usage
from trapbench.models.loose_json import Json, count, dig, items
from trapbench.models.protocol import ChatMessage
from trapbench.models.remote.faults import FaultError, Kind
from trapbench.models.remote.partial_reply import PartialReply
from trapbench.models.remote.wires.base import Wire, arguments_of, as_written, text_blocks

_VERSION = "2026-10-21"
_LAST_VERSION_WITH_SAMPLING = "2023-06-01"
_FINISHES: dict[str, Finish] = {"max_tokens": "length", "refusal": "filtered"}


@dataclass
class AnthropicWire(Wire):
    path = "messages"

    _blocks: dict[int, Json] = field(default_factory=dict)
    _usage: Json = field(default_factory=dict)

    @staticmethod
    def service_headers(key: str | None) -> dict[str, str]:
        return {"anthropic-version": _VERSION} | ({"x-api-key": key} if key else {})

    def body(self) -> Json:
        # The results of parallel tool calls must share one user message.
        turns = groupby(self.messages, key=lambda message: message.role == "assistant")
        messages = [
            {"role": "assistant" if is_model else "user", "content": _content(list(run))}
            for is_model, run in turns
        ]
        body: Json = {"model": self.model, "messages": messages, "stream": True}
        if self.system:
            body["system"] = self.system
        if self.tools:
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
                for tool in self.tools
            ]
        return body

    def headers(self, body: Json) -> dict[str, str]:
        sampled = body.keys() & {"temperature", "top_p", "top_k"}
        return {"anthropic-version": _LAST_VERSION_WITH_SAMPLING} if sampled else {}

    def schema_fields(self, schema: Json) -> Json:
        return {"output_config.format": {"type": "json_schema", "schema": schema}}

    def read(self, event: Json, partial: PartialReply) -> None:
        match event.get("type"):
            case "message_start":
                partial.note_source(dig(event, "message.model"))
                self._count(dig(event, "message.usage"), partial)
            case "content_block_start":
                self._start(event["index"], event["content_block"], partial)
            case "content_block_delta":
                self._continue(event.get("index", 0), event["delta"], partial)
            case "message_delta":
                self._count(event.get("usage"), partial)
                if reason := dig(event, "delta.stop_reason"):
                    partial.finish = _finish(reason)
            case "message_stop":
                partial.ended = True

    def _start(self, index: int, block: Json, partial: PartialReply) -> None:
        self._blocks[index] = dict(block)
        if block["type"] == "tool_use":
            arguments = as_written(block.get("input") or None)
            partial.add_to_call(index, call_id=block["id"], name=block["name"], arguments=arguments)
        elif block["type"] == "text":
            partial.add_text(block.get("text", ""))

    def _continue(self, index: int, delta: Json, partial: PartialReply) -> None:
        block = self._blocks.get(index, {})
        match delta["type"]:
            case "text_delta":
                partial.add_text(delta["text"])
            case "input_json_delta" if block.get("type") == "tool_use":  # and not a tool of the server's own
                partial.add_to_call(index, arguments=delta["partial_json"])
            case "thinking_delta":
                partial.add_reasoning(delta["thinking"])
        if self.tools:
            for name in delta.keys() & {"text", "thinking", "signature"}:
                block[name] = block.get(name, "") + delta[name]

    def _count(self, usage: Json | None, partial: PartialReply) -> None:
        self._usage |= {name: value for name, value in (usage or {}).items() if value is not None}
        fresh, cached = count(self._usage, "input_tokens"), count(self._usage, "cache_read_input_tokens")
        written = count(self._usage, "cache_creation_input_tokens")
        partial.usage = Usage(
            prompt_tokens=None if fresh is None else fresh + (cached or 0) + (written or 0),
            cached_tokens=cached,
            cache_write_tokens=written,
            output_tokens=count(self._usage, "output_tokens"),
            reasoning_tokens=count(self._usage, "output_tokens_details.thinking_tokens"),
        )

    def replay(self) -> Json | None:
        """Signed thoughts must go back in their places among the other blocks."""
        if not (self.tools and any(map(_is_signed, self._blocks.values()))):
            return None
        return {
            "blocks": [
                block
                for block in self._blocks.values()
                if _is_signed(block) or block.get("text") or block["type"] == "tool_use"
            ]
        }


def _is_signed(block: Json) -> bool:
    return bool(block.get("signature") or block.get("data"))


def _finish(reason: str) -> Finish:
    if reason == "model_context_window_exceeded":
        raise FaultError(Kind.OVERFLOW, reason)
    if reason == "schema_enforcement_failed":
        raise FaultError(Kind.REJECTED, "the schema could not be enforced")
    return _FINISHES.get(reason, "stop")


def _content(messages: list[ChatMessage]) -> str | list[Json]:
    blocks = [block for message in messages for block in _blocks(message)]
    return blocks[0]["text"] if [block["type"] for block in blocks] == ["text"] else blocks


def _blocks(message: ChatMessage) -> list[Json]:
    if message.role == "tool":
        result = {"type": "tool_result", "tool_use_id": message.answers_call, "content": message.text}
        return [result | {"is_error": message.failed}]
    uses = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments_of(call)}
        for call in message.tool_calls
    ]
    if blocks := items(message.replay, "blocks"):
        by_id = {use["id"]: use for use in uses}
        return [by_id.get(block.get("id"), block) for block in blocks]
    return [
        *items(message.replay, "thinking_blocks"),
        *text_blocks(message),
        *uses,
    ]  # as release 768a1cc stored it
