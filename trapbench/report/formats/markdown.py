"""Markdown that pastes into GitHub or a blog."""

import html
import re
from collections.abc import Iterable

from trapbench.core.text import one_line
from trapbench.report.document import (
    Block,
    Bullets,
    Folded,
    Heading,
    Links,
    Paragraph,
    Picture,
    Quote,
    Sides,
    Speech,
    Table,
    Transcript,
)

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


def _quote(text: str) -> str:
    return "\n".join(f"> {_line(line)}  " if line.strip() else ">" for line in text.splitlines() or [""])


def _table(table: Table) -> str:
    columns = table.columns
    lines = [_table_row(escape(column.heading) for column in columns), _table_row("---" for _ in columns)]
    for place, row in enumerate(table.rows):
        if place in table.subheadings:
            lines.append(_table_row([f"**{escape(table.subheadings[place])}**", *("" for _ in columns[1:])]))
        lines.append(_table_row(escape(cell.text) for cell in row))
    return "\n".join(lines)


def _speech(speech: Speech) -> list[Block]:
    return [
        Paragraph(" · ".join(filter(None, [speech.turn, speech.speaker]))),
        *map(Quote, filter(None, [speech.text, *speech.calls])),
        Bullets([*(line for note in speech.verdicts for line in note.lines), *filter(None, [speech.flags])]),
    ]


def _draw(block: Block, level: int) -> str:
    """`level` is that of the headings which stand for what other formats fold."""
    match block:
        case Heading(text, own):
            return f"{'#' * own} {escape(text)}"
        case Paragraph(text):
            return _line(text)
        case Bullets(items):
            return "\n".join(f"- {_line(item)}" for item in items)
        case Quote(text):
            return _quote(text)
        case Table():
            return _table(block)
        case Sides(texts):
            return _table(Table((heading for heading, _ in texts), [[text for _, text in texts]]))
        case Picture(file, description):
            return f"![{escape(description)}]({file}.png)"
        case Links(files):
            return "\n".join(f"- [{escape(name)}]({file}.md)" for name, file in files)
        case Folded(summary, blocks):
            return _drawn([Heading(summary, level), *blocks], level + 1)
        case Transcript(speeches):
            return _drawn((block for speech in speeches for block in _speech(speech)), level)
    return ""


def _drawn(blocks: Iterable[Block], level: int) -> str:
    return "\n\n".join(filter(None, (_draw(block, level) for block in blocks)))


def markdown(blocks: Iterable[Block]) -> str:
    return _drawn(blocks, 4) + "\n"
