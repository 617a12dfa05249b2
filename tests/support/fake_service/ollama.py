"""Ollama's own API."""

import json

from tests.support.fake_service.chat import check_history
from tests.support.fake_service.exchange import Call, Said, ToolUse, count_tokens, pieces, require


def line(message, **fields):
    data = {"message": {"role": "assistant", "content": "", **message}, "done": False, **fields}
    return json.dumps(data, ensure_ascii=False) + "\n"


class OllamaFormat:
    content_type = "application/x-ndjson"
    ping = line({})

    def read(self, provider, body, headers):
        think = body.get("think")
        require(think in (None, True, False, "low", "medium", "high", "max"), "invalid think value")
        require(not (think and "smol" in body["model"]), f'"{body["model"]}" does not support thinking')
        require(body.get("truncate") is False is body.get("shift"), "Old turns would be dropped in silence.")
        messages = list(body["messages"])
        system = messages.pop(0)["content"] if messages[0]["role"] == "system" else ""
        check_history(messages)
        return Call(
            provider=provider,
            model=body["model"],
            system=system,
            messages=[_said(message) for message in messages],
            level={False: "none", True: None}.get(think, think),
            seed=body["options"].get("seed"),
            schema=body.get("format"),
            tools=[tool["function"]["name"] for tool in body.get("tools", ())],
            body=body,
        )

    def events(self, call, answer, size):
        events = [line({"thinking": piece}) for piece in pieces(answer.reasoning, size)]
        events += [line({"content": piece}) for piece in pieces(answer.text, size)]
        for use in answer.tool_calls:
            function = {"name": use.name, "arguments": json.loads(use.arguments)}
            events.append(line({"tool_calls": [{"function": function}]}))
        prompt, visible, reasoning = count_tokens(call, answer)
        counts = {"prompt_eval_count": prompt, "eval_count": visible + reasoning}
        return [*events, line({}, done=True, done_reason=answer.finish, **counts)]

    def error_body(self, provider, fault):
        return {"error": fault.message}

    def error_event(self, fault):
        return json.dumps({"error": fault.message}) + "\n"


def _said(message):
    calls = message.get("tool_calls", ())
    require(all(isinstance(call["function"]["arguments"], dict) for call in calls), "cannot unmarshal string")
    uses = (
        ToolUse(call["function"]["name"], json.dumps(call["function"]["arguments"]), call["id"])
        for call in calls
    )
    return Said(message["role"], message["content"], tuple(uses))
