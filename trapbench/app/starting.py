"""Starts a new run from any screen."""

from typing import Any

from textual.screen import Screen

from trapbench.app.session import Session
from trapbench.app.signals import RunOpened
from trapbench.core.setup import Setup
from trapbench.engine.work import Work
from trapbench.runs.create import create_run


def start_run(
    screen: Screen[Any], setup: Setup, name: str, *, run_code: bool = False, demo: bool = False
) -> None:
    """The run opens over `screen`, in place of any set-up that is above it."""
    with create_run(setup, name) as writer:
        session = Session([writer.run], Work(run_code=run_code), demo=demo)
    if screen.app.screen is not screen:
        screen.app.pop_screen()
    screen.app.post_message(RunOpened(session))
