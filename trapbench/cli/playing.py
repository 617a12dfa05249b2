"""Plays a run in the app or plainly, and shows its table afterwards."""

import asyncio
import shutil
import sys

import click

from trapbench.analysis.results import gather
from trapbench.cli.common import as_typed, on_terminal, tell
from trapbench.cli.output import show_blocks
from trapbench.cli.preflight import ask_consent, with_prices
from trapbench.core.errors import DONE, INTERRUPTED, UNFINISHED, TrapbenchError
from trapbench.core.events import Event, Notice
from trapbench.core.preferences import report_locale
from trapbench.core.wording import Words, say
from trapbench.engine import engine
from trapbench.engine.bus import Bus
from trapbench.engine.progress import Progress
from trapbench.engine.work import Backlog, Work
from trapbench.report.outlines import SUMMARY, Outline, write
from trapbench.runs.finish import finish
from trapbench.store.folder import open_run
from trapbench.store.run import Run

REDRAW_SECONDS, LOG_SECONDS = 0.25, 5
BAR_WIDTH = 16


def play(bus: Bus, work: Work, *, plain: bool, demo: bool = False, summary: Outline = SUMMARY) -> None:
    """Ends the command with the run's exit status. `summary` is what plain play shows at its end."""
    called = Backlog(bus.run, work).models_to_call()
    ask_consent(called)
    bus.revise(with_prices(bus.run.setup, called))
    status = (
        _play_plainly(bus, work, summary) if plain or not on_terminal() else _play_in_app(bus, work, demo)
    )
    if status != DONE:
        command = "resume" if work.conversations or work.resamples else "score"
        tell(
            say(
                "What is finished is saved. To go on: {command}",
                command=f"trapbench {command} {as_typed(bus.run.folder)}",
            )
        )
    click.get_current_context().exit(status)


def _play_plainly(bus: Bus, work: Work, summary: Outline) -> int:
    try:
        finished = asyncio.run(_play_with_progress(bus, work))
    except KeyboardInterrupt:
        return INTERRUPTED
    results = gather([bus.run])
    show_blocks(write(summary, results, Words(report_locale())))
    try:
        tell("\n" + say("The whole report: {path}", path=finish(bus, results)))
    except TrapbenchError as error:
        tell(str(error))
    return DONE if finished else UNFINISHED


def _play_in_app(bus: Bus, work: Work, demo: bool) -> int:
    from trapbench.app.app import TrapbenchApp
    from trapbench.app.session import Session

    bus.writer.close()  # the app's host takes the lock
    session = Session([bus.run], work, demo=demo)
    status = TrapbenchApp(session).run_to_status()
    if status != INTERRUPTED:
        show_blocks(write(SUMMARY, gather([open_run(bus.run.folder)]), Words(report_locale())))
        if session.report:
            tell("\n" + say("The whole report: {path}", path=session.report))
    return status


async def _play_with_progress(bus: Bus, work: Work) -> bool:
    display = _PlainDisplay(bus.run)
    bus.listeners.append(display.hear)
    ticking = asyncio.create_task(display.tick())
    try:
        return await engine.play(bus, work)
    finally:
        ticking.cancel()
        display.erase()


class _PlainDisplay:
    """One line that is redrawn on a terminal, and a line now and then elsewhere."""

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
