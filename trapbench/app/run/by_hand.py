"""Rows from a chat window, pasted in turn by turn."""

import contextlib
from collections.abc import Callable

import pyperclip
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Button, Footer, Static, TextArea

from trapbench.app.session import Session
from trapbench.app.widgets.form import Entry, FormDialog, confirm
from trapbench.app.widgets.screen import BaseScreen, TitleBar, literal
from trapbench.core.errors import InputError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.phrase import marked
from trapbench.core.setup import Conversation
from trapbench.core.wording import say
from trapbench.models.reasoning import split_reasoning
from trapbench.runs.by_hand import (
    add_first_reply,
    add_reply,
    free_conversation,
    hand_spec,
    next_slot,
    text_to_send,
)

REMINDER = marked(
    "Start a new chat, with memory and custom instructions switched off, and send each turn unchanged."
)


class PasteScreen(BaseScreen[None]):
    EXPLANATION = marked(
        "Start a new chat, with memory and custom instructions switched off, and send each turn unchanged. "
        "Copy the turn, send it, paste the model's whole reply below, and save it. The first "
        "turn includes the premise.\n\n"
        "Each reply is saved and scored at once, so you can leave at any turn. To go on later, select this "
        "conversation in Live and press h."
    )
    AUTO_FOCUS = "#reply"
    BINDINGS = [
        Binding(
            "f2",
            "copy",
            marked("Copy the turn"),
            key_display="F2",
            priority=True,
            tooltip=marked("Put the turn on the clipboard"),
        ),
        Binding(
            "ctrl+s",
            "save",
            marked("Save the reply"),
            priority=True,
            tooltip=marked("Save the pasted reply and go on"),
        ),
        Binding("escape", "leave", marked("Leave for now")),
    ]

    def __init__(
        self, session: Session, conversation: Conversation, score: Callable[[], None], *, is_new: bool = False
    ) -> None:
        """A new conversation enters the run only with its first reply."""
        super().__init__()
        self._is_new = is_new
        self._session, self._conversation, self._score = session, conversation, score
        self._title = TitleBar()
        self._turn = Static(id="turn")
        self._reply = TextArea(id="reply", placeholder=say("Paste the model's reply here."))
        self._to_send = ""

    def compose(self) -> ComposeResult:
        self._turn.border_title, self._reply.border_title = say("1. Send this"), say("2. Paste the reply")
        yield self._title
        yield Static(say.later(REMINDER), classes="banner")
        yield self._turn.add_class("titled")
        yield self._reply.add_class("titled")
        with Horizontal(classes="buttons"):
            yield Button(say("Copy the turn"), id="copy", compact=True)
            yield Button(say("Save the reply"), id="save", variant="primary", compact=True)
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._show_turn()

    def _show_turn(self) -> None:
        conversation = self._conversation
        slot = next_slot(self._session.run, conversation)
        if slot is None:
            name = conversation.configuration.name
            self.tell(say("{name} is finished. One run is noise: press h for another sample.", name=name))
            self.dismiss()
            return
        self._to_send = text_to_send(conversation.configuration, slot)
        self._title.show(
            say(
                "{name} by hand, sample {sample}: turn {place} of {total}",
                name=conversation.configuration.name,
                sample=conversation.sample,
                place=conversation.slots.index(slot) + 1,
                total=len(conversation.slots),
            )
        )
        self._turn.update(literal(self._to_send))
        self._reply.clear()
        self._reply.focus()

    @on(Button.Pressed, "#copy")
    def action_copy(self) -> None:
        # Some terminals ignore the request to copy, and some systems have no clipboard program.
        self.app.copy_to_clipboard(self._to_send)
        self.run_worker(self._copy_natively, thread=True)
        self.tell(say("Copied."))
        self._reply.focus()

    def _copy_natively(self) -> None:
        with contextlib.suppress(pyperclip.PyperclipException, OSError):
            pyperclip.copy(self._to_send)

    @on(Button.Pressed, "#save")
    async def action_save(self) -> None:
        with self.errors_shown():
            pasted = self._reply.text.strip()
            if not pasted or pasted == self._to_send:
                raise InputError(
                    say("Paste the model's reply first.")
                    if not pasted
                    else say("That is the turn, not the reply.")
                )
            if not split_reasoning(pasted).text.strip():
                raise InputError(say("That was all reasoning and no reply. Ask the model again."))
            await self._session.make_writable()
            own, thread = self._conversation.configuration, self._conversation.thread
            if self._is_new:
                spec = hand_spec(own.name, own.spec.tier)
                begun = await self._session.do(
                    add_first_reply, spec, own.scene.id, own.prompt, thread, pasted
                )
                self._conversation, self._is_new = self._session.run.conversation(begun), False
            else:
                await self._session.do(add_reply, self._conversation.id, pasted)
            self._score()
            self._show_turn()

    @work
    async def action_leave(self) -> None:
        if not self._reply.text.strip() or await confirm(
            self, say("Leave?"), say("The pasted reply is not saved."), say("Leave")
        ):
            self.dismiss()


def naming_fields(selected: Conversation) -> list[Entry]:
    spec = selected.configuration.spec
    name = spec.display_name if spec.provider == "hand" else ""
    return [
        Entry("name", say("Name"), name, say("such as ChatGPT; the same name adds a sample")),
        Entry("tier", say("Tier"), "", say("optional")),
    ]


def named_spec(answers: FormDialog) -> ModelSpec:
    if not answers.text("name"):
        raise InputError(say("Give the row a name."))
    return hand_spec(answers.text("name"), answers.text("tier") or None)


def play_by_hand(
    screen: BaseScreen[None], session: Session, selected: Conversation, score: Callable[[], None]
) -> None:
    """Go on with the selected conversation if it is an unfinished one by hand, or else start one."""
    own = selected.configuration
    if not own.scene.turns:
        raise InputError(say("This scene needs tools, so it cannot be played in a chat window."))
    if own.spec.provider == "hand" and not session.run.is_finished(selected):
        screen.app.push_screen(PasteScreen(session, selected, score))
        return
    started: list[Conversation] = []

    async def start(answers: FormDialog) -> None:
        await session.make_writable()  # before anything is pasted in vain
        started.append(
            free_conversation(session.run, named_spec(answers), own.scene.id, own.prompt, selected.thread)[1]
        )

    def show(accepted: bool | None) -> None:
        if accepted:
            screen.app.push_screen(PasteScreen(session, started[-1], score, is_new=True))

    screen.app.push_screen(
        FormDialog(say("A row by hand"), say.later(REMINDER), naming_fields(selected), say("Start"), start),
        show,
    )
