"""Tidying the table, with no call to any model."""

from collections.abc import Callable

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Footer

from trapbench.app.session import Session
from trapbench.app.widgets.form import Entry, FormDialog
from trapbench.app.widgets.grid import Cell, Grid
from trapbench.app.widgets.screen import BACK, BaseScreen, TitleBar
from trapbench.core.phrase import marked
from trapbench.core.wording import say
from trapbench.engine.bus import Bus
from trapbench.runs.tidy import STATES, Listed, State, Tidying


class RowsScreen(BaseScreen[None]):
    EXPLANATION = marked(
        "Every change is saved at once, and calls no model. A name, a tier and a place go for all the "
        "levels of a model. Rows stand by tier, so a row that passes another tier takes its own along.\n\n"
        "A hidden row is in no table, and the report says how many there are. A deleted one is not played "
        "either. The same key brings each back."
    )
    AUTO_FOCUS = "#rows"
    BINDINGS = [
        Binding("shift+up,K", "move(-1)", marked("Up"), key_display="K", tooltip=marked("Move the row up")),
        Binding(
            "shift+down,J", "move(1)", marked("Down"), key_display="J", tooltip=marked("Move the row down")
        ),
        Binding("h", "hide", marked("Hide"), tooltip=marked("Leave the row out of the tables; or show it")),
        Binding(
            "delete,d",
            "delete",
            marked("Delete"),
            key_display="d",
            tooltip=marked("Take the row out of the run; or bring it back"),
        ),
        Binding(
            "t", "title", marked("Title"), tooltip=marked("Give the run the title that heads its report")
        ),
        BACK,
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._grid = Grid(id="rows", whole_rows=True).add_class("titled")
        self._title = TitleBar()
        self._rows = Tidying(session.run).rows

    def compose(self) -> ComposeResult:
        self._grid.border_title = say("Enter changes a row's name and tier")
        yield from (self._title, self._grid, Footer(compact=True, show_command_palette=False))

    def on_resize(self) -> None:
        self.call_after_refresh(self._show)

    def _show(self) -> None:
        run, chosen = self._session.run, self._chosen.id
        self._rows = Tidying(run).rows
        self._title.show(say.text(run.setup.plan.title) or run.folder.resolve().name)
        lines = [
            [
                Cell(text, "" if row.state == "shown" else "muted")
                for text in (row.label, row.tier or "–", say.later(STATES[row.state]))
            ]
            for row in self._rows
        ]
        self._grid.show_rows([say("Row"), say("Tier"), ""], lines)
        self._grid.move_to([row.id for row in self._rows].index(chosen), 0)

    @property
    def _chosen(self) -> Listed:
        return self._rows[self._grid.row]

    async def _change(self, change: Callable[[Tidying], None]) -> None:
        await self._session.make_writable()
        change(draft := Tidying(self._session.run))
        await self._session.do(Bus.revise, draft.setup)
        self._session.marked = []
        self._show()

    async def action_move(self, by: int) -> None:
        with self.errors_shown():
            await self._change(lambda draft: draft.move(self._chosen.id, by))

    async def action_hide(self) -> None:
        await self._toggle("hidden")

    async def action_delete(self) -> None:
        await self._toggle("deleted")

    async def _toggle(self, state: State) -> None:
        row = self._chosen
        with self.errors_shown():
            await self._change(
                lambda draft: draft.set_state([row.id], "shown" if row.state == state else state)
            )

    @on(Grid.Chosen)
    def _rename(self) -> None:
        row = self._chosen

        def change(form: FormDialog, draft: Tidying) -> None:
            draft.rename(row.id, form.text("name"))
            draft.set_tier(row.id, form.text("tier"))

        fields = [
            Entry("name", say("Name"), row.name),
            Entry("tier", say("Tier"), row.tier or "", say("optional")),
        ]
        self._ask(row.label, fields, change)

    def action_title(self) -> None:
        field = Entry("title", say("Title"), self._session.run.setup.plan.title, say("optional"))
        self._ask(say("Title"), [field], lambda form, draft: setattr(draft, "title", form.text("title")))

    def _ask(self, title: str, fields: list[Entry], change: Callable[[FormDialog, Tidying], None]) -> None:
        async def accept(form: FormDialog) -> None:
            await self._change(lambda draft: change(form, draft))

        self.app.push_screen(FormDialog(title, "", fields, say("Keep"), accept))
