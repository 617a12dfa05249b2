"""A list of replies beside the chosen one: what is behind a cell, or what a search finds."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.widgets import Footer, Input

from trapbench.app.session import Session
from trapbench.app.widgets.grid import Cell, Grid
from trapbench.app.widgets.screen import BaseScreen, TitleBar, literal
from trapbench.app.widgets.transcript import READING_KEYS, STAR_KEY, Reader, star
from trapbench.core.phrase import marked
from trapbench.core.text import base_letters, one_line
from trapbench.core.wording import say
from trapbench.report.document import Lead, Mark, Replies

MOST_FOUND = 500


class RepliesScreen(BaseScreen[str | None]):
    EXPLANATION = marked(
        "The arrows choose a reply, which is shown in its conversation. Enter goes to that turn in Live."
    )
    AUTO_FOCUS = "Grid"
    BINDINGS = [*READING_KEYS, STAR_KEY, Binding("escape", "dismiss", marked("Back"))]

    def __init__(self, session: Session, replies: Replies) -> None:
        super().__init__()
        self.session = session
        self.title_bar = TitleBar(replies.title)
        self.grid = Grid(whole_rows=True).add_class("titled")
        self._leads: Sequence[Lead] = replies.leads
        self._reader = Reader()

    def compose(self) -> ComposeResult:
        yield self.title_bar
        yield Container(self.grid, self._reader, id="replies")
        yield Footer(compact=True)

    def on_resize(self) -> None:
        self.call_after_refresh(self.list_replies, self._leads)

    def _source(self, lead: Lead) -> str:
        run, message = self.session.find(lead.message)
        sample = f" #{message.sample}" if message.sample else ""
        return f"{run.configuration_of(message).label}{sample} {message.turn}"

    def list_replies(self, leads: Sequence[Lead]) -> None:
        self._leads = leads
        rows = [[Cell(self._source(lead)), Cell(one_line(lead.summary, 200), "muted")] for lead in leads]
        self.grid.border_title = say("Replies: {count}. Enter goes to the conversation.", count=len(rows))
        self.grid.show_rows([say("Reply"), ""], rows)
        self._show_chosen()

    @on(Grid.Moved)
    def _show_chosen(self) -> None:
        transcript = self._reader.transcript
        if not self._leads:
            transcript.show([])
            return
        lead = self._leads[self.grid.row]
        run, message = self.session.find(lead.message)
        self._reader.border_title = literal(self._source(lead))
        self._reader.explain(lead.mark.note if lead.mark else "")
        transcript.show_messages(run, run.history(message))
        if lead.mark:
            transcript.highlight(message.id, lead.mark)
        else:
            transcript.go_to(message.parent or message.id)

    @on(Grid.Chosen)
    def _choose(self) -> None:
        self.dismiss(self._leads[self.grid.row].message)

    def action_step(self, direction: int) -> None:
        self._reader.step(direction)

    async def action_star(self) -> None:
        await star(self, self.session, self._reader.transcript)
        self._show_chosen()

    def action_fold(self) -> None:
        self._reader.transcript.toggle_folds()


def _folded(text: str) -> str:
    """One character for one, so that places stay."""
    return re.sub(r"\s", " ", base_letters(text))


class SearchScreen(RepliesScreen):
    EXPLANATION = marked(
        "Type words to find them in all replies; case and accents do not matter. Enter moves to the list."
    )
    AUTO_FOCUS = "Input"

    def __init__(self, session: Session) -> None:
        super().__init__(session, Replies(say("Search"), []))
        self._input = Input(placeholder=say("Words to find in the replies"), compact=True, id="search")
        self._folded = cache(_folded)

    def compose(self) -> ComposeResult:
        title, *rest = super().compose()
        yield from (title, self._input, *rest)

    def _matches(self, words: str) -> Iterator[Lead]:
        for run in self.session.runs:
            for message in run.messages.values():
                own = run.configurations.get(message.configuration)
                is_listed = message.branch != "takeover" and own and not own.is_hidden
                if (
                    message.role == "model"
                    and is_listed
                    and (start := self._folded(message.text).find(words)) >= 0
                ):
                    mark = Mark(start, start + len(words), "hint", "")
                    yield Lead(message.id, message.text[max(0, start - 15) :], mark)

    @on(Input.Changed)
    def _search(self) -> None:
        words = self._folded(unicodedata.normalize("NFC", self._input.value.strip()))
        self.grid.row = 0
        self.list_replies(list(islice(self._matches(words), MOST_FOUND)) if words else ())

    @on(Input.Submitted)
    def _to_list(self) -> None:
        self.grid.focus()
