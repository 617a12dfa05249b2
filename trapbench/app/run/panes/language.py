"""Where each configuration's language gives way."""

from textual import on
from textual.app import ComposeResult

from trapbench.analysis.results import Group
from trapbench.app.run.panes.base import Pane
from trapbench.app.session import Session
from trapbench.app.widgets.grid import Grid
from trapbench.app.widgets.page import Page
from trapbench.app.widgets.tables import TableGrid
from trapbench.app.widgets.text import literal
from trapbench.core.wording import ENGLISH
from trapbench.report.sections.language import language_table, row_language_blocks


class LanguageGrid(TableGrid):
    def heat(self, share: float) -> str:
        """Language is an early warning, so the scale is steep: one broken reply in five is already red."""
        return f"heat{max(0, int(20 * share + 1e-9) - 16)}"


class LanguagePane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._grid = LanguageGrid(id="language").add_class("titled")
        self._about = Page().add_class("titled")
        self._group: Group | None = None

    def compose(self) -> ComposeResult:
        self._about.border_title = "Enter opens the findings behind a cell"
        yield self._grid
        yield self._about

    def show_results(self, group: Group, title: str) -> None:
        self._group = group
        self._grid.border_title = literal(title)
        self._grid.show_table(language_table(group, ENGLISH))
        self._explain()

    @on(Grid.Moved)
    def _explain(self) -> None:
        if group := self._group:
            self._about.show_blocks(row_language_blocks(group, group.rows[self._grid.row], ENGLISH))
