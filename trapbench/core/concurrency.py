"""Running coroutines side by side."""

import asyncio
from collections.abc import Coroutine, Iterable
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
