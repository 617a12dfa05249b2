"""An open run in the app: what it holds, what is streaming, and whether it is being played."""

import asyncio
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

from trapbench.analysis.results import Results, gather
from trapbench.core.errors import InputError, TrapbenchError
from trapbench.core.events import Call, CallEnded, CallStarted, Event, Notice, Streamed
from trapbench.core.folders import example_folder
from trapbench.core.setup import Slot
from trapbench.engine.bus import Bus
from trapbench.engine.engine import Engine, Work
from trapbench.engine.progress import Progress
from trapbench.report.export import save_report
from trapbench.store.folder import new_run_folder, open_runs
from trapbench.store.run import Run
from trapbench.store.writer import RunWriter

KEY_SECONDS = 0.01
SCORING_ONLY = Work(conversations=False, resamples=False)
Ending = Literal["done", "failed", "stopped"]


@dataclass
class Stream:
    text: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    note: str = ""


class Session:
    """A run is only read until something is to be added to it; then its lock is taken."""

    def __init__(self, runs: Sequence[Run], first_work: Work | None = None, *, demo: bool = False) -> None:
        self.runs = list(runs)
        self.first_work = first_work
        self.demo = demo
        self.run_code = bool(first_work and first_work.run_code)
        self.last_key = 0.0
        self.version = 0
        """Grows with every record and every call's start and end, but not with streamed text."""
        self.streams: dict[Slot, dict[Call, Stream]] = {}
        self.notices: list[Notice] = []
        self.on_notice: Callable[[Notice], None] = lambda _notice: None
        self.ending: Ending = "done"
        self.progress: Progress | None = None
        self._bus: Bus | None = None
        self._engine: Engine | None = None
        self._task: asyncio.Task[None] | None = None
        self._reported: tuple[int, Path] | None = None
        self._queued: list[Work] = []
        # Several runs are gathered at once, since that is what refuses those that do not match.
        self._results = (self.version, gather(self.runs)) if len(self.runs) > 1 else None

    @classmethod
    def reading(cls, folders: Sequence[Path]) -> Self:
        return cls(open_runs(folders))

    @classmethod
    def writing(cls, writer: RunWriter, work: Work, *, demo: bool = False) -> Self:
        session = cls([writer.run], work, demo=demo)
        session._bus = Bus(writer, session._hear)
        return session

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

    def bus(self) -> Bus:
        """For adding to the run. The shipped example is copied first, and the copy takes its place."""
        if len(self.runs) > 1:
            raise InputError("Several runs as one table can only be read. Open one of them to change it.")
        if self._bus is None:
            folder = self.run.folder
            if self.is_example:
                folder = shutil.copytree(folder, new_run_folder("example"), copy_function=shutil.copyfile)
                self._hear(
                    Notice(f"The example stays as it is; your changes go to a copy, {folder}.", warning=True)
                )
            self._bus = Bus(RunWriter.open(folder), self._hear)
            self.runs = [self._bus.run]
        self.version += 1
        return self._bus

    def side_bus(self) -> Bus:
        """For calls that go on while the run is paused, and that are not scored."""
        return Bus(self.bus().writer, self._hear)

    def _hear(self, event: Event) -> None:
        match event:
            case Streamed(call, "restart", note):
                self.streams[call.slot][call] = Stream(note=note)
            case Streamed(call, kind, text):
                stream = self.streams[call.slot][call]
                (stream.text if kind == "text" else stream.reasoning).append(text)
                return
            case CallStarted(call):
                self.streams.setdefault(call.slot, {})[call] = Stream()
            case CallEnded(call):
                del self.streams[call.slot][call]
            case Notice():
                self.notices.append(event)
                self.on_notice(event)
        self.version += 1
        if self.progress:
            self.progress.hear(event)

    @property
    def playing(self) -> bool:
        return self._task is not None and not self._task.done()

    @property
    def paused(self) -> bool:
        return self._bus is not None and not self._bus.unpaused.is_set()

    @property
    def judge_calls_waiting(self) -> int:
        return self._engine.judge_calls_waiting if self._engine and self.playing else 0

    def give_way(self) -> None:
        """Hold back the engine's bookkeeping while a key is being answered. Streams go on."""
        self.last_key = time.monotonic()
        if self._bus and self._bus.clear_road.is_set():
            self._bus.clear_road.clear()
            asyncio.get_running_loop().call_later(KEY_SECONDS, self._bus.clear_road.set)

    def toggle_pause(self) -> None:
        gate = self.bus().unpaused
        if self.paused:
            gate.set()
        else:
            gate.clear()

    def queue(self, work: Work) -> "asyncio.Task[None] | None":
        """Do the work after what is being played now. Returns the task, if that takes a new one."""
        self.bus()
        if work not in self._queued:
            self._queued.append(work)
        if self.playing:
            return None
        self._task = asyncio.create_task(self._play())
        return self._task

    async def _play(self) -> None:
        try:
            while self._queued:
                work = self._queued.pop(0)
                self.progress = Progress(self.run)
                self._engine = Engine(self.bus(), work)
                finished = await self._engine.run()
                if work.conversations or not finished:
                    self.ending = "done" if finished else "failed"
        except TrapbenchError as error:
            self.ending = "failed"
            self._hear(Notice(str(error), warning=True))
        finally:
            self._queued.clear()
            self.version += 1

    async def stop(self) -> None:
        if self._task and self.playing:
            self.ending = "stopped"
            self._task.cancel()
            await asyncio.wait([self._task])
        if self._bus:
            self._bus.unpaused.set()

    def save_report(self) -> Path:
        """Bring the run's report.md up to date."""
        if self._reported is None or self._reported[0] != self.version:
            self._reported = (self.version, save_report(self.results))
        return self._reported[1]

    async def close(self) -> None:
        await self.stop()
        if self._bus:
            with suppress(TrapbenchError):  # the report can be made again from the records
                self.save_report()
            self._bus.writer.close()
            self._bus = None
