"""The app never writes a run. A process of its own does, and the engine runs there, apart from the screen."""

import asyncio
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Self, cast

from trapbench.core.errors import EXPECTED, TrapbenchError
from trapbench.core.events import Event, Listener
from trapbench.core.processes.child import Child
from trapbench.core.records import Message
from trapbench.core.setup import Slot
from trapbench.engine.bus import Bus
from trapbench.runs.take_over import TakeOver
from trapbench.store.folder import LOGS, refuse_links
from trapbench.store.writer import RunWriter

OPENING = 0
"""The number under which the host answers that it has the run's lock."""


@dataclass(frozen=True)
class Do:
    """Call `function(host, *arguments)`, and answer with Done."""

    number: int
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    variables: Mapping[str, str]
    """Set in the app since the host started: keys that were typed into a form."""


@dataclass(frozen=True)
class Cancel:
    number: int


@dataclass(frozen=True)
class Done:
    """Follows all the events that the work gave rise to."""

    number: int
    result: Any = None
    error: TrapbenchError | OSError | None = None


class Host(Bus):
    """In the host: the run's bus, with what has to outlive one command."""

    def __init__(self, writer: RunWriter, hear: Listener) -> None:
        super().__init__(writer, hear)
        # On a bus of its own, so that it goes on while the run is paused.
        own = Bus(writer, hear)
        own.purse = self.purse
        self._take_over = TakeOver(own)

    async def take_over(self, slot: Slot, after: Message | None, line: str) -> Message:
        return await self._take_over.say(slot, after, line)

    async def end_take_over(self) -> None:
        await self._take_over.close()

    async def close(self) -> None:
        await self.end_take_over()
        self.writer.close()


class HostLink:
    """The app's end. It starts the host, calls functions there, and passes on the events that come back."""

    def __init__(self, child: Child, variables: Mapping[str, str], hear: Listener) -> None:
        self._child, self._variables, self._hear = child, variables, hear
        self._numbers = count(OPENING + 1)
        self._answers: dict[int, asyncio.Future[Done]] = {OPENING: asyncio.Future()}
        self._listening = asyncio.create_task(self._listen())

    @classmethod
    async def open(cls, folder: Path, hear: Listener) -> Self:
        """Returns once the host has the run's lock."""
        refuse_links(folder)
        variables = dict(os.environ)
        child = await Child.start(
            f"{__name__}_process", "The engine", folder / LOGS / "engine.log", variables
        )
        link = cls(child, variables, hear)
        child.send(folder)
        try:
            await link._answer_to(OPENING)
        except BaseException:
            await link._stop()
            raise
        return link

    @property
    def is_alive(self) -> bool:
        return not self._listening.done()

    async def do(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Cancelling this cancels the work, and waits until that has ended."""
        number = next(self._numbers)
        self._answers[number] = asyncio.Future()
        self._child.send(Do(number, function, arguments, dict(os.environ.items() - self._variables.items())))
        try:
            return await self._answer_to(number)
        except asyncio.CancelledError:
            self._child.send(Cancel(number))
            with suppress(*EXPECTED):
                await self._answer_to(number)
            raise
        finally:
            del self._answers[number]

    async def _answer_to(self, number: int) -> Any:
        answer = self._answers[number]
        awaited: list[asyncio.Future[Any]] = [answer, self._listening]
        await asyncio.wait(awaited, return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            self._listening.result()  # raises what ended it
        if error := answer.result().error:
            raise error
        return answer.result().result

    async def _listen(self) -> None:
        while True:
            for news in cast(list[Event | Done], await self._child.receive()):
                if not isinstance(news, Done):
                    self._hear(news)
                elif news.number in self._answers:
                    self._answers[news.number].set_result(news)

    async def close(self) -> None:
        with suppress(*EXPECTED):
            await self.do(Host.close)
        await self._stop()

    async def _stop(self) -> None:
        self._listening.cancel()
        await asyncio.gather(self._listening, return_exceptions=True)
        await self._child.stop()
