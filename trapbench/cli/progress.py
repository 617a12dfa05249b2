"""The plain progress display: one line that is redrawn on a terminal, and a line now and then elsewhere."""

import asyncio
import shutil
import sys

from trapbench.cli.common import tell
from trapbench.core.events import Event, Notice
from trapbench.engine.bus import Bus
from trapbench.engine.engine import Work, play
from trapbench.engine.progress import Progress
from trapbench.store.run import Run

REDRAW_SECONDS, LOG_SECONDS = 0.25, 5
BAR_WIDTH = 16


async def play_with_progress(bus: Bus, work: Work) -> bool:
    display = _PlainDisplay(bus.run)
    bus.listeners.append(display.hear)
    ticking = asyncio.create_task(display.tick())
    try:
        return await play(bus, work)
    finally:
        ticking.cancel()
        display.erase()


class _PlainDisplay:
    def __init__(self, run: Run) -> None:
        self._progress = Progress(run)
        self._redraws = sys.stderr.isatty()
        self._drawn = ""

    def hear(self, event: Event) -> None:
        self._progress.hear(event)
        if isinstance(event, Notice):
            self.erase()
            tell(event.text)

    async def tick(self) -> None:
        while True:
            await asyncio.sleep(REDRAW_SECONDS if self._redraws else LOG_SECONDS)
            now = self._progress.snapshot()
            if not self._redraws:
                tell(now.line)
                continue
            line = f"{now.bar(BAR_WIDTH)} {now.line}"[: shutil.get_terminal_size().columns - 1]
            self._write(f"\r{line.ljust(len(self._drawn))}")
            self._drawn = line

    def erase(self) -> None:
        if self._drawn:
            self._write(f"\r{' ' * len(self._drawn)}\r")
            self._drawn = ""

    @staticmethod
    def _write(text: str) -> None:
        sys.stderr.write(text)
        sys.stderr.flush()
