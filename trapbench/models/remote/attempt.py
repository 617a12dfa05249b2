"""One request over the wire, from sending it to the end of its stream."""

import asyncio
import ssl
from collections.abc import Callable, Iterable
from typing import Any

import httpx

from trapbench.core.records import Finish
from trapbench.models.protocol import Delta
from trapbench.models.remote import faults
from trapbench.models.remote.composer import Composed
from trapbench.models.remote.connections import Connections, read_at_most
from trapbench.models.remote.faults import FaultError, Kind
from trapbench.models.remote.framing import DONE, Framer
from trapbench.models.remote.partial_reply import PartialReply

DEFAULT_SILENCE_SECONDS = 600
LONGEST_CALL_IN_SILENCES = 6
"""A call may last this many times its limit of silence, and at least LONGEST_CALL_SECONDS."""
LONGEST_CALL_SECONDS = 3600
_AFTER_FINISH_SECONDS = 5
"""For the usage, which follows the finish reason."""
_AFTER_END_SECONDS = 0.5
"""For the end of the HTTP body, without which the connection cannot be used again."""
_GATHER_SECONDS = 0.1
"""Tokens are passed on in batches, since each delta costs its listeners time. The last batch never waits."""
_MAX_ERROR_BYTES = 100_000
_TOKENS_PAST_THE_CAP = 8


