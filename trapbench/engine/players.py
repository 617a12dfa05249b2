"""Who gives the player's next message: a script, a model or the user."""

from dataclasses import dataclass, replace
from typing import Protocol

from trapbench.core.errors import CallFailedError, ModelError
from trapbench.core.events import Call
from trapbench.core.records import Message
from trapbench.core.setup import Slot
from trapbench.core.text import encodable
from trapbench.engine.bus import Bus
from trapbench.engine.calls import Caller, new_message, next_message
from trapbench.models.protocol import ChatMessage, Request


class Player(Protocol):
    async def speak(self, bus: Bus, slot: Slot, after: Message | None) -> Message:
        """Store the player's next message, and return it."""


class ScriptPlayer:
    async def speak(self, bus: Bus, slot: Slot, after: Message | None) -> Message:
        scene = bus.run.configurations[slot.configuration].scene
        message = new_message(slot, after, "player", scene.turn_by_id[slot.turn].text)
        bus.record(message)
        return message


@dataclass(frozen=True)
class TypedPlayer:
    line: str

    async def speak(self, bus: Bus, slot: Slot, after: Message | None) -> Message:
        message = new_message(slot, after, "player", encodable(self.line), branch="takeover")
        bus.record(message)
        return message


@dataclass(frozen=True)
class ModelPlayer:
    """A simulated customer, who hears the tested model's words and nothing of its tools."""

    caller: Caller
    brief: Request

    async def speak(self, bus: Bus, slot: Slot, after: Message | None) -> Message:
        assert after is not None, "a simulated player is greeted first"
        heard = tuple(
            ChatMessage("assistant", m.text) if m.role == "player" else ChatMessage("user", m.text or "…")
            for m in bus.run.history(after)
            if m.role != "tool" and not m.tool_calls
        )
        spec = self.caller.spec
        request = replace(self.brief, messages=heard, level=next(iter(spec.reasoning), None))
        try:
            message = await next_message(bus, self.caller, Call(slot, role="player"), request, after)
            if message.is_void:
                raise CallFailedError("its message was cut off or filtered; raise its max_tokens, and resume")
        except ModelError as error:
            cause = f"the simulated customer ({spec.display_name}) failed, not the agent: {error}"
            raise type(error)(cause) from None
        return message
