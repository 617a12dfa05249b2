"""The curve as SVG: each sample a dot, the mean a tick, the interval a bar."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from trapbench.analysis.judges import related_judges
from trapbench.analysis.results import Group
from trapbench.core.text import one_line
from trapbench.core.wording import Words
from trapbench.report.sections.curve import Line, Plot, plot
from trapbench.report.sections.findings import group_title
from trapbench.report.sections.scores import (
    PARTLY_SCORED,
    RELATED_JUDGE,
    mark_meanings,
    row_title,
    total_text,
)

WIDTH, LEFT, RIGHT, LINE_HEIGHT = 860, 280, 690, 34
DOT_STACK, NOTE_HEIGHT = 22, 19
LONGEST_LABEL = 34
HIGH_LEVELS = ("high", "max")
STYLE = """
.curve{--ink:#1c2430;--soft:#5d6878;--grid:#dde2e9;--paper:#fff;--low:#1668b8;--high:#b4530a}
@media (prefers-color-scheme:dark){.curve{--ink:#e4e8ee;--soft:#9aa5b5;--grid:#333c4a;--paper:#161b23;
--low:#6cb2f5;--high:#f5a65b}}
.curve text{font:13px system-ui,sans-serif;fill:#1c2430;fill:var(--ink,#1c2430)}
.curve .soft{fill:#5d6878;fill:var(--soft,#5d6878)}.curve .head{font-weight:600}.curve .bar{opacity:.28}
.curve .paper{fill:#fff;fill:var(--paper,#fff)}.curve line{stroke:#dde2e9;stroke:var(--grid,#dde2e9)}
.curve g{fill:#1668b8;fill:var(--low,#1668b8)}.curve g.high{fill:#b4530a;fill:var(--high,#b4530a)}
"""


def _safe(text: str, limit: int | None = None) -> str:
    return escape(re.sub("[\ufffe\uffff]", "\ufffd", one_line(text, limit)))


def _text(
    x: float, y: float, text: str, style: str = "", anchor: str = "start", limit: int | None = None
) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{style}" text-anchor="{anchor}">{_safe(text, limit)}</text>'


def _x(share: float) -> float:
    return LEFT + share * (RIGHT - LEFT)


def _shortened(label: str) -> str:
    """Cut in the middle, since the level and the marks at its end tell rows apart."""
    half = LONGEST_LABEL // 2
    return label if len(label) <= LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"


def _line(line: Line, y: float, say: Words) -> Iterator[str]:
    label, total = row_title(line.row, say), total_text(line.row, say)
    yield _text(28, y + 4, _shortened(label))
    shown, holes, _ = total.partition(";")
    yield _text(RIGHT + 18, y + 4, shown + PARTLY_SCORED * bool(holes), "soft", limit=22)
    style = "high" if line.row.configuration.level in HIGH_LEVELS else "low"
    yield f'<g class="{style}"><title>{_safe(f"{label}: {total}")}</title>'
    if line.interval:
        left, right = _x(line.interval.low), _x(line.interval.high)
        yield f'<rect class="bar" x="{left:.1f}" y="{y - 5}" width="{right - left:.1f}" height="10" rx="5"/>'
    if line.mean is not None:
        yield f'<rect x="{_x(line.mean) - 1:.1f}" y="{y - 13}" width="2" height="26"/>'
    for share, count in line.dots.items():
        step = min(7, DOT_STACK / max(count - 1, 1))
        for place in range(count):
            yield f'<circle cx="{_x(share):.1f}" cy="{y + (place - (count - 1) / 2) * step:.1f}" r="3.2"/>'
    yield "</g>"


def _plot(title: str, drawn: Plot, top: float, say: Words) -> tuple[list[str], float]:
    body, y = [], top + 50
    for tier, lines in drawn.tiers.items():
        if len(drawn.tiers) > 1 or tier:
            body.append(_text(16, y + 6, tier or say("no tier"), "soft head", limit=LONGEST_LABEL))
            y += LINE_HEIGHT - 6
        for line in lines:
            body += _line(line, y, say)
            y += LINE_HEIGHT
    frame = [_text(16, top + 22, title, "head", limit=100)]
    for share, label in drawn.ticks:
        frame.append(f'<line x1="{_x(share):.1f}" x2="{_x(share):.1f}" y1="{top + 34}" y2="{y - 12}"/>')
        frame.append(_text(_x(share), y + 4, label, "soft", "middle"))
    return [*frame, *body], y + 14


def _notes(groups: Sequence[Group], say: Words) -> Iterator[str]:
    rows = [row for group in groups for row in group.rows]
    if all(row.mean is None for row in rows):
        yield say("No row has a total yet.")
        return
    yield say("A dot is a sample, the tick the mean, and the bar its 95% interval.")
    if any(row.configuration.level in HIGH_LEVELS for row in rows):
        yield say("Orange rows ran at a high reasoning level.")
    marks = [PARTLY_SCORED for row in rows if row.holes and row.mean is not None and not row.at_desk]
    yield from mark_meanings(marks + [RELATED_JUDGE for row in rows if related_judges(row)], say)


def svg(groups: Sequence[Group], say: Words) -> str:
    parts, bottom = [], 0.0
    for group in groups:
        if drawn := plot(group):
            shapes, bottom = _plot(group_title(group, say), drawn, bottom, say)
            parts += shapes
    notes = list(_notes(groups, say))
    parts += [_text(16, bottom + NOTE_HEIGHT * place, note, "soft") for place, note in enumerate(notes, 1)]
    height = round(bottom + NOTE_HEIGHT * len(notes) + 12)
    size = f'width="{WIDTH}" height="{height}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" class="curve" {size} viewBox="0 0 {WIDTH} {height}"',
            f' role="img" aria-label="{_safe(notes[0])}"><style>{STYLE}</style>',
            f'<rect class="paper" {size}/>',
            *parts,
            "</svg>\n",
        ]
    )
