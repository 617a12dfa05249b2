"""OpenAI's Responses API."""

from tests.support.fake_service.chat import event
from tests.support.fake_service.exchange import Call, Said, ToolUse, count_tokens, pieces, require

FIELDS = {"model", "input", "instructions", "stream", "store", "reasoning", "max_output_tokens", "text"}
FIELDS |= {"temperature", "top_p", "tools", "include", "prompt_cache_key", "service_tier"}
EFFORTS = {
    "gpt-4": set(),
    "gpt-5.1": {"none", "low", "medium", "high"},
    "gpt-5.5": {"none", "low", "medium", "high", "xhigh"},
    "gpt-6-astra": {"low", "medium", "high", "xhigh", "max"},
    "": {"none", "low", "medium", "high", "xhigh", "max"},
}


def typed(kind, **fields):
    return event({"type": f"response.{kind}", **fields}, f"response.{kind}")


class ResponsesFormat:
    content_type = "text/event-stream"
    ping = typed("in_progress", response={"error": None})

    def read(self, provider, body, headers):
        require(not body.keys() - FIELDS, f"Unknown parameter: {sorted(body.keys() - FIELDS)}.")
        require(body.get("store") is False and body.get("stream"), "This fake streams and stores nothing.")
        efforts = next(levels for prefix, levels in EFFORTS.items() if body["model"].startswith(prefix))
        level = body.get("reasoning", {}).get("effort")
        require(level is None or level in efforts, f"Unsupported value: 'reasoning.effort' is '{level}'.")
        thinks = efforts and level != "none"
        require(not (thinks and "temperature" in body), "Unsupported parameter: 'temperature'.")
        return Call(
            provider=provider,
            model=body["model"],
            system=body.get("instructions", ""),
            messages=_history(body["input"]),
            level=level,
            seed=None,
            schema=body.get("text", {}).get("format", {}).get("schema"),
            tools=[tool["name"] for tool in body.get("tools", ())],
            body=body,
        )

    def events(self, call, answer, size):
        events = [typed("created", response={"error": None})]
        if answer.reasoning:
            events += [typed("reasoning_summary_text.delta", delta=p) for p in pieces(answer.reasoning, size)]
            sealed = {"encrypted_content": "sealed"} if "include" in call.body else {}
            item = {"type": "reasoning", "id": "rs_1", "summary": [], **sealed}
            events.append(typed("output_item.done", item=item))
        if answer.text:
            phase = "commentary" if answer.tool_calls else "final_answer"
            events.append(typed("output_item.added", item={"type": "message"}))
            events += [typed("output_text.delta", delta=piece) for piece in pieces(answer.text, size)]
            events.append(typed("output_item.done", item={"type": "message", "phase": phase}))
        for use in answer.tool_calls:
            item = {"type": "function_call", "call_id": use.id, "name": use.name, "arguments": ""}
            events.append(typed("output_item.added", item=item))
            events += [typed("function_call_arguments.delta", delta=p) for p in pieces(use.arguments, size)]
            events.append(typed("output_item.done", item=item | {"arguments": use.arguments}))
        prompt, visible, reasoning = count_tokens(call, answer)
        usage = {"input_tokens": prompt, "output_tokens": visible + reasoning}
        usage["output_tokens_details"] = {"reasoning_tokens": reasoning}
        reason = {"length": "max_output_tokens", "filtered": "content_filter"}.get(answer.finish)
        response = {"usage": usage, "error": None, "incomplete_details": reason and {"reason": reason}}
        return [*events, typed("incomplete" if reason else "completed", response=response)]

    def error_body(self, provider, fault):
        return {"error": {"message": fault.message, "type": "invalid_request_error", "param": None}}

    def error_event(self, fault):
        return typed("failed", response={"error": {"code": "server_error", "message": fault.message}})


def _history(items):
    messages, waiting = [], []
    for item in items:
        kind = item.get("type", "message")
        if kind == "reasoning":
            require(item.get("encrypted_content") == "sealed", "Item with id 'rs_1' not found.")
        elif kind == "function_call":
            if messages[-1].role != "assistant":
                messages.append(Said("assistant", ""))
            messages[-1].tool_calls += (ToolUse(item["name"], item["arguments"], item["call_id"]),)
            waiting.append(item["call_id"])
        elif kind == "function_call_output":
            require(item["call_id"] in waiting, "No tool call found for function call output.")
            waiting.remove(item["call_id"])
            messages.append(Said("tool", item["output"]))
        else:
            require(item["content"], "A message must have content.")
            messages.append(Said(item["role"], item["content"]))
    require(not waiting, "No tool output found for function call.")
    return messages
