"""Anthropic's Messages API."""

import json

from tests.support.fake_service.chat import event, text_of
from tests.support.fake_service.exchange import Call, Said, ToolUse, count_tokens, pieces, require

FIELDS = {"model", "messages", "system", "stream", "max_tokens", "thinking", "output_config", "tools"}
FIELDS |= {"cache_control", "temperature", "top_p", "top_k", "metadata"}
ALL_EFFORTS = {"low", "medium", "high", "xhigh", "max"}
MODELS = {
    "haiku-4-5": ({"enabled", "disabled"}, set(), 64_000),
    "sonnet-4-6": ({"adaptive", "disabled"}, ALL_EFFORTS - {"xhigh"}, 128_000),
    "sonnet-5-5": ({"adaptive", "between_tools"}, ALL_EFFORTS, 128_000),
    "": ({"adaptive"}, ALL_EFFORTS, 128_000),
}
"""Thinking types, efforts and the most output, by a part of the name."""


def typed(kind, **fields):
    return event({"type": kind, **fields}, kind)


def signed(thinking):
    return f"signed-{len(thinking)}"


class AnthropicFormat:
    content_type = "text/event-stream"
    ping = typed("ping")

    def read(self, provider, body, headers):
        require(not body.keys() - FIELDS, f"{sorted(body.keys() - FIELDS)}: Extra inputs are not permitted")
        version = headers.get("anthropic-version")
        require(version in ("2023-06-01", "2026-10-21"), "anthropic-version: header is required")
        modes, efforts, most = next(row for part, row in MODELS.items() if part in body["model"])
        cap, thinking = body["max_tokens"], body.get("thinking", {})
        mode, effort = thinking.get("type"), body.get("output_config", {}).get("effort")
        require(cap <= most, f"max_tokens: {cap} > {most}, which is the maximum allowed")
        require(mode is None or mode in modes, f'"thinking.type.{mode}" is not supported for this model.')
        require(effort is None or effort in efforts, f"This model does not support effort level '{effort}'.")
        if mode == "enabled":
            require(1024 <= thinking["budget_tokens"] < cap, "thinking.budget_tokens is out of range")
        may_sample = version == "2023-06-01" and "disabled" in modes and mode in (None, "disabled")
        require(may_sample or "temperature" not in body, "`temperature` is not supported for this model.")
        return Call(
            provider=provider,
            model=body["model"],
            system=body.get("system", ""),
            messages=_history(body["messages"]),
            level="none" if mode in ("disabled", "between_tools") else effort,
            seed=None,
            schema=body.get("output_config", {}).get("format", {}).get("schema"),
            tools=[tool["name"] for tool in body.get("tools", ()) if "input_schema" in tool],
            body=body,
        )

    def events(self, call, answer, size):
        blocks = []
        if answer.reasoning:
            deltas = [{"type": "thinking_delta", "thinking": p} for p in pieces(answer.reasoning, size)]
            deltas.append({"type": "signature_delta", "signature": signed(answer.reasoning)})
            blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, deltas))
        if answer.text:
            deltas = [{"type": "text_delta", "text": piece} for piece in pieces(answer.text, size)]
            blocks.append(({"type": "text", "text": ""}, deltas))
        for use in answer.tool_calls:
            deltas = [{"type": "input_json_delta", "partial_json": p} for p in pieces(use.arguments, size)]
            blocks.append(({"type": "tool_use", "id": use.id, "name": use.name, "input": {}}, deltas))
        prompt, visible, reasoning = count_tokens(call, answer)
        cached = prompt // 2 if "cache_control" in call.body else 0
        usage = {"input_tokens": prompt - cached, "cache_read_input_tokens": cached, "output_tokens": 1}
        events = [typed("message_start", message={"usage": usage})]
        for index, (block, deltas) in enumerate(blocks):
            events.append(typed("content_block_start", index=index, content_block=block))
            events += [typed("content_block_delta", index=index, delta=delta) for delta in deltas]
            events.append(typed("content_block_stop", index=index))
        natural = "tool_use" if answer.tool_calls else "end_turn"
        reason = {"stop": natural, "length": "max_tokens", "filtered": "refusal"}.get(answer.finish)
        usage = {
            "output_tokens": visible + reasoning,
            "output_tokens_details": {"thinking_tokens": reasoning},
        }
        ending = typed("message_delta", delta={"stop_reason": reason or answer.finish}, usage=usage)
        return [*events, ending, typed("message_stop")]

    def error_body(self, provider, fault):
        return {"type": "error", "error": {"type": "api_error", "message": fault.message}}

    def error_event(self, fault):
        return typed("error", error={"type": "overloaded_error", "message": fault.message})


def _history(messages):
    require(messages[0]["role"] == messages[-1]["role"] == "user", "The conversation must end with the user.")
    said, waiting = [], []
    for message in messages:
        require(message["role"] in ("user", "assistant"), "Unexpected role.")
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        require(blocks, "All messages must have non-empty content.")
        for block in blocks:
            require(block.get("text", "x").strip(), "Text content blocks must contain non-whitespace text.")
            if block["type"] == "thinking":
                require(
                    block["signature"] == signed(block["thinking"]), "Invalid `signature` in `thinking` block"
                )
        results = [block for block in blocks if block["type"] == "tool_result"]
        require(
            [block["tool_use_id"] for block in results] == waiting, "Each tool_use needs its tool_result."
        )
        uses = [block for block in blocks if block["type"] == "tool_use"]
        require(all(isinstance(use["input"], dict) for use in uses), "Input should be a valid dictionary")
        waiting = [use["id"] for use in uses]
        said += [Said("tool", block["content"]) for block in results]
        if len(results) < len(blocks):
            calls = tuple(ToolUse(use["name"], json.dumps(use["input"]), use["id"]) for use in uses)
            said.append(Said(message["role"], text_of(blocks), calls))
    return said
