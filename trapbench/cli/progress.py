"""The plain progress display: one line that is redrawn on a terminal, and a line now and then elsewhere."""

import asyncio
import shutil
import sys

from trapbench.cli.common import tell
from trapbench.core.events import Event, Notice
from trapbench.engine.engine import Engine
from trapbench.engine.progress import Progress
from trapbench.store.run import Run

REDRAW_SECONDS, LOG_SECONDS = 0.25, 5
BAR_WIDTH = 16


class PlainDisplay:
    def __init__(self, run: Run) -> None:
        self._progress = Progress(run)
        self._redraws = sys.stderr.isatty()
        self._drawn = ""

    def hear(self, event: Event) -> None:
        self._progress.hear(event)
        if isinstance(event, Notice):
            self._erase()
            tell(event.text)

    async def follow(self, engine: Engine) -> bool:
        ticking = asyncio.create_task(self._tick(engine))
        try:
            return await engine.run()
        finally:
            ticking.cancel()
            self._erase()

    async def _tick(self, engine: Engine) -> None:
        while True:
            await asyncio.sleep(REDRAW_SECONDS if self._redraws else LOG_SECONDS)
            now = self._progress.snapshot()
            line = now.line(engine.judge_calls_waiting)
            if not self._redraws:
                tell(line)
                continue
            filled = BAR_WIDTH * now.done // max(now.total, 1)
            line = f"{'━' * filled}{'─' * (BAR_WIDTH - filled)} {line}"[
                : shutil.get_terminal_size().columns - 1
            ]
            self._write(f"\r{line.ljust(len(self._drawn))}")
            self._drawn = line

    def _erase(self) -> None:
        if self._drawn:
            self._write(f"\r{' ' * len(self._drawn)}\r")
            self._drawn = ""

    @staticmethod
    def _write(text: str) -> None:
        sys.stderr.write(text)
        sys.stderr.flush()
