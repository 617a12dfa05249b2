"""Chat Completions, in the dialect of each service that speaks it."""

import json

from tests.support.fake_service.exchange import (
    Call,
    RejectedError,
    Said,
    ToolUse,
    count_tokens,
    pieces,
    require,
)

COMMON_FIELDS = {"model", "messages", "stream", "max_tokens", "temperature", "top_p", "tools"}
COMMON_FIELDS |= {"response_format", "reasoning_effort"}
SIGNATURE = {"google": {"thought_signature": "signed"}}


def event(data, name=None):
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data, ensure_ascii=False)}\n\n"


def text_of(content):
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return content or ""


class ChatFormat:
    content_type = "text/event-stream"
    ping = ": keep-alive\n\n"

    def read(self, provider, body, headers):
        require(body.get("stream") is True, "This fake only streams.")
        messages = list(body["messages"])
        system = messages.pop(0)["content"] if messages[0]["role"] == "system" else ""
        check_history(messages)
        level = body.get("reasoning_effort") or body.get("reasoning", {}).get("effort")
        google = body.get("extra_body", {}).get("google", {}).get("thinking_config", {})
        level = level or google.get("thinking_level")
        if body.get("thinking") == {"type": "disabled"}:
            level = "none"
        if provider in CHECKS:
            CHECKS[provider](body, level)
        return Call(
            provider=provider,
            model=body["model"],
            system=system,
            messages=[_said(message) for message in messages],
            level=level,
            seed=body.get("seed", body.get("random_seed")),
            schema=body.get("response_format", {}).get("json_schema", {}).get("schema"),
            tools=[tool["function"]["name"] for tool in body.get("tools", ())],
            body=body,
        )

    def events(self, call, answer, size):
        deltas = [{"role": "assistant", "content": None}, *_text_deltas(call.provider, answer, size)]
        for index, use in enumerate(answer.tool_calls):
            deltas += _tool_deltas(call.provider, index, use, size)
        finish = "tool_calls" if answer.tool_calls and call.provider != "gemini" else answer.finish
        choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
        choices.append(
            {"index": 0, "delta": {}, "finish_reason": finish.replace("filtered", "content_filter")}
        )
        events = [event({"model": call.model, "choices": [choice]}) for choice in choices]
        if "stream_options" in call.body or call.provider in ("openrouter", "mistral"):
            events.append(event({"choices": [], "usage": _usage(call, answer)}))
        return [self.ping, *events, "data: [DONE]\n\n"]

    def error_body(self, provider, fault):
        if provider == "mistral":
            return {"object": "error", "message": fault.message}
        body = {"error": {"message": fault.message, "type": "error", "code": None}}
        return [body] if provider == "gemini" else body

    def error_event(self, fault):
        return event(fault.body or {"error": {"message": fault.message, "code": 502}}) + "data: [DONE]\n\n"


def check_history(messages):
    """The shape that the strictest chat templates demand."""
    roles = [message["role"] for message in messages]
    require(
        roles[0] == "user" and roles[-1] != "assistant", "Conversation roles must start and end with user"
    )
    waiting = []
    for before, message in zip([None, *roles], messages, strict=False):
        role = message["role"]
        require(role in ("user", "assistant", "tool"), "A system message must come first")
        require(role != before or role == "tool", "Conversation roles must alternate")
        if role == "tool":
            require(waiting and message.get("tool_call_id") == waiting.pop(0), "Unexpected tool call id")
            continue
        require(not waiting, "Every tool call needs its result")
        waiting = [call.get("id") for call in message.get("tool_calls", ())]
        require(waiting or text_of(message.get("content")).strip(), "A message must have content")


def _said(message):
    uses = [ToolUse(id=call["id"], **call["function"]) for call in message.get("tool_calls", ())]
    for use in uses:
        try:
            json.loads(use.arguments)
        except ValueError:
            raise RejectedError("Failed to parse tool call arguments as JSON") from None
    return Said(message["role"], text_of(message.get("content")), tuple(uses))


def _tool_callers(body):
    return [message for message in body["messages"] if message.get("tool_calls")]


