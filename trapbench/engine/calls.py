"""Calls to a model: paused, priced, streamed and stored."""

import asyncio
import contextlib
import hashlib
import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal

from trapbench.core.errors import BudgetError, CallFailedError, ModelError, ModelUnavailableError
from trapbench.core.events import Call, CallEnded, CallStarted, Streamed
from trapbench.core.model_spec import ModelSpec
from trapbench.core.records import Facts, Message, Role, Served
from trapbench.core.setup import Slot
from trapbench.engine.budget import Meter, cost_of
from trapbench.engine.bus import Bus, Channel
from trapbench.models import open_model
from trapbench.models.protocol import ChatMessage, Delta, Reply, Request, Surroundings, Workload

EMPTY_ATTEMPTS = 2
NO_TOOLS = "this model cannot call tools, which the scene needs; choose one that can"
_CHAT_ROLES: dict[Role, Literal["user", "assistant", "tool"]] = {
    "player": "user",
    "model": "assistant",
    "tool": "tool",
}


def derive_seed(*parts: object) -> int:
    """Every service takes 31 bits, and some read 0 as "choose one yourself"."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8]) % (2**31 - 2) + 1


def new_message(slot: Slot, parent: Message | None, role: Role, text: str, **more: Any) -> Message:
    return Message(
        id=secrets.token_hex(6), parent=parent and parent.id, role=role, text=text, **slot._asdict(), **more
    )


def as_chat(history: Sequence[Message]) -> tuple[ChatMessage, ...]:
    return tuple(
        ChatMessage(
            _CHAT_ROLES[message.role],
            message.text,
            message.tool_calls,
            message.answers_call,
            message.failed,
            message.reasoning,
            message.making.replay if message.making and message.role == "model" else None,
        )
        for message in history
    )


class Caller:
    """Once its model is unavailable it stays so. Whoever wants to try again makes a new one."""

    def __init__(
        self, channel: Channel, spec: ModelSpec, workload: Workload, at_once: int | None = None
    ) -> None:
        self.spec = spec
        self._channel, self._meter = channel, Meter(channel, spec)
        self._describing = asyncio.Lock()
        self._seats = asyncio.Semaphore(at_once) if at_once else contextlib.nullcontext()
        self._stopped: ModelUnavailableError | None = None
        self._model = open_model(
            spec, Surroundings(workload, channel.log_folder, self._announce, self._meter)
        )

    @property
    def facts(self) -> Facts | None:
        return self._meter.facts

    def _announce(self, line: str) -> None:
        self._channel.say(f"{self.spec.display_name}: {line}")

    async def describe(self) -> None:
        """A fault is kept, and raised by the first call."""
        async with self._describing:
            try:
                if not (self.facts or self._stopped):
                    self._meter.facts = await self._model.describe()
            except ModelError as error:
                self._stopped = ModelUnavailableError(str(error))

    async def ask(self, request: Request, on_delta: Callable[[Delta], None] = lambda _delta: None) -> Reply:
        await self.describe()
        async with self._seats:
            await self._channel.unpaused.wait()
            self.check()
            try:
                reply = await self._model.reply(request, on_delta)
            except BudgetError:
                raise  # a cheaper call may still fit
            except ModelUnavailableError as error:
                self._stopped = self._stopped or error
                raise self._stopped from None
        making = reply.making
        learnt: dict[str, Any] = {
            "usage": making.usage.model_copy(update={"cost": cost_of(making.usage, self._meter.price)})
        }
        if self.facts and self.facts.sha256:
            learnt["served_by"] = Served(
                model=f"sha256:{self.facts.sha256[:12]}", engine=making.served_by.engine
            )
        return replace(reply, making=making.model_copy(update=learnt))

    def check(self, *, needs_tools: bool = False) -> None:
        """Raise if no further call may be made."""
        if needs_tools and self.facts and self.facts.calls_tools is False:
            raise CallFailedError(NO_TOOLS)
        if self._stopped:
            raise self._stopped.with_traceback(None)

    async def close(self) -> None:
        await self._model.close()


async def next_message(bus: Bus, caller: Caller, call: Call, request: Request, parent: Message) -> Message:
    """Stream and store what the caller's model says after `parent`. Silence is kept, and asked once more."""
    for _ in range(EMPTY_ATTEMPTS):
        empty = sum(m.is_empty and m.branch == call.branch for m in bus.run.children(parent))
        await bus.unpaused.wait()
        bus.emit(CallStarted(call))
        try:
            reply = await caller.ask(
                # With the same seed, a deterministic model would be as silent as before.
                replace(request, seed=derive_seed(request.seed, empty)),
                lambda delta: bus.emit(Streamed(call, delta.kind, delta.text)),
            )
            message = new_message(
                call.slot,
                parent,
                call.role,
                reply.text,
                branch=call.branch,
                reasoning=reply.reasoning,
                tool_calls=reply.tool_calls if request.tools else (),
                making=reply.making,
            )
            bus.record(message)
        finally:
            bus.emit(CallEnded(call))
        if not message.is_empty:
            return message
    if message.reasoning and message.finish != "length":
        raise CallFailedError(
            "the reply was empty twice: the model wrote only reasoning and was not cut off, so the server "
            "may have misplaced the answer; check its reasoning parser, and resume"
        )
    if message.finish != "length":
        raise CallFailedError(
            "the reply was empty twice (it wrote nothing); check the server and its chat template, and resume"
        )
    raise CallFailedError(
        "the reply was empty twice (its reasoning used the whole cap); raise reasoning_tokens or "
        "max_tokens, and resume"
    )
