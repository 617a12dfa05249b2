"""An open run in the app: what it holds, what is streaming, and whether it is being played."""

import asyncio
import shutil
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple, overload

from trapbench.analysis.pair import Pair
from trapbench.analysis.results import Results, gather
from trapbench.analysis.rows import Row
from trapbench.core.errors import DONE, EXPECTED, INTERRUPTED, UNFINISHED, InputError, explain
from trapbench.core.events import Call, CallEnded, CallStarted, Event, Notice, Recorded, Revised, Streamed
from trapbench.core.folders import example_folder
from trapbench.core.records import Branch, Message, Star
from trapbench.core.setup import Slot, Table
from trapbench.core.wording import say
from trapbench.engine.bus import Bus
from trapbench.engine.engine import play
from trapbench.engine.progress import Progress
from trapbench.engine.work import Work
from trapbench.runs.finish import finish
from trapbench.runs.host import Host, HostLink
from trapbench.store.folder import new_run_folder, open_run
from trapbench.store.run import Run

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


@dataclass
class Stream:
    text: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    note: str = ""


class Session:
    """A run is only read until something is to be added to it. Then a host takes its lock, and does that."""

    def __init__(self, runs: Sequence[Run], first_work: Work | None = None, *, demo: bool = False) -> None:
        self.runs = list(runs)
        self.first_work = first_work
        self.demo = demo
        self.run_code = bool(first_work and first_work.run_code)
        self.version = 0
        """Grows with every event but streamed text."""
        self.notices: list[Notice] = []
        self.on_notice: Callable[[Notice], None] = lambda _notice: None
        self.status = INTERRUPTED if first_work else None
        """As a command's exit status. None until playing has shown whether the run is whole."""
        self.report: Path | None = None
        """Where it was last written."""
        self.progress: Progress | None = None
        self.paused = False
        self.marked: list[tuple[Table, str]] = []
        """The rows to compare: the last two that were marked."""
        self._streams: dict[Slot, dict[Call, Stream]] = {}
        self._host: HostLink | None = None
        self._opening = asyncio.Lock()
        self._task: asyncio.Task[None] | None = None
        self._queued: list[Work] = []
        """What is being played, and then what waits."""
        self._unreported = False
        # Several runs are gathered at once, since that is what refuses those that do not match.
        self._results = (self.version, gather(self.runs)) if len(self.runs) > 1 else None

    @property
    def run(self) -> Run:
        return self.runs[0]

    @property
    def is_example(self) -> bool:
        return self.run.folder.resolve() == example_folder().resolve()

    @property
    def results(self) -> Results:
        if self._results is None or self._results[0] != self.version:
            self._results = (self.version, gather(self.runs))
        return self._results[1]

    def is_marked(self, row: Row) -> bool:
        return (row.configuration.table, row.label) in self.marked

    def toggle_mark(self, row: Row) -> None:
        mark = row.configuration.table, row.label
        rest = [each for each in self.marked if each != mark]
        self.marked = rest if mark in self.marked else [*rest[-1:], mark]

    @property
    def pair(self) -> Pair | None:
        rows = {(row.configuration.table, row.label): row for row in self.results.rows}
        marked = [rows[mark] for mark in self.marked if mark in rows]
        return Pair(self.results, *marked) if len(marked) == 2 else None

    async def toggle_star(self, message: str) -> None:
        await self.make_writable()
        await self.do(Bus.record, Star(message=message, on=message not in self.run.stars))

    def find(self, message: str) -> tuple[Run, Message]:
        return next((run, run.messages[message]) for run in self.runs if message in run.messages)

    def streams(self, slot: Slot, branch: Branch | None = None) -> list[Stream]:
        return [
            stream for call, stream in self._streams.get(slot, {}).items() if branch in (None, call.branch)
        ]

    @property
    def is_writable(self) -> bool:
        return self._host is not None and self._host.is_alive

    async def make_writable(self) -> HostLink:
        """The shipped example is copied first, and the copy takes its place."""
        if len(self.runs) > 1:
            raise InputError(
                say("Several runs as one table can only be read. Open one of them to change it.")
            )
        async with self._opening:
            if self._host and self._host.is_alive:
                return self._host
            folder = self.run.folder
            if self.is_example:
                folder = shutil.copytree(folder, new_run_folder("example"), copy_function=shutil.copyfile)
                self._hear(
                    Notice(
                        say(
                            "The example stays as it is; your changes go to a copy, {folder}.", folder=folder
                        ),
                        warning=True,
                    )
                )
            self._host = await HostLink.open(folder, self._hear)
            # Another trapbench may have added to it since it was read.
            self.runs, self._streams = [open_run(folder)], {}
            self.version += 1
            return self._host

    @overload
    async def do(self, function: Callable[[Host, *Arguments], Awaitable[T]], *arguments: *Arguments) -> T: ...

    @overload
    async def do(self, function: Callable[[Host, *Arguments], T], *arguments: *Arguments) -> T: ...

    async def do(self, function: Callable[[Host, *Arguments], Any], *arguments: *Arguments) -> Any:
        """Call the function in the host. When this returns, `run` holds all that it has added."""
        return await (await self.make_writable()).do(function, *arguments)

    def _hear(self, event: Event) -> None:
        match event:
            case Streamed(call, "restart", note):
                self._streams[call.slot][call] = Stream(note=note)
            case Streamed(call, kind, text):
                stream = self._streams[call.slot][call]
                (stream.text if kind == "text" else stream.reasoning).append(text)
                return
            case CallStarted(call):
                self._streams.setdefault(call.slot, {})[call] = Stream()
            case CallEnded(call):
                del self._streams[call.slot][call]
            case Recorded(record):
                self.run.add(record)
            case Revised(setup, revision):
                self.run.revise(setup, revision)
            case Notice():
                self.notices.append(event)
                self.on_notice(event)
        self._unreported |= isinstance(event, Recorded | Revised)
        self.version += 1
        if self.progress:
            self.progress.hear(event)

    @property
    def playing(self) -> bool:
        return self._task is not None and not self._task.done()

    async def pause(self, paused: bool) -> None:
        self.paused = paused
        await self.do(Host.pause, paused)

    def queue(self, work: Work) -> "asyncio.Task[None] | None":
        """Do the work after what is being played now. Returns the task, if that takes a new one."""
        if work not in self._queued[1:]:
            self._queued.append(work)
        if self.playing:
            return None
        self._task = asyncio.create_task(self._play())
        return self._task

    async def _play(self) -> None:
        try:
            await self.make_writable()
            while self._queued:
                work, self.progress = self._queued[0], Progress(self.run)
                finished = await self.do(play, work)
                del self._queued[0]
                if work.conversations or work == self.first_work or not finished:
                    self.status = DONE if finished else UNFINISHED
                if not self._queued:
                    await self._write_report()
        except EXPECTED as error:
            self.status = UNFINISHED
            self._hear(Notice(explain(error), warning=True))
        finally:
            self._queued.clear()
            self.version += 1
            if not self.is_writable:
                self._streams, self.paused = {}, False

    async def _write_report(self) -> None:
        """A failure here loses nothing, since the report can be made again from the records."""
        self._unreported, self.report = False, None
        try:
            self.report = await self.do(finish)
        except EXPECTED as error:
            self._hear(Notice(explain(error), warning=True))

    async def stop(self) -> None:
        if self._task and self.playing:
            if self._queued:  # or else only the report is still being written
                self.status = INTERRUPTED
                self._task.cancel()
            await asyncio.wait([self._task])
        if self.paused and self.is_writable:
            await self.pause(False)

    async def close(self) -> None:
        await self.stop()
        if self._unreported:
            await self._write_report()
        async with self._opening:
            if host := self._host:
                self._host = None
                await host.close()
