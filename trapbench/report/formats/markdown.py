"""Markdown that pastes into GitHub or a blog."""

import html
import re
from collections.abc import Iterable

from trapbench.core.text import one_line
from trapbench.report.document import Block, Bullets, Heading, Paragraph, Quote, Table

# An underscore inside a word is harmless. A scheme, "www." and "@" would become links on GitHub.
_SPECIAL = re.compile(
    r"[\\`*\[\]|~{}]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.|@|\$(?!\d+[.,]\d)|#(?=\s*$)"
)
# The report's own "<1%", ">99%" and "p < 0.001" can start no tag, and read better as they are.
_ENTITY = re.compile(r"&|[<>](?!\d+\s?%| \d)")
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=#>]))")


def escape(text: str) -> str:
    """Text that stays text on one line."""
    line = _SPECIAL.sub(r"\\\g<0>", one_line(text))
    return _ENTITY.sub(lambda found: html.escape(found.group()), line)


def _line(text: str) -> str:
    return _OPENS_A_BLOCK.sub(r"\1\\", escape(text))


def _table_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def _draw(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {escape(text)}"
        case Paragraph(text):
            return _line(text)
        case Bullets(items):
            return "\n".join(f"- {_line(item)}" for item in items)
        case Quote(text):
            return "\n".join(
                f"> {_line(line)}  " if line.strip() else ">" for line in text.splitlines() or [""]
            )
        case Table(columns, rows):
            lines = [
                _table_row(escape(column.heading) for column in columns),
                _table_row("---" for _ in columns),
            ]
            return "\n".join(lines + [_table_row(escape(cell.text) for cell in row) for row in rows])
    return ""


def markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_draw, blocks))) + "\n"
