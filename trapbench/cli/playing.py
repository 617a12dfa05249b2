"""Plays a run in the app or plainly, and shows its table afterwards."""

import asyncio

import click

from trapbench.analysis.results import gather
from trapbench.cli.common import DONE, INTERRUPTED, UNFINISHED, as_typed, on_terminal, tell
from trapbench.cli.output import show_blocks
from trapbench.cli.progress import play_with_progress
from trapbench.core.errors import TrapbenchError
from trapbench.core.wording import ENGLISH
from trapbench.engine.bus import Bus
from trapbench.engine.engine import Work
from trapbench.report.outlines import SUMMARY, write
from trapbench.runs.finish import finish
from trapbench.store.folder import REPORT, open_run


def play(bus: Bus, work: Work, *, plain: bool, demo: bool = False) -> None:
    """Ends the command with the run's exit status."""
    status = _play_plainly(bus, work) if plain or not on_terminal() else _play_in_app(bus, work, demo)
    if status != DONE:
        command = "resume" if work.conversations or work.resamples else "score"
        tell(f"What is finished is saved. To go on: trapbench {command} {as_typed(bus.run.folder)}")
    click.get_current_context().exit(status)


def _play_plainly(bus: Bus, work: Work) -> int:
    try:
        finished = asyncio.run(play_with_progress(bus, work))
    except KeyboardInterrupt:
        return INTERRUPTED
    results = gather([bus.run])
    show_blocks(write(SUMMARY, results, ENGLISH))
    try:
        tell(f"\nThe whole report: {finish(bus, results)}")
    except TrapbenchError as error:
        tell(str(error))
    return DONE if finished else UNFINISHED


def _play_in_app(bus: Bus, work: Work, demo: bool) -> int:
    from trapbench.app.app import TrapbenchApp
    from trapbench.app.session import Session

    folder = bus.run.folder
    bus.writer.close()  # the app's host takes the lock
    status = TrapbenchApp(Session([bus.run], work, demo=demo)).run_to_status()
    if status != INTERRUPTED:
        show_blocks(write(SUMMARY, gather([open_run(folder)]), ENGLISH))
        if (folder / REPORT).exists():
            tell(f"\nThe whole report: {folder / REPORT}")
    return status
