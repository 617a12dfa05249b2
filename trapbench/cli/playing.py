"""Plays a run in the app or plainly, and shows its table afterwards."""

import asyncio
from pathlib import Path

import click

from trapbench.cli.common import DONE, INTERRUPTED, UNFINISHED, as_typed, on_terminal, tell
from trapbench.cli.progress import PlainDisplay
from trapbench.core.errors import TrapbenchError
from trapbench.core.setup import Setup
from trapbench.engine.bus import Bus
from trapbench.engine.engine import Engine, Work
from trapbench.engine.worlds import with_desk_pinned
from trapbench.store.folder import new_run_folder
from trapbench.store.run import Run
from trapbench.store.writer import RunWriter


def create_run(setup: Setup, out: Path | None, name: str) -> RunWriter:
    return RunWriter.create(out or new_run_folder(name), with_desk_pinned(setup))


def play(writer: RunWriter, work: Work, *, plain: bool, demo: bool = False) -> None:
    """Ends the command with the run's exit status."""
    if plain or not on_terminal():
        status = _play_plainly(writer, work)
    else:
        from trapbench.app.app import TrapbenchApp
        from trapbench.app.session import Session

        status = TrapbenchApp(Session.writing(writer, work, demo=demo)).run_to_status()
    if status != INTERRUPTED:
        _show_table(writer.run)
    if status != DONE:
        command = "resume" if work.conversations or work.resamples else "score"
        tell(f"What is finished is saved. To go on: trapbench {command} {as_typed(writer.run.folder)}")
    click.get_current_context().exit(status)


def _play_plainly(writer: RunWriter, work: Work) -> int:
    display = PlainDisplay(writer.run)
    engine = Engine(Bus(writer, display.hear), work)
    try:
        return DONE if asyncio.run(display.follow(engine)) else UNFINISHED
    except KeyboardInterrupt:
        return INTERRUPTED


def _show_table(run: Run) -> None:
    from trapbench.analysis.results import gather
    from trapbench.cli.output import show_blocks
    from trapbench.core.wording import Words
    from trapbench.report.export import save_report
    from trapbench.report.outlines import summary

    results = gather([run])
    show_blocks(summary(results, Words()))
    try:
        tell(f"\nThe whole report: {save_report(results)}")
    except TrapbenchError as error:
        tell(str(error))
