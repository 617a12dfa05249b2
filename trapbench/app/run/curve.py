"""The gradient: each sample a dot, the interval a bar, and what may be claimed from it."""

from rich.cells import cell_len
from textual import on
from textual.app import ComposeResult

from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.app.run.panes import Pane
from trapbench.app.session import Session
from trapbench.app.widgets.grid import Cell, Grid
from trapbench.app.widgets.screen import literal
from trapbench.app.widgets.tables import RepliesAsked
from trapbench.core.phrase import marked
from trapbench.core.wording import say
from trapbench.report.document import Line, Plot
from trapbench.report.outlines import CLAIMS, write
from trapbench.report.sections.curve import curve

LEGEND = marked("● a sample (a digit: so many)  ╋ mean  ━ 95% interval")
WIDEST_NAME, WIDEST_TIER, WIDEST_TOTAL = 24, 10, 18
SOUND_WIDTH = 5


def _column(share: float, width: int) -> int:
    return round(share * (width - 1))


def _axis(drawn: Plot, width: int) -> str:
    axis = [" "] * width
    for share, label in drawn.ticks:
        start = min(_column(share, width), width - len(label))
        axis[start : start + len(label)] = label
    return "".join(axis)


def _track(drawn: Plot, line: Line, width: int) -> str:
    track = [" "] * width
    for share, _ in drawn.ticks:
        track[_column(share, width)] = "·"
    if line.interval:
        for column in range(_column(line.interval.low, width), _column(line.interval.high, width) + 1):
            track[column] = "━"
    if line.mean is not None:
        track[_column(line.mean, width)] = "╋" if line.interval else "┃"
    counts: dict[int, int] = {}
    for share, count in line.dots.items():
        counts[_column(share, width)] = counts.get(_column(share, width), 0) + count
    for column, count in counts.items():
        track[column] = "●" if count == 1 else str(count) if count < 10 else "+"
    return "".join(track)


class CurvePane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._grid = Grid(id="curve", whole_rows=True).add_class("titled")
        self._lines: list[Line] = []

    def compose(self) -> ComposeResult:
        yield from (self._grid, self.page)

    def row_at(self, grid: Grid, line: int) -> Row | None:
        rows = [row for tier in reversed(self.group.tiers.values()) for row in tier] if self.group else []
        return rows[line] if line < len(rows) else None

    def show_results(self, group: Group, title: str) -> None:
        self.group = group
        self._grid.border_title = literal(title)
        self.page.border_title = literal(say.later(LEGEND))
        self.page.show_blocks(write(CLAIMS, self.session.results, say))
        if plots := curve([group], say).plots:
            self._show_plot(plots[0])
        else:
            self._grid.show_rows([say("No sample has a total yet, so there is no curve.")], [], widest=60)

    def _show_plot(self, drawn: Plot) -> None:
        tiers = [tier if line is lines[0] else "" for tier, lines in drawn.tiers for line in lines]
        self._lines = lines = [line for _, own in drawn.tiers for line in own]
        tier_width = min(WIDEST_TIER, max(map(cell_len, tiers)))
        name_width = min(WIDEST_NAME, max(cell_len(line.name.short) for line in lines))
        total_width = min(WIDEST_TOTAL, max(len(line.figure.text) for line in lines))
        sound_width = max(SOUND_WIDTH, cell_len(sound := say("Sound")))
        width = max(20, self.app.size.width - tier_width - name_width - total_width - sound_width - 11)
        rows = [
            [
                Cell(tier, "header"),
                Cell(line.name.short),
                Cell(_track(drawn, line, width), "eager" if line.reasons_much else "calm"),
                Cell(line.figure.text, "muted"),
                Cell(line.sound, "muted"),
            ]
            for tier, line in zip(tiers, lines, strict=True)
        ]
        widths = [max(tier_width, 1), name_width + 1, width + 1, total_width + 1, sound_width]
        self._grid.show(["", "", _axis(drawn, width), "", sound], widths, len(rows), rows.__getitem__)

    @on(Grid.Chosen)
    def _open_replies(self) -> None:
        if replies := self._lines[self._grid.row].total.replies:
            self.post_message(RepliesAsked(replies()))
