"""OpenAI's Chat Completions, which most services and all local servers speak."""

import re
from dataclasses import dataclass, field
from typing import Any

from trapbench.core.records import Finish, Usage
from trapbench.models.loose_json import Json, amount, count, dig, items
from trapbench.models.protocol import ChatMessage
from trapbench.models.remote import faults
from trapbench.models.remote.faults import FaultError, Kind
from trapbench.models.remote.partial_reply import PartialReply
from trapbench.models.remote.wires.base import Wire, as_written, text_blocks, written_arguments_of

_LENGTH = re.compile("length|max_tokens", re.IGNORECASE)
_FILTERED = re.compile("filter|safety|prohibited|blocklist|recitation|refusal|sensitive", re.IGNORECASE)
_FAILED = {
    "error": Kind.PASSING,
    "abort": Kind.PASSING,
    "network_error": Kind.PASSING,
    "insufficient_system_resource": Kind.OVERLOAD,
}


@dataclass
class ChatWire(Wire):
    path = "chat/completions"

    _refused: bool = False
    _thinking_in_content: bool = False
    _thought_signature: str = ""
    _details: list[Json] = field(default_factory=list)
    _call_ids: dict[Any, str] = field(default_factory=dict)
    _signatures: Json = field(default_factory=dict)

    def body(self) -> Json:
        return chat_body(self, [self._message(message) for message in self.messages])

    def extras(self) -> Json:
        return {"stream_options": {"include_usage": True}}

    def schema_fields(self, schema: Json) -> Json:
        described = {"name": "answer", "strict": True, "schema": schema}
        return {"response_format": {"type": "json_schema", "json_schema": described}}

    def _message(self, message: ChatMessage) -> Json:
        written: Json = {
            "role": message.role,
            "content": text_blocks(message) if message.shared else message.text,
        }
        if message.role == "tool":
            written["tool_call_id"] = message.answers_call
        if message.role != "assistant":
            return written
        if self.reasoning_back:
            written["reasoning_content"] = message.reasoning
        if details := items(message.replay, "reasoning_details"):
            written["reasoning_details"] = details
        if message.reasoning and dig(message.replay, "thinking_in_content"):
            thought = {"type": "thinking", "thinking": [{"type": "text", "text": message.reasoning}]}
            signature = dig(message.replay, "thought_signature")
            written["content"] = [{**thought, "signature": signature} if signature else thought]
            if message.text:
                written["content"].append({"type": "text", "text": message.text})
        signatures = dig(message.replay, "signatures") or {}
        for call in message.tool_calls:
            function = {"name": call.name, "arguments": written_arguments_of(call)}
            signature = {"extra_content": signatures[call.id]} if call.id in signatures else {}
            written.setdefault("tool_calls", []).append(
                {"id": call.id, "type": "function", "function": function, **signature}
            )
        return written

    def read(self, event: Json, partial: PartialReply) -> None:
        partial.note_source(event.get("model"), event.get("provider"))
        if usage := event.get("usage"):
            partial.usage = _usage(usage)
        for choice in (event.get("choices") or ())[:1]:
            if choice.get("error"):
                raise faults.from_event(choice)
            self._read_delta(choice.get("delta") or choice.get("message") or {}, partial)
            if reason := choice.get("finish_reason"):
                partial.finish = self._finish(reason)

    def _read_delta(self, delta: Json, partial: PartialReply) -> None:
        details = delta.get("reasoning_details") or ()
        thought = delta.get("reasoning_content") or delta.get("reasoning")
        if thought := thought or "".join(part.get("text") or part.get("summary") or "" for part in details):
            partial.add_reasoning(thought)
        if self.tools:
            for detail in details:
                self._keep_detail(detail)
        if content := delta.get("content"):
            self._read_content(content, partial)
        if refusal := delta.get("refusal"):
            self._refused = True
            partial.add_text(refusal)
        for call in delta.get("tool_calls") or ():
            self._read_call(call, partial)

    def _read_content(self, content: Any, partial: PartialReply) -> None:
        if isinstance(content, str):
            partial.add_text(content)
            return
        for part in content:
            if part.get("type") == "thinking":
                self._thinking_in_content = True
                self._thought_signature = part.get("signature") or self._thought_signature
                partial.add_reasoning("".join(inner.get("text", "") for inner in part["thinking"]))
            elif part.get("type") == "text":
                partial.add_text(part["text"])

    def _keep_detail(self, detail: Json) -> None:
        """Joins the pieces of a block of reasoning, which its signature covers as a whole."""
        last = self._details[-1] if self._details else {}
        words = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail.get("type", ""))
        if words and all(last.get(name) == detail.get(name) for name in ("type", "index")):
            whole = (last.get(words) or "") + (detail.get(words) or "")
            last.update({name: value for name, value in detail.items() if value}, **{words: whole})
        else:
            self._details.append(dict(detail))

    def _read_call(self, call: Json, partial: PartialReply) -> None:
        # Gemini gives parallel calls no index, or all the same one; only a new id tells them apart.
        index = call.get("index")
        function = call.get("function") or {}
        if call.get("id") and (function.get("name") or index not in self._call_ids):
            self._call_ids[index] = call["id"]
        call_id = self._call_ids.setdefault(index, "")
        partial.add_to_call(
            (index, call_id),
            call_id=call_id,
            name=function.get("name") or "",
            arguments=as_written(function.get("arguments")),
        )
        if signature := call.get("extra_content"):
            self._signatures[call_id] = signature

    def _finish(self, reason: str) -> Finish:
        # Gemini calls a botched tool call a filter, but nothing was refused.
        if kind := Kind.PASSING if "malformed" in reason.lower() else _FAILED.get(reason):
            raise FaultError(kind, f'the reply ended with "{reason}"')
        if self._refused or _FILTERED.search(reason):
            return "filtered"
        return "length" if _LENGTH.search(reason) else "stop"

    def replay(self) -> Json | None:
        kept = {
            "reasoning_details": self._details,
            "signatures": self._signatures,
            "thinking_in_content": self._thinking_in_content,
            "thought_signature": self._thought_signature,
        }
        return {name: value for name, value in kept.items() if value} or None


