from pathlib import Path

import click

from trapbench.cli.common import PATH, on_terminal
from trapbench.core.errors import InputError


@click.command("open")
@click.argument("runs", metavar="RUN...", type=PATH, nargs=-1, required=True)
@click.pass_context
def command(ctx: click.Context, runs: tuple[Path, ...]) -> None:
    """Open a run in the app, or several as one table."""
    from trapbench.app.app import TrapbenchApp
    from trapbench.app.session import Session
    from trapbench.store.folder import open_runs

    session = Session(open_runs(runs))
    if not on_terminal():
        raise InputError("The app needs a terminal; `trapbench report RUN` prints the table anywhere.")
    ctx.exit(TrapbenchApp(session).run_to_status())
