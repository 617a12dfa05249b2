"""A model behind HTTP. Sees a call through rejections and faults, and remembers what calls have shown."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress

from trapbench.core.errors import BudgetError, ModelError, ModelUnavailableError
from trapbench.core.layout import CHARACTERS_A_TOKEN
from trapbench.core.model_spec import ModelSpec
from trapbench.core.records import Facts, Making, Served
from trapbench.core.text import one_line
from trapbench.models.protocol import Delta, Reply, Request, Surroundings, Tab
from trapbench.models.remote import error_messages
from trapbench.models.remote.abilities import Abilities, ask_abilities
from trapbench.models.remote.attempt import Attempt
from trapbench.models.remote.composer import Composer
from trapbench.models.remote.concessions import NO_ROOM, SCHEMA, THOUGHT_UNASKED, Concessions, Offer
from trapbench.models.remote.connections import Connections
from trapbench.models.remote.endpoint import Endpoint
from trapbench.models.remote.faults import FaultError, Kind
from trapbench.models.remote.mangling import holds_a_call, is_undecoded
from trapbench.models.remote.partial_reply import PartialReply
from trapbench.models.remote.retries import Retries
from trapbench.models.remote.throttle import Throttle, throttle_for

_LOST_CALLS_IN_A_ROW = 3
"""After so many calls have used up their attempts with no answer between them, the service is down."""
_HEAD_START_SECONDS = 1.0
"""A model's first call goes ahead of the others, so that a wrong key costs one request."""
_LOOPBACK_HEAD_START_SECONDS = 0.1
_QUIET_SECONDS = 60
_BARE_ENDS_TO_BELIEVE = 2


