"""The heat map, with the traps in the order in which abilities appear."""

from textual import on
from textual.app import ComposeResult

from trapbench.analysis.results import Group
from trapbench.app.run.panes.base import Pane
from trapbench.app.session import Session
from trapbench.app.widgets.grid import Grid
from trapbench.app.widgets.page import Page
from trapbench.app.widgets.scores import ScoreGrid
from trapbench.app.widgets.screen import literal
from trapbench.app.widgets.transcript import SAY
from trapbench.report.document import Block, Paragraph
from trapbench.report.sections.appendix import trap_blocks
from trapbench.report.sections.probes import probe_blocks
from trapbench.report.sections.scores import FOLLOWS, PARTLY_SCORED, UNSURE, legend, main_failure_text


class TrapsPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._grid = ScoreGrid(id="heat").add_class("titled")
        self._about = Page().add_class("titled")
        self._group: Group | None = None
        self._traps: list[str] = []

    def compose(self) -> ComposeResult:
        self._about.border_title = "Enter opens the replies behind a cell"
        yield self._grid
        yield self._about

    def show_results(self, group: Group, title: str) -> None:
        self._group = group = Group(
            group.keyed, group.prompt, group.lang, [r for t in reversed(group.tiers.values()) for r in t]
        )
        self._traps = group.traps_by_ease
        self._grid.border_title = literal(f"Easiest first: {title}")
        self._grid.show_group(group, self._traps)
        self._explain()

    @on(Grid.Moved)
    def _explain(self) -> None:
        if (group := self._group) is None:
            return
        row, blocks = group.rows[self._grid.row], list[Block]()
        if self._grid.column < 2:
            blocks.append(Paragraph(f"{row.label}. Main failure: {main_failure_text(group, row, SAY)}"))
        else:
            trap = self._traps[self._grid.column - 2]
            tally = row.tallies[trap]
            passes = (
                f"full passes {SAY.rate(tally.interval)}" if tally.scores else "unscored; press v to review"
            )
            blocks.append(
                Paragraph(f"{row.label} on {trap}: {passes}" + ", in no total" * (trap not in group.counted))
            )
            blocks += () if group.keyed.scene.desk else trap_blocks(group.keyed.key.trap_by_id[trap], SAY)
        blocks.append(Paragraph(legend([UNSURE, FOLLOWS, PARTLY_SCORED], SAY), aside=True))
        self._about.show_blocks([*blocks, *probe_blocks(group, SAY)])
