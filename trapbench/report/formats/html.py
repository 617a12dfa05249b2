"""One self-contained page: the report, and every transcript with its marks explained on hover."""

from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files

from trapbench.core.records import Message
from trapbench.core.text import printable
from trapbench.report.curve import plot
from trapbench.report.document import (
    Block,
    Bullets,
    Curve,
    Heading,
    Paragraph,
    Quote,
    Shaded,
    Table,
    cell_text,
)
from trapbench.report.findings import group_title
from trapbench.report.formats.svg import svg
from trapbench.report.marks import best_score, marks_on, pieces, score_kind, standings_on, verdict_line
from trapbench.report.outline import title
from trapbench.report.results import Results
from trapbench.report.rows import Row
from trapbench.report.sections.desks import difference_lines
from trapbench.report.sections.scores import row_title, total_text
from trapbench.report.wording import Words
from trapbench.store.run import Run

POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def _tag(name: str, text: str, style: str = "") -> str:
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{escape(printable(text))}</{name}>"


def _cell(cell: str | Shaded) -> str:
    if isinstance(cell, Shaded):
        return _tag("td", cell.text, "shaded" if cell.share is None else f"shaded s{round(4 * cell.share)}")
    return _tag("td", cell, "short" if len(cell_text(cell)) < 30 else "")


def _draw(block: Block, say: Words) -> str:
    match block:
        case Heading(text, level):
            return _tag(f"h{level}", text)
        case Paragraph(text, aside):
            return _tag("p", text, "aside" * aside)
        case Bullets(items):
            return f"<ul>{''.join(_tag('li', item) for item in items)}</ul>"
        case Quote(text):
            return _tag("blockquote", text)
        case Table(columns, rows):
            head = "".join(_tag("th", column) for column in columns)
            body = "\n".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows)
            return (
                f'<div class="wide"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
            )
        case Curve(group):
            return f'<div class="wide">{svg([group], say)}</div>' if plot(group) else ""


def _marked(run: Run, message: Message, say: Words) -> Iterator[str]:
    for text, marks in pieces(printable(message.text), marks_on(run, message, say)):
        if marks:
            kinds = " ".join(dict.fromkeys(mark.kind for mark in marks))
            notes = escape(printable("\n".join(dict.fromkeys(mark.note for mark in marks))))
            yield f'<mark class="{kinds}" title="{notes}">{escape(text)}</mark>'
        else:
            yield escape(text)


def _message(run: Run, message: Message, lang: str, say: Words) -> Iterator[str]:
    yield f'<div class="message {message.role}" id="{escape(message.id)}">'
    yield _tag("b", f"{message.turn} · {say.term(message.role)}")
    if message.reasoning:
        yield f"<details>{_tag('summary', say('Reasoning, never scored'))}{_tag('blockquote', message.reasoning)}</details>"
    yield f'<p lang="{escape(lang)}">{"".join(_marked(run, message, say))}</p>'
    yield from (_tag("code", f"{call.name}({call.arguments})") for call in message.tool_calls)
    if (reading := run.readings.get(message.id)) and reading.flags:
        yield _tag("p", "⚑ " + ", ".join(say.term(flag.name) for flag in reading.flags), "verdict")
    for item in standings_on(run, message):
        lines = [f"{item.trap}: {verdict_line(item, say)}"]
        lines += difference_lines(item.rule.fields.get("differences", []), say) if item.rule else []
        yield _tag("p", "\n".join(lines), f"verdict {score_kind(item.score, best_score(run, item))}")
    yield "</div>"


def _transcripts(row: Row, say: Words) -> Iterator[str]:
    yield f"<details>{_tag('summary', f'{row_title(row, say)}: {total_text(row, say)}')}"
    for number, sample in enumerate(row.samples, 1):
        for talk in sample.conversations:
            thread = f", {talk.thread}" if len(sample.conversations) > 1 else ""
            yield f"<details>{_tag('summary', say('Sample') + f' {number}{thread}')}"
            for message in sample.run.transcript(talk):
                yield from _message(sample.run, message, row.configuration.lang, say)
            yield "</details>"
    yield "</details>"


def html(results: Results, blocks: Iterable[Block], say: Words) -> str:
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    page = [
        f'<!doctype html>\n<html lang="{say.locale}"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"{_tag('title', title(results))}<style>{style}</style></head><body><main>",
        *(_draw(block, say) for block in blocks),
        _tag("h2", say("Transcripts")),
        _tag("p", say("Point at marked words to see why they are marked."), "aside"),
    ]
    for group in results.groups:
        page.append(_tag("h3", group_title(group, say)))
        page += [part for row in group.rows for part in _transcripts(row, say)]
    return "\n".join([*page, "</main></body></html>\n"])