class Attempt:
    def __init__(
        self,
        composed: Composed,
        partial: PartialReply,
        on_delta: Callable[[Delta], None],
        silence: float | None,
        takes_bare_end: bool,
    ) -> None:
        self.composed = composed
        self.partial = partial
        self.takes_bare_end = takes_bare_end
        self.first_token_seconds: float | None = None
        self.seconds = 0.0
        self._on_delta = on_delta
        self._silence = silence or DEFAULT_SILENCE_SECONDS
        self._longest = max(LONGEST_CALL_SECONDS, LONGEST_CALL_IN_SILENCES * self._silence)
        self._clock = asyncio.get_running_loop().time
        self._started = self._heard = self._clock()
        self._size_heard = 0
        self._deadline = asyncio.timeout(self._silence)
        self._gathering: asyncio.TimerHandle | None = None

    async def run(self, connections: Connections) -> None:
        """Leaves a finished reply in `partial`, or raises FaultError."""
        wire, body = self.composed.wire, self.composed.body
        try:
            async with self._deadline, connections.open(wire.path, body, wire.headers(body)) as response:
                if not response.is_success:
                    content = await read_at_most(response, _MAX_ERROR_BYTES)
                    raise faults.from_response(response.status_code, response.headers, content)
                self.partial.is_accepted = True
                await self._read_stream(response)
        except (httpx.HTTPError, ssl.SSLError, TimeoutError) as error:
            # A service that is slow to answer may be writing all the same, and charge for it.
            self.partial.is_accepted |= isinstance(error, TimeoutError)
            # A reply that has its finish reason is whole, whatever happens to the connection afterwards.
            if self.partial.finish is None and not wire.ends_in_loop():
                raise self._broken(error) from None
        except FaultError as fault:
            self.partial.finish = self._finish_despite(fault)
        finally:
            self._pass_on_deltas()
        if self.partial.finish is None and not (self._ended_in_order or wire.ends_in_loop()):
            raise FaultError(Kind.PASSING, "the stream ended before the reply did")
        if self.partial.finish in (None, "stop"):
            self.partial.finish = "length" if self._used_its_cap else "stop"
        self.seconds = self.seconds or self._clock() - self._started

    def _finish_despite(self, fault: FaultError) -> Finish:
        """Raises the fault, unless it only tells how the model's own reply ended."""
        if fault.kind is Kind.FILTERED:
            return "filtered"
        if self.partial.finish == "length":
            return "length"
        if fault.kind is Kind.LOOP and self.partial.size:
            return "stop"
        raise fault

    @property
    def _ended_in_order(self) -> bool:
        """A proxy may close a broken stream with [DONE] too, but it will not send the usage first."""
        has_usage = self.partial.usage.output_tokens is not None
        return self.partial.ended and (
            has_usage or self.takes_bare_end or "stream_options" not in self.composed.body
        )

    @property
    def _used_its_cap(self) -> bool:
        """Far more than the cap means that the server has ignored it, or does not count the reasoning."""
        usage, cap = self.partial.usage, self.composed.sampling.get("max_tokens")
        if not (usage.output_tokens and isinstance(cap, int)):
            return False
        counts = usage.output_tokens, usage.output_tokens - (usage.reasoning_tokens or 0)
        return any(cap <= count <= cap + _TOKENS_PAST_THE_CAP for count in counts)

    async def _read_stream(self, response: httpx.Response) -> None:
        framer = Framer()
        async for chunk in response.aiter_bytes():
            if not self.partial.ended:
                self._take(framer.feed(chunk))
            if self.partial.is_overlong:
                self.partial.finish = "length"
                return
        if not self.partial.ended:
            self._take(framer.finish())

    def _take(self, events: Iterable[Any]) -> None:
        partial = self.partial
        for event in events:
            self._read(event)
            if partial.ended:
                break
        self._move_deadline()
        if self._gathering is None:
            self._gathering = asyncio.get_running_loop().call_later(_GATHER_SECONDS, self._pass_on_deltas)

    def _pass_on_deltas(self) -> None:
        if self._gathering:
            self._gathering.cancel()
            self._gathering = None
        for delta in self.partial.take_deltas():
            self._on_delta(delta)

    def _read(self, event: Any) -> None:
        if event is DONE:
            self.partial.ended = True
            return
        if (
            not isinstance(event, dict)
            or event.get("error")
            or "error" in (event.get("type"), event.get("object"))
        ):
            raise faults.from_event(event)
        try:
            self.composed.wire.read(event, self.partial)
        except (AttributeError, LookupError, TypeError):
            raise FaultError(Kind.PASSING, "an event of the stream had an unknown shape") from None

    def _move_deadline(self) -> None:
        """Only more of the reply counts as a sign of life; keep-alives can go on for ever."""
        now, partial = self._clock(), self.partial
        if self._deadline.expired():
            return
        if partial.size and self.first_token_seconds is None:
            self.first_token_seconds = now - self._started
        if partial.finish or partial.ended:
            self.seconds = self.seconds or now - self._started
            grace = _AFTER_END_SECONDS if partial.ended else _AFTER_FINISH_SECONDS
            self._deadline.reschedule(min(now + grace, self._started + self.seconds + _AFTER_FINISH_SECONDS))
        # Moving a timer for every token would be a large part of a token's cost.
        elif partial.size > self._size_heard and now - self._heard > self._silence / 100:
            self._heard, self._size_heard = now, partial.size
            if now - self._started > self._longest:
                raise FaultError(Kind.ENDLESS, f"it had not ended after {self._longest / 60:.0f} minutes")
            self._deadline.reschedule(now + self._silence * 1.01)

    def _broken(self, error: Exception) -> FaultError:
        if isinstance(error, TimeoutError):
            return FaultError(
                Kind.PASSING, f"silent for {self._silence:g} s; `timeout` in the plan sets this"
            )
        if isinstance(error, httpx.ConnectTimeout):
            return FaultError(Kind.UNREACHABLE, "no answer")
        if isinstance(error, httpx.ConnectError | httpx.ProxyError):
            return _failure_to_connect(error)
        return FaultError(Kind.PASSING, "the connection broke")


def _failure_to_connect(error: BaseException) -> FaultError:
    """httpx says only that all attempts failed; the reason lies down the chain of causes."""
    while not isinstance(error, ssl.SSLError) and (earlier := error.__cause__ or error.__context__):
        error = earlier.exceptions[0] if isinstance(earlier, BaseExceptionGroup) else earlier
    if isinstance(error, ssl.SSLCertVerificationError):
        return FaultError(Kind.CERTIFICATE, error.verify_message)
    if isinstance(error, ssl.SSLError):
        return FaultError(Kind.UNREACHABLE, "the TLS handshake failed; is it http rather than https?")
    if isinstance(error, ConnectionRefusedError):
        return FaultError(Kind.UNREACHABLE, "connection refused")
    return FaultError(Kind.UNREACHABLE, str(error))
