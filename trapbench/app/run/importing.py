"""Importing saved chats, after showing what was matched turn by turn."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Footer

from trapbench.app.run.by_hand import named_spec, naming_fields
from trapbench.app.session import Session
from trapbench.app.widgets.form import Entry, FormDialog
from trapbench.app.widgets.grid import Cell, Grid
from trapbench.app.widgets.page import Page
from trapbench.app.widgets.screen import BaseScreen, TitleBar, literal
from trapbench.chats.choosing import are_of_one_row, find_matches, fullest
from trapbench.chats.matching import Match
from trapbench.core.errors import InputError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.phrase import marked
from trapbench.core.scene import Scene, Turn
from trapbench.core.setup import Conversation
from trapbench.core.text import one_line
from trapbench.core.wording import say
from trapbench.files.reading import expand_home
from trapbench.report.document import Block, Bullets, Paragraph, Quote
from trapbench.runs.importing import add_chats, check_match, prompt_of

LONGEST_REMARKS = 3


class PreviewScreen(BaseScreen[bool]):
    EXPLANATION = marked(
        "Each turn of the scene with the reply that was found for it. Nothing is saved until you press "
        "Ctrl+S. A chat that departs from the scene is taken up to that turn.\n\n"
        "Where the file holds several chats of the scene, each ticked one becomes a sample of the row."
    )
    AUTO_FOCUS = "Grid"
    BINDINGS = [
        Binding("ctrl+s", "save", marked("Import"), tooltip=marked("Save the replies, and score them")),
        Binding("n", "next", marked("Next chat"), tooltip=marked("Show the file's next chat of the scene")),
        Binding("space", "tick", marked("Tick"), tooltip=marked("Take this chat, or leave it out")),
        Binding("escape", "dismiss(False)", marked("Cancel")),
    ]

    def __init__(
        self, session: Session, matches: Sequence[Match], spec: ModelSpec, scene: Scene, prompt: str
    ) -> None:
        """`prompt` stands in where a chat holds none."""
        super().__init__()
        self._session, self._matches, self._spec, self._scene, self._prompt = (
            session,
            matches,
            spec,
            scene,
            prompt,
        )
        best = fullest(matches)
        self._ticked = {matches.index(match) for match in (best if are_of_one_row(best) else best[:1])}
        self._place = min(self._ticked)
        self._title, self._page = TitleBar(), Page().add_class("titled")
        self._remarks = Page(id="remarks")
        self._grid = Grid(id="script", whole_rows=True).add_class("titled")

    def compose(self) -> ComposeResult:
        yield from (self._title, self._remarks, self._grid, self._page, Footer(compact=True))

    def on_resize(self) -> None:
        self.call_after_refresh(self._show)

    @property
    def _match(self) -> Match:
        return self._matches[self._place]

    @property
    def _turns(self) -> Sequence[Turn]:
        """The path that the chat took."""
        played = [reply.turn for reply in self._match.replies]
        paths = (self._scene.paths[ending] for ending in self._scene.endings)
        return next(path for path in paths if [turn.id for turn in path[: len(played)]] == played)

    def _show(self) -> None:
        match, title = self._match, self._match.chat.title
        if len(self._matches) > 1:
            title = (
                f"[{'✓' if self._place in self._ticked else ' '}] {self._place + 1}/{len(self._matches)} "
                f"{title}"
            )
        self._title.show(" · ".join([title, *match.models]))
        prompt = say.text(prompt_of(match, None) or self._prompt)
        self._grid.border_title = literal(
            say("Replies found: {count}, under the prompt {prompt}", count=len(match.replies), prompt=prompt)
        )
        self._remarks.display = bool(remarks := [*match.problems, *match.notes])
        self._remarks.show_blocks([Bullets(remarks)])
        replies, rows = {reply.turn: reply for reply in match.replies}, []
        for turn in self._turns:
            if reply := replies.get(turn.id):
                state = Cell(say("cut off"), "half") if reply.cut else Cell("✓", "good")
                rows.append([Cell(turn.id), state, Cell(one_line(reply.text, 200))])
            else:
                rows.append([Cell(turn.id), Cell("✗", "bad"), Cell(say("not taken"), "muted")])
        self._grid.show_rows([say("Turn"), "", say("Reply")], rows)
        self._show_turn()

    @on(Grid.Moved)
    def _show_turn(self) -> None:
        turn = self._turns[self._grid.row]
        blocks: list[Block] = [Paragraph(turn.text, aside=True)]
        for reply in (reply for reply in self._match.replies if reply.turn == turn.id):
            blocks = [Quote(reply.text)]
            if reply.reasoning:
                blocks.append(Paragraph(f"{say('Reasoning, never scored')}: {reply.reasoning}", aside=True))
            blocks.append(Paragraph(say("It answers: {turn}", turn=reply.asked), aside=True))
        self._page.border_title = literal(turn.id)
        self._page.show_blocks(blocks)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("next", "tick") or len(self._matches) > 1

    def action_next(self) -> None:
        self._place = (self._place + 1) % len(self._matches)
        self._show()

    def action_tick(self) -> None:
        self._ticked ^= {self._place}
        self._show()

    async def action_save(self) -> None:
        if not self.is_current:  # the key was pressed twice
            return
        with self.errors_shown():
            if not (matches := [self._matches[place] for place in sorted(self._ticked)]):
                raise InputError(say("Tick a chat first, with Space."))
            for match in matches:
                check_match(match, match.chat.title, partial=True)
            named = None if any(prompt_of(match, None) for match in matches) else self._prompt
            remarks = await self._session.do(add_chats, matches, self._spec, self._scene, named)
            count = sum(len(match.replies) for match in matches)
            self.tell("\n".join([say("Replies imported: {count}.", count=count), *remarks]))
            self.dismiss(True)


async def import_chats(
    screen: BaseScreen[None], session: Session, selected: Conversation, score: Callable[[], None]
) -> None:
    """From a worker only."""
    own, previews = selected.configuration, list[PreviewScreen]()
    scene = session.run.setup.scenes[own.scene.id].scene

    async def read(answers: FormDialog) -> None:
        spec, path = named_spec(answers), _dragged(answers.text("file"))
        warnings: list[str] = []
        answers.show_progress(say("Reading…"))
        matches = await asyncio.to_thread(find_matches, path, scene, None, warnings.append)
        previews.append(PreviewScreen(session, matches, spec, scene, own.prompt))
        if warnings:
            screen.tell("\n".join(warnings[:LONGEST_REMARKS]), warning=True)

    text = say(
        "A chat as its program saved it, or a whole account's export. You see what was found before it is "
        "saved."
    )
    fields = [Entry("file", say("File")), *naming_fields(selected)]
    form = FormDialog(say("Import a chat"), text, fields, say("Go on"), read)
    if await screen.app.push_screen_wait(form) and await screen.app.push_screen_wait(previews[-1]):
        score()


def _dragged(written: str) -> Path:
    """A file that is dragged into a terminal comes in quotes."""
    if not (name := written.strip("'\"")):
        raise InputError(say("Name the file to read."))
    return expand_home(name)
