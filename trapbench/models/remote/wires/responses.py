"""OpenAI's Responses API, the only one of theirs that takes the effort "max"."""

from dataclasses import dataclass, field

from trapbench.core.records import Usage
from trapbench.models.loose_json import Json, count, dig, items
from trapbench.models.protocol import ChatMessage
from trapbench.models.remote import faults
from trapbench.models.remote.partial_reply import PartialReply
from trapbench.models.remote.wires.base import Wire, written_arguments_of


@dataclass
class ResponsesWire(Wire):
    path = "responses"
    cap_field = "max_output_tokens"

    _refused: bool = False
    _spoken: bool = False
    _replay: Json = field(default_factory=dict)

    def body(self) -> Json:
        history = [item for message in self.messages for item in _items(message)]
        body = {"model": self.model, "input": history, "stream": True, "store": False}
        if self.system:
            body["instructions"] = self.system
        if self.tools:
            # Strict, the default here, would make every optional parameter required.
            functions = (tool.as_function()["function"] for tool in self.tools)
            body["tools"] = [{"type": "function", **function, "strict": False} for function in functions]
        return body

    def extras(self) -> Json:
        return {"include": ["reasoning.encrypted_content"]} if self.tools else {}

    def schema_fields(self, schema: Json) -> Json:
        return {"text.format": {"type": "json_schema", "name": "answer", "strict": True, "schema": schema}}

    def read(self, event: Json, partial: PartialReply) -> None:
        match event.get("type", "").removeprefix("response."):
            case "output_text.delta":
                partial.add_text(event["delta"])
            case "refusal.delta":
                self._refused = True
                partial.add_text(event["delta"])
            case "reasoning_summary_text.delta" | "reasoning_text.delta":
                partial.add_reasoning(event["delta"])
            case "reasoning_summary_part.done":
                partial.add_reasoning("\n\n")
            case "output_item.added" if self._spoken and event["item"]["type"] == "message":
                partial.add_text("\n\n")
            case "output_item.done":
                self._read_item(event["item"], partial)
            case "completed" | "incomplete" as ending:
                self._end(event["response"], ending, partial)
            case "failed":
                raise faults.from_event(event["response"])

    def _read_item(self, item: Json, partial: PartialReply) -> None:
        if item["type"] == "function_call":
            call_id = item["call_id"]
            partial.add_to_call(call_id, call_id=call_id, name=item["name"], arguments=item["arguments"])
        elif item["type"] == "message":
            self._spoken = True
            if item.get("phase"):
                self._replay["phase"] = item["phase"]
        elif self.tools and item.get("encrypted_content"):
            self._replay.setdefault("reasoning_items", []).append(item)

    def _end(self, response: Json, ending: str, partial: PartialReply) -> None:
        if self._refused or dig(response, "incomplete_details.reason") == "content_filter":
            partial.finish = "filtered"
        else:
            partial.finish = "stop" if ending == "completed" else "length"
        partial.ended = True
        partial.note_source(response.get("model"))
        partial.usage = Usage(
            prompt_tokens=count(response, "usage.input_tokens"),
            cached_tokens=count(response, "usage.input_tokens_details.cached_tokens"),
            output_tokens=count(response, "usage.output_tokens"),
            reasoning_tokens=count(response, "usage.output_tokens_details.reasoning_tokens"),
        )

    def replay(self) -> Json | None:
        return self._replay or None


def _items(message: ChatMessage) -> list[Json]:
    if message.role == "tool":
        return [{"type": "function_call_output", "call_id": message.answers_call, "output": message.text}]
    written = list(items(message.replay, "reasoning_items"))
    if message.text:
        phase = dig(message.replay, "phase")
        written.append({"role": message.role, "content": message.text} | ({"phase": phase} if phase else {}))
    return written + [
        {
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": written_arguments_of(call),
        }
        for call in message.tool_calls
    ]
