"""A list of replies beside the chosen one: what is behind a cell, or what a search finds."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.widgets import Footer, Input

from trapbench.app.run.panes.base import Found
from trapbench.app.widgets.grid import Cell, Grid
from trapbench.app.widgets.reader import READING_KEYS, Reader
from trapbench.app.widgets.screen import BaseScreen, TitleBar, literal
from trapbench.core.records import Message
from trapbench.core.text import one_line
from trapbench.report.marks import Mark
from trapbench.store.run import Run

MOST_FOUND = 500


def _source(found: Found) -> str:
    message = found.message
    sample = f" #{message.sample}" if message.sample else ""
    return f"{found.run.configurations[message.configuration].label}{sample} {message.turn}"


class RepliesScreen(BaseScreen[Found | None]):
    EXPLANATION = (
        "The arrows choose a reply, which is shown in its conversation. Enter goes to that turn in Live."
    )
    AUTO_FOCUS = "Grid"
    BINDINGS = [*READING_KEYS, Binding("escape", "dismiss", "Back")]

    def __init__(self, title: str, replies: Sequence[Found]) -> None:
        super().__init__()
        self.title_bar = TitleBar(title)
        self.grid = Grid(whole_rows=True).add_class("titled")
        self._replies = replies
        self._reader = Reader()

    def compose(self) -> ComposeResult:
        yield self.title_bar
        yield Container(self.grid, self._reader, id="replies")
        yield Footer(compact=True)

    def on_resize(self) -> None:
        self.call_after_refresh(self.list_replies, self._replies)

    def list_replies(self, replies: Sequence[Found]) -> None:
        self._replies = replies
        rows = [[Cell(_source(found)), Cell(one_line(found.summary, 200), "muted")] for found in replies]
        self.grid.border_title = f"Replies: {len(rows)}. Enter goes to the conversation."
        self.grid.show_rows(["Reply", ""], rows)
        self._show_chosen()

    @on(Grid.Moved)
    def _show_chosen(self) -> None:
        transcript = self._reader.transcript
        if not self._replies:
            transcript.show([])
            return
        found = self._replies[self.grid.row]
        history = found.run.history(found.message)
        self._reader.border_title = literal(_source(found))
        self._reader.explain(found.mark.note if found.mark else "")
        transcript.show_messages(found.run, history)
        if found.mark:
            transcript.highlight(found.message, found.mark)
        else:
            transcript.go_to(found.message.parent or found.message.id)

    @on(Grid.Chosen)
    def _choose(self) -> None:
        self.dismiss(self._replies[self.grid.row])

    def action_step(self, direction: int) -> None:
        self._reader.step(direction)

    def action_fold(self) -> None:
        self._reader.transcript.toggle_folds()


class _Folding(dict[int, str]):
    """Case and accents away, one character for one, so that places stay."""

    def __missing__(self, code: int) -> str:
        self[code] = " " if chr(code).isspace() else unicodedata.normalize("NFD", chr(code)).lower()[0]
        return self[code]


class SearchScreen(RepliesScreen):
    EXPLANATION = (
        "Type words to find them in all replies; case and accents do not matter. Enter moves to the list."
    )
    AUTO_FOCUS = "Input"

    def __init__(self, runs: Sequence[Run]) -> None:
        super().__init__("Search", ())
        self._runs = runs
        self._input = Input(placeholder="Words to find in the replies", compact=True, id="search")
        folding = _Folding()
        self._folded = cache(lambda text: str.translate(text, folding))

    def compose(self) -> ComposeResult:
        title, *rest = super().compose()
        yield from (title, self._input, *rest)

    def _matches(self, words: str) -> Iterator[Found]:
        for run in self._runs:
            for message in run.messages.values():
                if (
                    message.role == "model"
                    and message.branch != "takeover"
                    and message.configuration in run.configurations
                ):
                    yield from self._match(run, message, words)

    def _match(self, run: Run, message: Message, words: str) -> Iterator[Found]:
        if (start := self._folded(message.text).find(words)) >= 0:
            yield Found(
                run, message, message.text[max(0, start - 15) :], Mark(start, start + len(words), "hint", "")
            )

    @on(Input.Changed)
    def _search(self) -> None:
        words = self._folded(unicodedata.normalize("NFC", self._input.value.strip()))
        self.grid.row = 0
        self.list_replies(list(islice(self._matches(words), MOST_FOUND)) if words else ())

    @on(Input.Submitted)
    def _to_list(self) -> None:
        self.grid.focus()
