"""A model behind HTTP."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from trapbench.core.errors import ModelError, ModelUnavailableError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.records import Facts, Making
from trapbench.models.protocol import Delta, Reply, Request, Surroundings
from trapbench.models.remote import advice
from trapbench.models.remote.abilities import Abilities, ask_abilities
from trapbench.models.remote.attempt import Attempt
from trapbench.models.remote.composer import Composer
from trapbench.models.remote.connections import Connections
from trapbench.models.remote.draft import Draft
from trapbench.models.remote.endpoint import Address, Endpoint
from trapbench.models.remote.faults import FaultError, Kind
from trapbench.models.remote.retries import Retries
from trapbench.models.remote.terms import Terms
from trapbench.models.remote.throttle import throttle_for

_LOST_CALLS_IN_A_ROW = 3
"""After so many calls have used up their attempts with no answer between them, the service is down."""


class RemoteModel:
    """Implements the Model protocol. Nothing is read or contacted before the first use."""

    def __init__(self, spec: ModelSpec, surroundings: Surroundings) -> None:
        self._spec = spec
        self._workload = surroundings.workload
        self._preparing = asyncio.Lock()
        self._session: _Session | None = None

    async def describe(self) -> Facts:
        abilities = (await self._prepared()).abilities
        return Facts(reasons=abilities.reasons, calls_tools=abilities.calls_tools, price=abilities.price)

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        return await (await self._prepared()).reply(request, on_delta)

    async def close(self) -> None:
        if self._session:
            await self._session.connections.close()

    async def _prepared(self) -> "_Session":
        async with self._preparing:
            if self._session is None:
                spec = self._spec
                connections = Connections(Endpoint.of(spec))
                try:
                    abilities = await ask_abilities(spec.provider, spec.target, connections)
                except BaseException:
                    await connections.close()
                    raise
                self._session = _Session(
                    spec, connections, abilities, Composer(spec, abilities, self._workload)
                )
            return self._session


class _Session:
    """Makes a model's calls, and remembers what they have shown about it."""

    def __init__(
        self, spec: ModelSpec, connections: Connections, abilities: Abilities, composer: Composer
    ) -> None:
        self.connections = connections
        self.abilities = abilities
        self._spec = spec
        self._endpoint = connections.endpoint
        self._composer = composer
        self._throttle = throttle_for(Address.of(spec))
        self._terms = Terms()
        self._lost_in_a_row = 0
        self._levels_opened_in_prompt: set[str] = set()
        self._stopped = asyncio.Event()
        self._why_stopped = ""

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        terms, retries = Terms(), Retries(self._throttle)
        while True:
            self._check_not_stopped()
            async with self._throttle:
                self._check_not_stopped()
                terms.adopt(self._terms)
                composed = self._composer.compose(request, terms)
                attempt = Attempt(composed, Draft(self._endpoint.scrubber), on_delta, self._spec.timeout)
                try:
                    await attempt.run(self.connections)
                except FaultError as error:
                    fault = error
                    if fault.kind is Kind.OVERLOAD:
                        self._throttle.note_overload()
                else:
                    self._throttle.note_answer()
                    self._lost_in_a_row = 0
                    # Only an answer proves that the right part of the request was blamed.
                    self._terms.adopt(terms)
                    return self._reply_from(attempt, request, on_delta)
            adapted = terms.concede(fault, composed.offer)
            delay = 0 if adapted else retries.delay_after(fault)
            if delay is None:
                raise self._give_up(fault)
            if attempt.draft.size or not adapted:
                on_delta(Delta("restart", f"trying again after: {advice.quoted(fault, self._endpoint)}"))
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopped.wait(), delay)

    def _check_not_stopped(self) -> None:
        if self._stopped.is_set():
            raise ModelUnavailableError(self._why_stopped)

    def _give_up(self, fault: FaultError) -> ModelError:
        self._lost_in_a_row += fault.kind in (Kind.PASSING, Kind.OVERLOAD)
        hopeless = self._lost_in_a_row >= _LOST_CALLS_IN_A_ROW
        error = advice.explain(fault, self._spec, self._endpoint, hopeless=hopeless)
        if isinstance(error, ModelUnavailableError):
            self._why_stopped = self._why_stopped or str(error)
            self._stopped.set()
            return ModelUnavailableError(self._why_stopped)
        return error

    def _reply_from(self, attempt: Attempt, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        draft, composed = attempt.draft, attempt.composed
        text, reasoning = draft.texts()
        for delta in draft.take_deltas():
            on_delta(delta)
        finish = draft.finish or "stop"
        if draft.opened_unseen:
            self._levels_opened_in_prompt.add(composed.level_sent)
        elif finish == "length" and not reasoning and composed.level_sent in self._levels_opened_in_prompt:
            # This model's thoughts have no opening marker, and this one was cut before its closing one.
            text, reasoning = "", text
        calls = () if finish == "filtered" else draft.tool_calls(len(request.messages))
        making = Making(
            finish="tool_calls" if calls and finish == "stop" else finish,
            level_sent=composed.level_sent,
            sampling=composed.sampling,
            usage=draft.usage,
            seconds=attempt.seconds,
            first_token_seconds=attempt.first_token_seconds,
            replay=self._endpoint.scrubber.storable(composed.wire.replay()),
        )
        return Reply(text, reasoning, calls, making)
