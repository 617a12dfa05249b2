"""Short ways for the tests of HTTP models to ask a question and to script the service."""

import json

from tests.support.fake_service.exchange import Fault
from trapbench.models.protocol import ChatMessage, Request, Tool

WIRES = ("server", "openai", "anthropic", "ollama")
"""A provider for each wire format."""
WEATHER = Tool("weather", "The weather.", {"type": "object", "properties": {"city": {"type": "string"}}})
SCHEMA = {"type": "object", "properties": {"score": {"enum": [0, 1]}}, "required": ["score"]}
HELLO = ChatMessage("user", "Ahoj.")


async def ask(model, *messages, deltas=None, **fields):
    request = Request("Jsi kurýr.", messages or (HELLO,), **fields)
    return await model.reply(request, ([] if deltas is None else deltas).append)


def as_history(reply):
    """As the engine sends it back, after a round trip through the run's records."""
    replay = json.loads(json.dumps(reply.making.replay))
    return ChatMessage("assistant", reply.text, reply.tool_calls, reasoning=reply.reasoning, replay=replay)


def in_turn(*answers):
    """Gives each answer once, and then the last for ever."""
    waiting = list(answers)
    return lambda call: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def raw_stream(*events):
    lines = (event if isinstance(event, str) else f"data: {json.dumps(event)}" for event in events)
    return Fault("raw", body="".join(f"{line}\n\n" for line in lines).encode())


def chunk(finish=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish}]}


def shown(deltas, kind="text"):
    """What a live view holds in the end."""
    restarts = [index for index, delta in enumerate(deltas) if delta.kind == "restart"]
    return "".join(delta.text for delta in deltas[max(restarts, default=0) :] if delta.kind == kind)