class RemoteModel:
    """Implements the Model protocol. No key is read and nothing is contacted before the first use."""

    # Set by `_prepare`.
    _endpoint: Endpoint
    _composer: Composer
    _throttle: Throttle

    def __init__(
        self,
        spec: ModelSpec,
        surroundings: Surroundings,
        locate: Callable[[ModelSpec], Endpoint] = Endpoint.of,
    ) -> None:
        self._spec = spec
        self._locate = locate
        self._surroundings = surroundings
        self._preparing = asyncio.Lock()
        self._connections: Connections | None = None
        self._abilities: Abilities | None = None
        self._concessions = Concessions()
        self._answers = 0
        self._lost_in_a_row = 0
        self._levels_opened_in_prompt: set[str] = set()
        self._parses_calls = False
        self._bare_ends = 0
        self._has_said_why = False
        self._quiet_until: dict[tuple[Kind, int | None], float] = {}
        self._head_start: asyncio.TimerHandle | None = None
        self._open_to_all = asyncio.Event()
        self._stopped = asyncio.Event()
        self._why_stopped = ""

    async def describe(self) -> Facts:
        abilities = await self._prepare()
        return Facts(reasons=abilities.reasons, calls_tools=abilities.calls_tools, price=abilities.price)

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        abilities = self._abilities or await self._prepare()
        if request.tools and abilities.calls_tools is False:
            # llama-server would leave the tools out without a word.
            raise self._give_up(FaultError(Kind.NO_TOOLS, ""))
        if self._head_start is None:
            near = self._endpoint.address.is_loopback
            seconds = _LOOPBACK_HEAD_START_SECONDS if near else _HEAD_START_SECONDS
            self._head_start = asyncio.get_running_loop().call_later(seconds, self._open_to_all.set)
        elif not self._open_to_all.is_set():
            await self._open_to_all.wait()
            await self._throttle.ramp_up()
        try:
            return await self._see_through(request, on_delta)
        finally:
            self._open_to_all.set()

    async def close(self) -> None:
        if self._connections:
            await self._connections.close()

    async def _prepare(self) -> Abilities:
        async with self._preparing:
            if self._connections is None:
                self._endpoint = self._locate(self._spec)
                self._connections = Connections(self._endpoint)
            if self._abilities is None:
                abilities = await ask_abilities(self._spec.provider, self._spec.target, self._connections)
                self._composer = Composer(self._spec, abilities, self._surroundings.workload)
                self._throttle = throttle_for(self._endpoint.address)
                self._abilities = abilities
            return self._abilities

    async def _see_through(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        concessions, retries = Concessions(), Retries(self._answers)
        while True:
            attempt, result = await self._attempt(request, concessions, on_delta)
            if isinstance(result, Reply):
                # Only an answer proves that the right part of the request was blamed.
                if result.text or result.tool_calls:
                    self._concessions.adopt(concessions)
                return result
            adapted = concessions.concede(result, attempt.composed.offer)
            delay = 0 if adapted else retries.delay_after(result, self._answers, self._throttle.has_answered)
            if delay is None:
                raise self._give_up(result)
            note = f"trying again after: {error_messages.quoted(result, self._endpoint)}"
            if attempt.partial.size or not adapted:
                on_delta(Delta("restart", note))
            if not adapted:
                self._announce_retry(result, note)
            with suppress(TimeoutError):
                async with asyncio.timeout(delay):
                    await self._stopped.wait()

    def _announce_retry(self, fault: FaultError, note: str) -> None:
        """Once in a while for each kind of fault, however many calls meet it."""
        now, kind = time.monotonic(), (fault.kind, fault.status)
        if now >= self._quiet_until.get(kind, 0):
            self._quiet_until[kind] = now + _QUIET_SECONDS
            self._surroundings.announce(f"{note} (in {fault.wait:.0f} s, as asked)" if fault.wait else note)

    async def _attempt(
        self, request: Request, concessions: Concessions, on_delta: Callable[[Delta], None]
    ) -> tuple[Attempt, Reply | FaultError]:
        self._check_not_stopped()
        async with self._throttle:
            self._check_not_stopped()
            concessions.adopt(self._concessions)
            composed = self._composer.compose(request, concessions)
            cap = composed.highest_cap
            tab = Tab(composed.prompt_tokens, cap, can_be_lowered=composed.can_lower_cap)
            async with self._surroundings.meter(tab):
                composed = composed.with_cap(tab.cap) if tab.cap < cap else composed
                attempt = Attempt(
                    composed,
                    PartialReply(self._endpoint.scrubber),
                    on_delta,
                    self._spec.timeout,
                    self._never_says_why,
                )
                try:
                    result = await self._run(attempt, request, on_delta)
                finally:
                    tab.usage = attempt.partial.usage if attempt.partial.is_accepted else None
                    tab.output_tokens = math.ceil(attempt.partial.size / CHARACTERS_A_TOKEN)
                if tab.cap < cap and attempt.partial.finish == "length":
                    raise BudgetError("the budget ran out in the middle of a reply")
                tab.is_kept = isinstance(result, Reply)
                return attempt, result

    async def _run(
        self, attempt: Attempt, request: Request, on_delta: Callable[[Delta], None]
    ) -> Reply | FaultError:
        assert self._connections
        try:
            await attempt.run(self._connections)
            self._throttle.note_answer()
            self._answers += 1
            self._has_said_why |= not attempt.takes_bare_end
            self._lost_in_a_row = 0
            return self._reply_from(attempt, request, on_delta)
        except FaultError as fault:
            if fault.kind is Kind.OVERLOAD:
                self._throttle.note_overload()
            self._bare_ends += attempt.partial.ended and attempt.partial.finish is None
            return fault

    @property
    def _never_says_why(self) -> bool:
        """Its streams have all ended with [DONE] alone, so that is no proxy's way to close a broken one."""
        return self._bare_ends >= _BARE_ENDS_TO_BELIEVE and not self._has_said_why

    def _check_not_stopped(self) -> None:
        if self._stopped.is_set():
            raise ModelUnavailableError(self._why_stopped)

    def _give_up(self, fault: FaultError) -> ModelError:
        if fault.kind in (Kind.PASSING, Kind.OVERLOAD):
            self._lost_in_a_row += 1
        hopeless = self._lost_in_a_row >= _LOST_CALLS_IN_A_ROW
        error = error_messages.explain(fault, self._spec, self._endpoint, hopeless=hopeless)
        if isinstance(error, ModelUnavailableError):
            self._why_stopped = self._why_stopped or str(error)
            self._stopped.set()
            return ModelUnavailableError(self._why_stopped)
        return error

    def _reply_from(self, attempt: Attempt, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        """Raises FaultError where what came is not the model's own reply."""
        partial, composed = attempt.partial, attempt.composed
        text, reasoning, is_inseparable = partial.texts()
        for delta in partial.take_deltas():
            on_delta(delta)
        if is_inseparable:
            raise FaultError(Kind.UNPARSED_THOUGHT, "")
        finish = partial.finish or "stop"
        if partial.opened_unseen and reasoning:
            self._levels_opened_in_prompt.add(composed.level_sent)
        elif (
            (finish == "length" or partial.opened_unseen)
            and not reasoning
            and composed.level_sent in self._levels_opened_in_prompt
        ):
            # This model's thoughts have no opening marker, and no reply followed this one.
            text, reasoning = "", text
        calls = () if finish == "filtered" else partial.tool_calls(len(request.messages))
        self._parses_calls |= bool(calls)
        scrubber = self._endpoint.scrubber
        model, upstream = (
            one_line(scrubber.storable(name), 200) for name in (partial.model, partial.upstream)
        )
        making = Making(
            finish="tool_calls" if calls and finish == "stop" else finish,
            level_sent=composed.level_sent,
            sampling=composed.sampling,
            usage=partial.usage,
            seconds=attempt.seconds,
            first_token_seconds=attempt.first_token_seconds,
            served_by=Served(model=model, upstream=upstream, address=self._endpoint.address.code),
            replay=scrubber.storable(composed.wire.replay()),
        )
        reply = Reply(text, reasoning, calls, making)
        self._check_delivery(reply, request, composed.offer)
        return reply

    def _check_delivery(self, reply: Reply, request: Request, offer: Offer) -> None:
        making = reply.making
        if is_undecoded(reply.text):
            raise FaultError(Kind.UNDECODED, one_line(reply.text, 40))
        # Once the server has parsed a call, a model that writes one as text has only itself to blame.
        if not self._parses_calls and holds_a_call(reply.text or reply.reasoning, request.tools):
            raise FaultError(Kind.UNPARSED_CALL, one_line(reply.text, 60))
        has_thought = reply.reasoning or making.usage.reasoning_tokens
        if making.finish == "length" and has_thought and NO_ROOM in offer.optional:
            raise FaultError(Kind.REJECTED, THOUGHT_UNASKED)
        is_silent = making.finish == "stop" and not reply.text and "{" not in reply.reasoning
        if is_silent and SCHEMA in offer.optional:
            raise FaultError(Kind.REJECTED, "under a schema, the answer was empty")
