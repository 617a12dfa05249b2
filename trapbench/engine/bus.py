"""Carries events to whoever watches. In a run, each is on disk first."""

import asyncio
from pathlib import Path

from trapbench.core.events import Event, Listener, Notice, Recorded, Revised
from trapbench.core.records import Record
from trapbench.core.setup import Setup
from trapbench.store.folder import LOGS
from trapbench.store.writer import RunWriter


class Purse:
    """The money that is set aside for calls in flight."""

    def __init__(self) -> None:
        self.held: dict[object, float] = {}
        self.released = asyncio.Event()
        self.unpriced: object | None = None
        """The claim of a call whose cost nothing foretells."""

    def release(self, claim: object) -> None:
        if self.unpriced is claim:
            self.unpriced = None
        if self.held.pop(claim, None) is not None:
            self.released.set()
            self.released = asyncio.Event()


class Channel:
    """For calls outside any run: nothing is stored, and there is no budget."""

    log_folder: Path | None = None

    def __init__(self, *listeners: Listener) -> None:
        self.listeners = list(listeners)
        self.unpaused = asyncio.Event()
        """While it is clear, calls in flight finish and no new one starts."""
        self.unpaused.set()
        self.purse = Purse()
        self._warned: set[str] = set()

    @property
    def budget(self) -> float | None:
        return None

    @property
    def spent(self) -> float:
        return 0

    @property
    def dearest_call(self) -> float:
        return 0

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


class Bus(Channel):
    """Every change to a run goes through here."""

    def __init__(self, writer: RunWriter, *listeners: Listener) -> None:
        super().__init__(*listeners)
        self.writer = writer
        self.run = writer.run
        self.log_folder = writer.run.folder / LOGS

    @property
    def budget(self) -> float | None:
        return self.run.setup.plan.budget

    @property
    def spent(self) -> float:
        return self.run.spent

    @property
    def dearest_call(self) -> float:
        return self.run.dearest_call

    def record(self, record: Record) -> None:
        self.writer.append(record)
        super().record(record)

    def revise(self, setup: Setup) -> None:
        if setup != self.run.setup:
            self.writer.revise(setup)
            self.emit(Revised(setup, self.run.revision))

    def pause(self, paused: bool) -> None:
        if paused:
            self.unpaused.clear()
        else:
            self.unpaused.set()
