"""Arguments and output that the commands share."""

import os
import re
import sys
from pathlib import Path
from typing import Any

import click

from trapbench.core.text import printable


class HomePath(click.Path):
    """A path in which `~` works also where no shell has expanded it."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        return Path(os.path.expanduser(value))  # noqa: PTH111 - unlike Path's, it leaves an unknown ~name alone


PATH = HomePath()

plain_option = click.option("--plain", is_flag=True, help="Show progress as text instead of opening the app.")
out_option = click.option(
    "--out", type=PATH, metavar="DIR", help="The run's folder. [default: a new one in transcripts/]"
)
run_code_option = click.option(
    "--run-code", is_flag=True, help="Run code that a model wrote, to check it. This is no sandbox."
)
locale_option = click.option(
    "--locale",
    type=click.Choice(["en", "cs"], case_sensitive=False),
    help="The language. It is remembered, but not for JSON and CSV. [default: the last one, or the system's]",
)


def chosen_locale(given: str | None, form: str) -> str:
    """Scripts read JSON and CSV, so nothing but the command itself changes their language."""
    from trapbench.core.preferences import remember, report_locale

    if form in ("json", "csv"):
        return given or "en"
    if given:
        remember("report-locale", given)
    return given or report_locale()


def on_terminal() -> bool:
    streams = (sys.stdin, sys.stdout, sys.stderr)
    return all(stream and stream.isatty() for stream in streams) and os.environ.get("TERM") != "dumb"


def as_typed(path: Path) -> str:
    """The path as a command in any system's shell takes it."""
    written = path.as_posix()
    return written if re.fullmatch(r"[\w./:-]+", written) else f'"{written}"'


def tell(text: str) -> None:
    """Progress and warnings go to stderr."""
    click.echo(printable(text), err=True)


def show(text: str) -> None:
    """Results go to stdout."""
    click.echo(printable(text))
