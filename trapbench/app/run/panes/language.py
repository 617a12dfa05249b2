"""Where each configuration's language gives way."""

from textual import on
from textual.app import ComposeResult

from trapbench.analysis.results import Group
from trapbench.app.run.panes.base import Found, Pane, RepliesAsked
from trapbench.app.session import Session
from trapbench.app.widgets.grid import Cell, Grid
from trapbench.app.widgets.page import Page
from trapbench.app.widgets.screen import literal
from trapbench.app.widgets.transcript import SAY
from trapbench.report.document import Bullets, Paragraph, Shaded, cell_text, section
from trapbench.report.marks import finding_mark
from trapbench.report.sections.language import (
    KINDS,
    language_note,
    language_table,
    proofreading_table,
    worst_examples,
)


class LanguagePane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._grid = Grid(id="language").add_class("titled")
        self._about = Page().add_class("titled")
        self._group: Group | None = None
        self._columns: list[str] = []

    def compose(self) -> ComposeResult:
        self._about.border_title = "Enter opens the findings behind a cell"
        yield self._grid
        yield self._about

    def show_results(self, group: Group, title: str) -> None:
        table = language_table(group, SAY)
        self._group, self._columns = group, list(table.columns)
        self._grid.border_title = literal(title)
        self._grid.show_rows(self._columns, [[_cell(cell) for cell in row] for row in table.rows], widest=26)
        self._explain()

    @on(Grid.Moved)
    def _explain(self) -> None:
        if group := self._group:
            examples = Bullets(worst_examples(group.rows[self._grid.row], SAY))
            self._about.show_blocks(
                [
                    *section("Worst examples", examples, level=3),
                    *section("Errors marked by the judge", proofreading_table(group, SAY), level=3),
                    Paragraph(language_note(SAY), aside=True),
                ]
            )

    @on(Grid.Chosen)
    def _open_findings(self) -> None:
        if self._group is None:
            return
        row, column = self._group.rows[self._grid.row], self._columns[self._grid.column]
        kinds = [kind for kind in KINDS if SAY.term(kind) == column] or KINDS
        found = [
            Found(
                run,
                message,
                f"“{message.text[finding.start : finding.end]}” {finding.note}",
                finding_mark(finding, SAY),
            )
            for kind in kinds
            for run, message, _ in row.messages
            if message.id in run.readings
            for finding in run.readings[message.id].language.findings
            if finding.kind == kind
        ]
        self.post_message(RepliesAsked(f"{row.label}: {column if len(kinds) == 1 else 'language'}", found))


def _cell(cell: str | Shaded) -> Cell:
    # Language is an early warning, so the scale is steep: one broken reply in five is already red.
    share = cell.share if isinstance(cell, Shaded) else None
    return Cell(cell_text(cell), "" if share is None else f"heat{max(0, int(20 * share + 1e-9) - 16)}")
