"""Ollama's own API. Its OpenAI-style one cannot set the context, and drops old turns without a word."""

from dataclasses import dataclass

from trapbench.core.records import Usage
from trapbench.models.loose_json import Json, count
from trapbench.models.protocol import ChatMessage
from trapbench.models.remote.partial_reply import PartialReply
from trapbench.models.remote.wires.base import Wire, arguments_of, as_written
from trapbench.models.remote.wires.chat import chat_body

_LOOP_PIECES = 30
"""After so many equal pieces, an older Ollama closes the stream without a word."""


@dataclass
class OllamaWire(Wire):
    path = "/api/chat"
    cap_field = "options.num_predict"
    temperature_field = "options.temperature"
    context_field = "options.num_ctx"

    _last_piece: str = ""
    _repeats: int = 0

    def body(self) -> Json:
        names = {call.id: call.name for message in self.messages for call in message.tool_calls}
        messages = [_message(message, names) for message in self.messages]
        return chat_body(self, messages) | {"truncate": False, "shift": False}

    def schema_fields(self, schema: Json) -> Json:
        return {"format": schema}

    def read(self, event: Json, partial: PartialReply) -> None:
        message = event.get("message") or {}
        partial.note_source(event.get("model"))
        piece = f"{message.get('thinking') or ''}{message.get('content') or ''}"
        if piece:
            self._repeats = self._repeats + 1 if piece.strip() == self._last_piece else 1
            self._last_piece = piece.strip()
        if thought := message.get("thinking"):
            partial.add_reasoning(thought)
        if text := message.get("content"):
            partial.add_text(text)
        for call in message.get("tool_calls") or ():
            name, arguments = call["function"]["name"], as_written(call["function"].get("arguments"))
            # Each call comes whole, so each takes a new slot.
            partial.add_to_call(object(), call_id=call.get("id") or "", name=name, arguments=arguments)
        if event.get("done"):
            partial.finish = "length" if event.get("done_reason") == "length" else "stop"
            partial.ended = True
            partial.usage = Usage(
                prompt_tokens=count(event, "prompt_eval_count"), output_tokens=count(event, "eval_count")
            )

    def ends_in_loop(self) -> bool:
        return self._repeats >= _LOOP_PIECES


def _message(message: ChatMessage, tool_names: dict[str, str]) -> Json:
    written: Json = {"role": message.role, "content": message.text}
    if message.answers_call:
        written |= {"tool_call_id": message.answers_call, "tool_name": tool_names.get(message.answers_call)}
    if message.tool_calls:
        written["tool_calls"] = [
            {"id": call.id, "function": {"name": call.name, "arguments": arguments_of(call)}}
            for call in message.tool_calls
        ]
        if message.reasoning:
            written["thinking"] = message.reasoning
    return written
