"""The curve as SVG: each sample a dot, the mean a tick, the interval a bar."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from trapbench.core.text import one_line
from trapbench.report.curve import Line, Plot, plot
from trapbench.report.findings import group_title
from trapbench.report.results import Group
from trapbench.report.sections.scores import row_title, total_text
from trapbench.report.wording import Words

WIDTH, LEFT, RIGHT, LINE_HEIGHT = 900, 270, 730, 32
DOT_STACK = 22
STYLE = """
.curve{--ink:#1c2430;--soft:#5d6878;--grid:#dde2e9;--paper:#fff;--low:#1668b8;--high:#b4530a}
@media (prefers-color-scheme:dark){.curve{--ink:#e4e8ee;--soft:#9aa5b5;--grid:#333c4a;--paper:#161b23;
--low:#6cb2f5;--high:#f5a65b}}
.curve text{font:13px system-ui,sans-serif;fill:#1c2430;fill:var(--ink,#1c2430)}
.curve .soft{fill:#5d6878;fill:var(--soft,#5d6878)}.curve .head{font-weight:600}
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


def _line(line: Line, y: float, say: Words) -> Iterator[str]:
    label, total = row_title(line.row, say), total_text(line.row, say)
    yield _text(28, y + 4, label, limit=34)
    yield _text(RIGHT + 18, y + 4, total.partition(";")[0], "soft", limit=24)
    style = "high" if line.row.configuration.level in ("high", "max") else "low"
    yield f'<g class="{style}"><title>{_safe(f"{label}: {total}")}</title>'
    if line.interval:
        left, right = _x(line.interval.low), _x(line.interval.high)
        yield f'<rect x="{left:.1f}" y="{y - 5}" width="{right - left:.1f}" height="10" rx="5" opacity=".25"/>'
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
            body.append(_text(16, y + 6, tier or say("no tier"), "soft head", limit=34))
            y += LINE_HEIGHT - 6
        for line in lines:
            body += _line(line, y, say)
            y += LINE_HEIGHT
    frame = [_text(16, top + 22, title, "head", limit=110)]
    for share, label in drawn.ticks:
        frame.append(f'<line x1="{_x(share):.1f}" x2="{_x(share):.1f}" y1="{top + 34}" y2="{y - 12}"/>')
        frame.append(_text(_x(share), y + 4, label, "soft", "middle"))
    return [*frame, *body], y + 14


def svg(groups: Sequence[Group], say: Words) -> str:
    parts, bottom = [], 0.0
    for group in groups:
        if drawn := plot(group):
            shapes, bottom = _plot(group_title(group, say), drawn, bottom, say)
            parts += shapes
    note = (
        say("A dot is a sample, the tick the mean, and the bar its 95% interval.")
        if parts
        else say("No row has a total yet.")
    )
    height = bottom + 30
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" class="curve" role="img" width="{WIDTH}" height="{height:.0f}" '
            f'viewBox="0 0 {WIDTH} {height:.0f}"><title>{_safe(note)}</title><style>{STYLE}</style>',
            f'<rect class="paper" width="{WIDTH}" height="{height:.0f}"/>',
            *parts,
            _text(16, bottom + 18, note, "soft"),
            "</svg>\n",
        ]
    )
