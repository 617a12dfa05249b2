"""Tables on standard output."""

import sys
from collections.abc import Iterable

from trapbench.cli.common import tell
from trapbench.core.events import Event, Notice
from trapbench.report.document import Block
from trapbench.report.formats.markdown import markdown


def tell_notices(event: Event) -> None:
    if isinstance(event, Notice):
        tell(event.text)


def show_blocks(blocks: Iterable[Block]) -> None:
    """Drawn on a terminal, and as Markdown anywhere else."""
    if not sys.stdout.isatty():
        sys.stdout.write(markdown(blocks))
        return
    from rich.console import Console

    from trapbench.report.formats.terminal import renderable

    Console(highlight=False).print(renderable(blocks))
