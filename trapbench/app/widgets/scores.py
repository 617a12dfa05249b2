"""The score table of one group, in which every cell leads to its replies."""

from textual import on

from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.app.run.panes.base import Found, RepliesAsked
from trapbench.app.widgets.grid import Cell, Grid
from trapbench.app.widgets.transcript import SAY
from trapbench.core.wording import NOTHING
from trapbench.report.marks import verdict_line
from trapbench.report.sections.scores import PARTLY_SCORED, row_title, tally_cell, total_text

NAME_AND_TOTAL = 40


def _total(row: Row, compact: bool) -> str:
    if compact and row.holes and not row.configuration.scene.desk:
        return SAY.number(row.mean) + PARTLY_SCORED * (row.mean is not None)
    return total_text(row, SAY)


def replies_behind(row: Row, traps: list[str]) -> list[Found]:
    found = {}
    for trap in traps:
        for sample in row.samples:
            cell = sample.cells[trap]
            if item := cell.standing:
                follows = f" (follows from {cell.follows})" if cell.follows else ""
                summary = f"{trap}{follows}: {verdict_line(item, SAY)}"
                found[item.message.id, trap] = Found(sample.run, item.message, summary)
    return list(found.values())


class ScoreGrid(Grid):
    _group: Group | None = None
    _traps: list[str] = []

    def show_group(self, group: Group, traps: list[str], *, compact: bool = False) -> None:
        self._group, self._traps = group, traps
        total = "pass^1" if group.keyed.scene.desk else f"of {len(group.counted)}"
        headings = [trap.ljust(3) for trap in traps] if compact else self._roomy_headings(group, traps)
        rows = []
        for row in group.rows:
            cells = [Cell(row.label if compact else row_title(row, SAY)), Cell(_total(row, compact))]
            for trap, heading in zip(traps, headings, strict=True):
                tally = tally_cell(row.tallies[trap], SAY, NOTHING)
                ink = "muted" if tally.share is None else f"heat{round(4 * tally.share)}"
                cells.append(Cell(tally.text.center(len(heading)), ink))
            rows.append(cells)
        self.show_rows(["", total, *headings], rows, widest=20 if compact else 34, gap=0)

    def _roomy_headings(self, group: Group, traps: list[str]) -> list[str]:
        """With the traps' names, where the screen has room for them."""
        named = [group.trap_name(trap) for trap in traps]
        fits = sum(len(name) + 1 for name in named) + NAME_AND_TOTAL <= self.app.size.width
        return named if fits else [trap.center(5) for trap in traps]

    @on(Grid.Chosen)
    def _open_replies(self, event: Grid.Chosen) -> None:
        event.stop()
        if self._group:
            row = self._group.rows[self.row]
            traps = self._traps if self.column < 2 else [self._traps[self.column - 2]]
            about = self._group.trap_name(traps[0]) if len(traps) == 1 else "every trap"
            self.post_message(RepliesAsked(f"{row.label}: {about}", replies_behind(row, traps)))
