"""The heat map, with the traps in the order in which abilities appear."""

from dataclasses import replace

from textual import on
from textual.app import ComposeResult

from trapbench.analysis.results import Group
from trapbench.app.run.panes.base import Pane
from trapbench.app.session import Session
from trapbench.app.widgets.grid import Grid
from trapbench.app.widgets.page import Page
from trapbench.app.widgets.tables import HeatGrid
from trapbench.app.widgets.text import literal
from trapbench.core.wording import ENGLISH
from trapbench.report.sections.columns import heat_table
from trapbench.report.sections.scores import cell_blocks


class TrapsPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._grid = HeatGrid(id="heat").add_class("titled")
        self._about = Page().add_class("titled")
        self._group: Group | None = None

    def compose(self) -> ComposeResult:
        self._about.border_title = "Enter opens the replies behind a cell"
        yield self._grid
        yield self._about

    def show_results(self, group: Group, title: str) -> None:
        self._group = group = replace(
            group, rows=[row for tier in reversed(group.tiers.values()) for row in tier]
        )
        self._grid.border_title = literal(f"Easiest first: {title}")
        self._grid.show_table(heat_table(group, group.items_by_ease, ENGLISH))
        self._explain()

    @on(Grid.Moved)
    def _explain(self) -> None:
        if group := self._group:
            item = group.layout.items.get(self._grid.chosen_column.id)
            self._about.show_blocks(cell_blocks(group, group.rows[self._grid.row], item, ENGLISH))
