"""How many calls may be in flight to one service."""

import asyncio
import math
from collections import deque
from collections.abc import Hashable
from weakref import WeakValueDictionary

_GAIN = 0.6
"""Places won by an answer, against one lost by an overload.

The limit falls only while more than 3 calls in 8 are turned away. A service that is really full turns
away all calls above its capacity, so the limit settles there; one that fails a third of them at random,
whatever the load, is not slowed down.
"""
_GAIN_WHEN_CALM = 3
"""The same, once a whole round of calls has been answered with no overload."""
_RAMP_SECONDS = 0.005


class Throttle:
    """Unlimited until the service says that it is overloaded. Waiting calls go in order."""

    def __init__(self) -> None:
        self.limit = math.inf
        self.has_answered = False
        self._answers_until_calm = 0.0
        self._in_flight = 0
        self._most_in_flight = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._ramp = asyncio.Lock()

    async def __aenter__(self) -> None:
        place = asyncio.get_running_loop().create_future()
        self._waiting.append(place)
        self._admit()
        try:
            await place
        except asyncio.CancelledError:
            if not place.cancelled():
                await self.__aexit__()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._in_flight -= 1
        self._admit()

    async def ramp_up(self) -> None:
        """For a conversation's first call. Calls that start in one burst also end in one, turn after turn,
        and each then waits for all the others to be read."""
        async with self._ramp:
            await asyncio.sleep(_RAMP_SECONDS)

    def note_answer(self) -> None:
        self.has_answered = True
        self._answers_until_calm -= 1
        self.limit += _GAIN if self._answers_until_calm >= 0 else _GAIN_WHEN_CALM
        if self.limit > 2 * self._most_in_flight + 1:
            self.limit = math.inf

    def note_overload(self) -> None:
        self.limit = max(1, (self._most_in_flight if math.isinf(self.limit) else self.limit) - 1)
        self._answers_until_calm = self.limit + 2

    def _admit(self) -> None:
        while self._waiting and self._in_flight + 1 <= self.limit:
            place = self._waiting.popleft()
            if not place.cancelled():
                place.set_result(None)
                self._in_flight += 1
        self._most_in_flight = max(self._most_in_flight, self._in_flight)


_THROTTLES: WeakValueDictionary[Hashable, Throttle] = WeakValueDictionary()


def throttle_for(service: Hashable) -> Throttle:
    """The one throttle that all models on a service share, for as long as any of them lives."""
    return _THROTTLES.setdefault((asyncio.get_running_loop(), service), Throttle())
