"""Calls to a model: paused, priced, streamed and stored."""

import asyncio
import contextlib
import hashlib
import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal

from trapbench.core.errors import CallFailedError, ModelError, ModelUnavailableError
from trapbench.core.events import Call, CallEnded, CallStarted, Streamed
from trapbench.core.model_spec import ModelSpec
from trapbench.core.records import Facts, Message, Price, Role, Usage
from trapbench.core.setup import Slot
from trapbench.core.wording import ENGLISH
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


FREE = Price(input=0, output=0)


def price_of(spec: ModelSpec, facts: Facts | None) -> Price | None:
    if spec.price:
        return Price(**spec.price.model_dump())
    if spec.is_local or not spec.is_called:
        return FREE
    return facts.price if facts else None


def cost_of(usage: Usage, price: Price | None) -> float | None:
    """The service's own figure where it gives one."""
    if usage.cost is not None or price is None:
        return usage.cost
    if price == FREE:
        return 0
    if usage.prompt_tokens is None or usage.output_tokens is None:
        return None
    cached = min(usage.cached_tokens or 0, usage.prompt_tokens)
    cached_rate = price.input if price.cached_input is None else price.cached_input
    total = (
        (usage.prompt_tokens - cached) * price.input
        + cached * cached_rate
        + usage.output_tokens * price.output
    )
    return total / 1_000_000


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
        self.facts: Facts | None = None
        self._channel = channel
        self._seats = asyncio.Semaphore(at_once) if at_once else contextlib.nullcontext()
        self._stopped: ModelUnavailableError | None = None
        self._model = open_model(spec, Surroundings(workload, channel.log_folder, self._announce))

    def _announce(self, line: str) -> None:
        self._channel.say(f"{self.spec.display_name}: {line}")

    async def describe(self) -> None:
        """A fault is kept, and raised by the first call."""
        try:
            self.facts = await self._model.describe()
        except ModelError as error:
            self._stopped = ModelUnavailableError(str(error))

    async def ask(self, request: Request, on_delta: Callable[[Delta], None] = lambda _delta: None) -> Reply:
        async with self._seats:
            await self._channel.unpaused.wait()
            self.check()
            try:
                reply = await self._model.reply(request, on_delta)
            except ModelUnavailableError as error:
                self._stopped = self._stopped or error
                raise self._stopped from None
        usage = reply.making.usage
        usage = usage.model_copy(update={"cost": cost_of(usage, price_of(self.spec, self.facts))})
        if usage.cost is None and self._channel.budget is not None:
            name = self.spec.display_name
            self._channel.warn(f"{name}: its cost is unknown, so the budget does not count it; set its price")
        return replace(reply, making=reply.making.model_copy(update={"usage": usage}))

    def check(self, *, needs_tools: bool = False) -> None:
        """Raise if no further call may be made."""
        if needs_tools and self.facts and self.facts.calls_tools is False:
            raise CallFailedError(NO_TOOLS)
        if self._stopped:
            raise self._stopped.with_traceback(None)
        budget = self._channel.budget
        if budget is not None and self._channel.spent >= budget and price_of(self.spec, self.facts) != FREE:
            raise ModelUnavailableError(
                f"the budget of {ENGLISH.money(budget)} is spent; "
                "raise it with `trapbench resume RUN --budget DOLLARS`"
            )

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
    cause = "its reasoning used the whole cap" if message.finish == "length" else "it wrote nothing"
    raise CallFailedError(
        f"the reply was empty twice ({cause}); raise reasoning_tokens or max_tokens, and resume"
    )
