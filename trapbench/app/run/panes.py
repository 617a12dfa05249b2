"""The tabs that draw a part of the report as it is."""

from dataclasses import replace
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical

from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.app.session import Session
from trapbench.app.widgets.grid import Grid
from trapbench.app.widgets.page import Page
from trapbench.app.widgets.screen import literal
from trapbench.app.widgets.tables import HeatGrid, LanguageGrid
from trapbench.core.wording import say
from trapbench.report.document import Bullets, section
from trapbench.report.outlines import FULL, write
from trapbench.report.sections.columns import heat_table
from trapbench.report.sections.habits import habit_fields
from trapbench.report.sections.language import language_table, row_language_blocks
from trapbench.report.sections.scores import cell_blocks


class Pane(Vertical):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.page = Page().add_class("titled")
        self.group: Group | None = None

    def show_results(self, group: Group, title: str) -> None:
        """Called while the pane is in view, whenever the results or the chosen table change."""
        raise NotImplementedError

    def row_at(self, grid: Grid, line: int) -> Row | None:
        """The table's row that a line of one of its grids stands for."""
        return self.group.rows[line] if self.group and line < len(self.group.rows) else None

    def on_mount(self) -> None:
        for grid in self.query(Grid):
            grid.is_marked = partial(self._is_marked, grid)

    def _is_marked(self, grid: Grid, line: int) -> bool:
        row = self.row_at(grid, line) if self.session.marked else None
        return row is not None and self.session.is_marked(row)

    def mark_chosen(self) -> None:
        grids = list(self.query(Grid))
        for grid in [each for each in grids if each.has_focus] or grids[:1]:
            if row := self.row_at(grid, grid.row):
                self.session.toggle_mark(row)
        for grid in grids:
            grid.renew()


class TrapsPane(Pane):
    """The heat map, with the traps in the order in which abilities appear."""

    def compose(self) -> ComposeResult:
        self._grid = HeatGrid(id="heat").add_class("titled")
        self.page.border_title = say("Enter opens the replies behind a cell")
        yield from (self._grid, self.page)

    def show_results(self, group: Group, title: str) -> None:
        self.group = group = replace(
            group, rows=[row for tier in reversed(group.tiers.values()) for row in tier]
        )
        self._grid.border_title = literal(say("Easiest first: {group}", group=title))
        self._grid.show_table(heat_table(group, group.items_by_ease, say))
        self._explain()

    @on(Grid.Moved)
    def _explain(self) -> None:
        if group := self.group:
            item = group.layout.items.get(self._grid.chosen_column.id)
            self.page.show_blocks(cell_blocks(group, group.rows[self._grid.row], item, say))


class LanguagePane(Pane):
    def compose(self) -> ComposeResult:
        self._grid = LanguageGrid(id="language").add_class("titled")
        self.page.border_title = say("Enter opens the findings behind a cell")
        yield from (self._grid, self.page)

    def show_results(self, group: Group, title: str) -> None:
        self.group = group
        self._grid.border_title = literal(title)
        self._grid.show_table(language_table(group, say, habit_fields(group, say)))
        self._explain()

    @on(Grid.Moved)
    def _explain(self) -> None:
        if group := self.group:
            self.page.show_blocks(row_language_blocks(group, group.rows[self._grid.row], say))


class ReportPane(Pane):
    """The whole report as it would be published, and what the run has said so far."""

    def compose(self) -> ComposeResult:
        self.page.border_title = say("Press e to export it")
        yield self.page

    def show_results(self, group: Group, title: str) -> None:
        said = section(
            say("Messages while playing"), Bullets([notice.text for notice in self.session.notices])
        )
        self.page.show_blocks([*write(FULL, self.session.results, say), *said])
