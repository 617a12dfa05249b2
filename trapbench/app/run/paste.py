"""Playing a scene in a chat window: each turn ready to copy, and a place to paste the reply."""

import contextlib
from collections.abc import Callable

import pyperclip
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Button, Footer, Static, TextArea

from trapbench.app.session import Session
from trapbench.app.widgets.form import confirm
from trapbench.app.widgets.screen import BaseScreen, TitleBar
from trapbench.app.widgets.text import literal
from trapbench.core.errors import InputError
from trapbench.core.setup import Conversation
from trapbench.runs.paste import add_reply, next_slot, text_to_send

REMINDER = "Start a new chat, with memory and custom instructions switched off, and send each turn unchanged."


class PasteScreen(BaseScreen[None]):
    EXPLANATION = (
        f"{REMINDER} Copy the turn, send it, paste the model's whole reply below, and save it. The first "
        "turn includes the premise.\n\n"
        "Each reply is saved and scored at once, so you can leave at any turn. To go on later, select this "
        "conversation in Live and press h."
    )
    AUTO_FOCUS = "#reply"
    BINDINGS = [
        Binding(
            "f2",
            "copy",
            "Copy the turn",
            key_display="F2",
            priority=True,
            tooltip="Put the turn on the clipboard",
        ),
        Binding("ctrl+s", "save", "Save the reply", priority=True, tooltip="Save the pasted reply and go on"),
        Binding("escape", "leave", "Leave for now"),
    ]

    def __init__(self, session: Session, conversation: Conversation, score: Callable[[], None]) -> None:
        super().__init__()
        self._session, self._conversation, self._score = session, conversation, score
        self._title = TitleBar()
        self._turn = Static(id="turn")
        self._reply = TextArea(id="reply", placeholder="Paste the model's reply here.")
        self._to_send = ""

    def compose(self) -> ComposeResult:
        self._turn.border_title, self._reply.border_title = "1. Send this", "2. Paste the reply"
        yield self._title
        yield Static(REMINDER, classes="banner")
        yield self._turn.add_class("titled")
        yield self._reply.add_class("titled")
        with Horizontal(classes="buttons"):
            yield Button("Copy the turn", id="copy", compact=True)
            yield Button("Save the reply", id="save", variant="primary", compact=True)
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._show_turn()

    def _show_turn(self) -> None:
        conversation = self._conversation
        slot = next_slot(self._session.run, conversation)
        if slot is None:
            name = conversation.configuration.name
            self.tell(f"{name} is finished. One run is noise: press h for another sample.")
            self.dismiss()
            return
        self._to_send = text_to_send(conversation.configuration, slot)
        place = f"turn {conversation.slots.index(slot) + 1} of {len(conversation.slots)}"
        self._title.show(f"{conversation.configuration.name} by hand, sample {conversation.sample}: {place}")
        self._turn.update(literal(self._to_send))
        self._reply.clear()
        self._reply.focus()

    @on(Button.Pressed, "#copy")
    def action_copy(self) -> None:
        # Some terminals ignore the request to copy, and some systems have no clipboard program.
        self.app.copy_to_clipboard(self._to_send)
        self.run_worker(self._copy_natively, thread=True)
        self.tell("Copied.")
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
                    "Paste the model's reply first." if not pasted else "That is the turn, not the reply."
                )
            if (await self._session.do(add_reply, self._conversation.id, pasted)).is_empty:
                self.tell("That was all reasoning and no reply. Ask the model again.", warning=True)
            self._score()
            self._show_turn()

    @work
    async def action_leave(self) -> None:
        if not self._reply.text.strip() or await confirm(
            self, "Leave?", "The pasted reply is not saved.", "Leave"
        ):
            self.dismiss()
