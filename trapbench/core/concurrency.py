"""Running coroutines side by side."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Coroutine, Hashable, Iterable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

T = TypeVar("T")


async def all_of(
    jobs: Iterable[Coroutine[Any, Any, T]], beside: Coroutine[Any, Any, None] | None = None
) -> list[T]:
    """Every job's result. The first error cancels the rest and is raised as itself, not in a group.

    `beside` runs for as long as the jobs do.
    """
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
            if beside:
                companion = group.create_task(beside)
                await asyncio.wait(tasks)
                companion.cancel()
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__
    return [task.result() for task in tasks]


class Tables:
    """Seats a few parties at a time. A party keeps its table for as long as one of it is there or waiting."""

    def __init__(self, count: int, *, one_by_one: bool) -> None:
        """With `one_by_one`, a party's own jobs run in the order in which they came, and not side by side."""
        self._free = asyncio.Semaphore(count)
        self._one_by_one = one_by_one
        self._sizes: Counter[Hashable] = Counter()
        self._doors: dict[Hashable, asyncio.Lock] = {}
        self._seated: set[Hashable] = set()

    @asynccontextmanager
    async def seat(self, party: Hashable) -> AsyncIterator[None]:
        self._sizes[party] += 1
        try:
            async with self._doors.setdefault(party, asyncio.Lock()):
                if party not in self._seated:
                    await self._free.acquire()
                    self._seated.add(party)
                if self._one_by_one:
                    yield
                    return
            yield
        finally:
            self._sizes[party] -= 1
            if not self._sizes[party]:
                del self._sizes[party], self._doors[party]
                if party in self._seated:
                    self._seated.remove(party)
                    self._free.release()
