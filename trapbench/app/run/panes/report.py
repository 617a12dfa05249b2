"""The whole report as it would be published, and what the run has said so far."""

from textual.app import ComposeResult

from trapbench.analysis.results import Group
from trapbench.app.run.panes.base import Pane
from trapbench.app.session import Session
from trapbench.app.widgets.page import Page
from trapbench.core.wording import ENGLISH
from trapbench.report.document import Bullets, section
from trapbench.report.outlines import FULL, write


class ReportPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._page = Page().add_class("titled")

    def compose(self) -> ComposeResult:
        self._page.border_title = "Press e to export it"
        yield self._page

    def show_results(self, group: Group, title: str) -> None:
        said = Bullets([notice.text for notice in self.session.notices])
        self._page.show_blocks(
            [*write(FULL, self.session.results, ENGLISH), *section("Messages while playing", said)]
        )