def _check_gemini(body, level):
    for name in body.keys() - COMMON_FIELDS - {"stream_options", "extra_body"}:
        raise RejectedError(f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.')
    require(not ("reasoning_effort" in body and "extra_body" in body), "Expected one of the two, found both.")
    levels = {"low", "medium", "high"} | ({"xhigh"} if "gemini-4-neon" in body["model"] else set())
    levels = {"minimal", "high"} if "gemma" in body["model"] else levels
    require(level is None or level in levels, f"Thinking level {level} is not supported for this model.")
    for message in _tool_callers(body):
        require(message["tool_calls"][0].get("extra_content") == SIGNATURE, "Missing a thought_signature.")
    require("<thought>" not in json.dumps(body["messages"]), "Thoughts must not be sent back.")


def _check_deepseek(body, level):
    require(
        body.get("response_format", {}).get("type") != "json_schema", "This response_format is unavailable"
    )
    if "response_format" in body:
        require("json" in json.dumps(body["messages"]).lower(), "Prompt must contain the word 'json'")
    if "tools" in body and level != "none":
        replies = [message for message in body["messages"] if message["role"] == "assistant"]
        require(
            all("reasoning_content" in message for message in replies),
            "The reasoning_content in the thinking mode must be passed back to the API.",
        )


def _check_mistral(body, level):
    unknown = body.keys() - COMMON_FIELDS - {"random_seed", "prompt_cache_key"}
    unknown |= {name for message in body["messages"] for name in message if name.startswith("reasoning")}
    if unknown:
        detail = [
            {"type": "extra_forbidden", "loc": ["body", name], "msg": "Extra inputs are not permitted"}
            for name in sorted(unknown)
        ]
        raise RejectedError(
            f"extra: {sorted(unknown)}", 422, {"object": "error", "message": {"detail": detail}}
        )
    levels = ("low", "medium", "high") if "large" in body["model"] else ("none", "high")
    require(level is None or level in levels, f"reasoning_effort {level} is not supported for this model")


def _check_lmstudio(body, level):
    require(level != "max", "Invalid 'reasoning_effort' value: 'max'.")
    require(body.get("response_format", {}).get("type") != "json_object", "'response_format.type' is wrong")


def _check_openrouter(body, level):
    require(not (level == "none" and "gemini" in body["model"]), "Reasoning is mandatory for this endpoint.")


CHECKS = {
    "gemini": _check_gemini,
    "deepseek": _check_deepseek,
    "mistral": _check_mistral,
    "lmstudio": _check_lmstudio,
    "openrouter": _check_openrouter,
}


def _text_deltas(provider, answer, size):
    thoughts, words = pieces(answer.reasoning, size), pieces(answer.text, size)
    if provider == "gemini" and thoughts:
        thoughts[0] = "<thought>" + thoughts[0]
        words[:1] = ["</thought>" + "".join(words[:1])]
    return [_thought(provider, piece) for piece in thoughts] + [{"content": piece} for piece in words]


def _thought(provider, piece):
    if provider == "gemini":
        return {"content": piece, "extra_content": {"google": {"thought": True}}}
    if provider == "mistral":
        return {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": piece}]}]}
    if provider == "openrouter":
        details = [{"type": "reasoning.text", "text": piece, "index": 0}]
        return {"content": "", "reasoning": piece, "reasoning_details": details}
    return {"reasoning_content": piece}


def _tool_deltas(provider, index, use, size):
    if provider == "gemini":
        whole = {"id": use.id, "type": "function", "function": {"name": use.name, "arguments": use.arguments}}
        return [{"tool_calls": [whole | ({} if index else {"extra_content": SIGNATURE})]}]
    parts = [{"id": use.id, "type": "function", "function": {"name": use.name, "arguments": ""}}]
    parts += [{"function": {"arguments": piece}} for piece in pieces(use.arguments, size)]
    return [{"tool_calls": [{"index": index, **part}]} for part in parts]


def _usage(call, answer):
    prompt, visible, reasoning = count_tokens(call, answer)
    usage = {"prompt_tokens": prompt, "total_tokens": prompt + visible + reasoning}
    if call.provider == "gemini":
        return usage | {"completion_tokens": visible}
    usage |= {"completion_tokens": visible + reasoning}
    usage |= {"completion_tokens_details": {"reasoning_tokens": reasoning}}
    return usage | ({} if answer.cost is None else {"cost": answer.cost})
