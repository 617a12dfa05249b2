"""Carries a run's events to the store first, and then to whoever watches."""

import asyncio

from trapbench.core.events import Event, Listener, Notice, Recorded
from trapbench.core.records import Record
from trapbench.store.writer import RunWriter


class Bus:
    def __init__(self, writer: RunWriter, *listeners: Listener) -> None:
        self.writer = writer
        self.run = writer.run
        self.listeners: list[Listener] = [writer.hear, *listeners]
        self.unpaused = asyncio.Event()
        """While it is clear, calls in flight finish and no new one starts."""
        self.unpaused.set()
        self.clear_road = asyncio.Event()
        """Cleared for a moment by a display that has a key to answer."""
        self.clear_road.set()
        self._turnstile = asyncio.Lock()
        self._warned: set[str] = set()

    async def take_turn(self) -> None:
        """Replies land in bursts. Their follow-up work passes here singly, so that keys get in between."""
        async with self._turnstile:
            await asyncio.sleep(0)
            await self.clear_road.wait()

    def emit(self, event: Event) -> None:
        for listener in self.listeners:
            listener(event)

    def record(self, record: Record) -> None:
        self.emit(Recorded(record))

    def say(self, text: str) -> None:
        self.emit(Notice(text))

    def warn(self, text: str) -> None:
        """Each warning is given once, however many conversations meet its cause."""
        if text not in self._warned:
            self._warned.add(text)
            self.emit(Notice(text, warning=True))

    def forget_warnings(self) -> None:
        self._warned.clear()
