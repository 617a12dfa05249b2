"""The gradient: each sample a dot, the interval a bar, and what may be claimed from it."""

from rich.cells import cell_len
from textual import on
from textual.app import ComposeResult

from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.app.run.panes.base import Pane, RepliesAsked
from trapbench.app.session import Session
from trapbench.app.widgets.grid import Cell, Grid
from trapbench.app.widgets.page import Page
from trapbench.app.widgets.scores import replies_behind
from trapbench.app.widgets.screen import literal
from trapbench.app.widgets.transcript import SAY
from trapbench.report.outlines import caveats_section, findings_section
from trapbench.report.sections.curve import Line, Plot, plot
from trapbench.report.sections.scores import total_text

LEGEND = "● a sample (a digit: so many)  ╋ mean  ━ 95% interval"
WIDEST_NAME, WIDEST_TIER, WIDEST_TOTAL = 24, 10, 16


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
        self._findings = Page().add_class("titled")
        self._rows: list[Row] = []

    def compose(self) -> ComposeResult:
        yield self._grid
        yield self._findings

    def show_results(self, group: Group, title: str) -> None:
        self._grid.border_title = literal(title)
        self._findings.border_title = literal(LEGEND)
        results = self.session.results
        self._findings.show_blocks([*findings_section(results, SAY), *caveats_section(results, SAY)])
        drawn = plot(group)
        if drawn is None:
            self._rows = []
            self._grid.show_rows(["No sample has a total yet, so there is no curve."], [], widest=60)
            return
        lines = [
            (tier if line is lines[0] else None, line)
            for tier, lines in drawn.tiers.items()
            for line in lines
        ]
        self._rows = [line.row for _, line in lines]
        totals = [total_text(row, SAY).partition(";")[0] for row in self._rows]
        tier_width = min(WIDEST_TIER, max(cell_len(tier or "") for tier, _ in lines))
        name_width = min(WIDEST_NAME, max(cell_len(row.label) for row in self._rows))
        total_width = min(WIDEST_TOTAL, max(map(len, totals)))
        width = max(20, self.app.size.width - tier_width - name_width - total_width - 9)
        rows = [
            [
                Cell(tier or "", "header"),
                Cell(line.row.label),
                Cell(
                    _track(drawn, line, width),
                    "eager" if line.row.configuration.level in ("high", "max") else "calm",
                ),
                Cell(total, "muted"),
            ]
            for (tier, line), total in zip(lines, totals, strict=True)
        ]
        widths = [max(tier_width, 1), name_width + 1, width + 1, total_width]
        self._grid.show(["", "", _axis(drawn, width), ""], widths, len(rows), rows.__getitem__)

    @on(Grid.Chosen)
    def _open_replies(self) -> None:
        row = self._rows[self._grid.row]
        self.post_message(RepliesAsked(f"{row.label}: every trap", replies_behind(row, list(row.tallies))))
