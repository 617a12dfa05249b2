"""One self-contained page: the report, and every transcript."""

from collections.abc import Iterable
from importlib.resources import files

from trapbench.analysis.results import Results
from trapbench.core.wording import Words
from trapbench.report.document import Block, Bullets, Curve, Heading, Paragraph, Quote, Shaded, Table
from trapbench.report.formats.html_transcripts import Transcripts
from trapbench.report.formats.svg import svg
from trapbench.report.formats.tags import opening, tag
from trapbench.report.outlines import title
from trapbench.report.sections.curve import plot

POLICY = "default-src 'none'; style-src 'unsafe-inline'"
LONGEST_UNBROKEN = 36


def _cell(cell: str | Shaded) -> str:
    if isinstance(cell, str):
        return tag("td", cell, "short" if len(cell) <= LONGEST_UNBROKEN else "long")
    style = "shaded" if cell.share is None else f"shaded s{round(4 * cell.share)}"
    if cell.reply:
        return f"{opening('td', style)}{tag('a', cell.text, href=f'#{cell.reply}')}</td>"
    return tag("td", cell.text, style)


def _table(table: Table) -> str:
    head = "".join(
        tag("th", column, "shaded" * any(isinstance(row[place], Shaded) for row in table.rows))
        for place, column in enumerate(table.columns)
    )
    body = "\n".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in table.rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _draw(block: Block, place: int, say: Words) -> str:
    match block:
        case Heading(text, level):
            return tag(f"h{level}", text, id=f"part-{place}")
        case Paragraph(text, aside):
            return tag("p", text, "aside" * aside)
        case Bullets(items):
            return f"<ul>{''.join(tag('li', item) for item in items)}</ul>"
        case Quote(text):
            return tag("blockquote", text)
        case Table():
            return f'<div class="wide">{_table(block)}</div>'
        case Curve(group):
            return f'<div class="wide">{svg([group], say)}</div>' if plot(group) else ""


def _contents(blocks: list[Block]) -> str:
    links = (
        tag("a", block.text, href=f"#part-{place}")
        for place, block in enumerate(blocks)
        if isinstance(block, Heading) and block.level == 2
    )
    return f"<nav>{''.join(links)}</nav>"


def html(results: Results, blocks: Iterable[Block], say: Words) -> str:
    """`blocks` open with the title."""
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    every = [*blocks, Heading(say("Transcripts"))]
    heading, *rest = (_draw(block, place, say) for place, block in enumerate(every))
    page = [
        f'<!doctype html>\n<html lang="{say.locale}"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"{tag('title', title(results))}<style>{style}</style></head><body><main>",
        heading,
        _contents(every),
        *rest,
        *Transcripts(say).of(results),
        "</main></body></html>\n",
    ]
    return "\n".join(page)
