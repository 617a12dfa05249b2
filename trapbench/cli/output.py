"""Tables on standard output."""

import sys
from collections.abc import Iterable

from trapbench.report.document import Block
from trapbench.report.formats.markdown import markdown


def show_blocks(blocks: Iterable[Block]) -> None:
    """Drawn on a terminal, and as Markdown anywhere else."""
    if not sys.stdout.isatty():
        sys.stdout.write(markdown(blocks))
        return
    from rich.console import Console

    from trapbench.report.formats.terminal import renderable

    Console(highlight=False).print(renderable(blocks))