def chat_body(wire: Wire, messages: list[Json]) -> Json:
    """The frame around the written messages, which Ollama's own API shares."""
    system = [{"role": "system", "content": wire.system}] if wire.system else []
    body = {"model": wire.model, "messages": system + messages, "stream": True}
    if wire.tools:
        body["tools"] = [tool.as_function() for tool in wire.tools]
    return body


def _usage(usage: Json) -> Usage:
    prompt, output = count(usage, "prompt_tokens"), count(usage, "completion_tokens")
    reasoning = count(usage, "completion_tokens_details.reasoning_tokens")
    cached = count(usage, "prompt_tokens_details.cached_tokens")
    if prompt is not None and cached and cached > prompt:
        prompt += cached  # it counts only the part that it had to read
    # Gemini counts thinking in the total alone.
    if prompt is not None and output is not None:
        uncounted = (count(usage, "total_tokens") or 0) - prompt - output
        if uncounted > 0:
            output, reasoning = output + uncounted, reasoning or uncounted
    cost = amount(dig(usage, "cost"))
    if cost is not None and dig(usage, "is_byok"):
        # With the user's own key for the provider, OpenRouter's cost is only its fee.
        cost += amount(dig(usage, "cost_details.upstream_inference_cost")) or 0
    return Usage(
        prompt_tokens=prompt,
        cached_tokens=count(usage, "prompt_cache_hit_tokens") if cached is None else cached,
        cache_write_tokens=count(usage, "prompt_tokens_details.cache_write_tokens"),
        output_tokens=output,
        reasoning_tokens=reasoning,
        cost=cost,
    )
