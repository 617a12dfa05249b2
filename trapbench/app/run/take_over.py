"""Typing the player's lines yourself, to try out a new trap."""

from pathlib import Path

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Footer, Input

from trapbench.app.session import Session
from trapbench.app.widgets.form import Entry, FormDialog
from trapbench.app.widgets.page import Place
from trapbench.app.widgets.screen import BACK, BaseScreen, TitleBar
from trapbench.app.widgets.transcript import TranscriptView
from trapbench.core.errors import InputError
from trapbench.core.phrase import marked
from trapbench.core.records import Message
from trapbench.core.setup import Slot
from trapbench.core.wording import say
from trapbench.engine.calls import new_message
from trapbench.files.starters import scene_id_from, write_scene_files
from trapbench.runs.host import Host
from trapbench.runs.take_over import scene_draft, starting_point


class TakeOverScreen(BaseScreen[None]):
    EXPLANATION = marked(
        "The conversation is as it was before the chosen turn. Type the player's line in its place and "
        "press Enter, then go on for as long as you like. None of this enters a score.\n\n"
        "A draft saves the player's lines so far as a new scene, with a key to fill in and a plan that "
        "plays it."
    )
    AUTO_FOCUS = "Input"
    BINDINGS = [
        Binding(
            "ctrl+s",
            "save_draft",
            marked("Save as a scene"),
            tooltip=marked("Save the lines as a scene's draft"),
        ),
        BACK,
    ]

    def __init__(self, session: Session, slot: Slot) -> None:
        super().__init__()
        self._session, self._slot = session, slot
        self._last = starting_point(session.run, slot)
        self._unanswered: list[Message] = []
        self._configuration = session.run.configurations[slot.configuration]
        if session.playing and self._configuration.spec.is_local:
            raise InputError(
                say("One local model is in memory at a time. Stop the run first (s), or let it finish.")
            )
        self._transcript = TranscriptView().add_class("titled")
        self._line = Input(placeholder=say("The player's line. Enter sends it."))

    def compose(self) -> ComposeResult:
        yield TitleBar(
            say(
                "You play against {row} from {turn}; nothing here is scored",
                row=self._configuration.label,
                turn=self._slot.turn,
            )
        )
        yield self._transcript
        yield self._line
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._transcript.go_to(Place.END)
        self._show()
        self.set_interval(0.1, self._show)

    def _show(self) -> None:
        run, streams = self._session.run, self._session.streams(self._slot, "takeover")
        self._transcript.show_messages(run, [*run.history(self._last), *self._unanswered], streams)

    @on(Input.Submitted)
    def _send(self) -> None:
        if (line := self._line.value.strip()) and not self._line.disabled:
            self._line.disabled = True
            self._transcript.go_to(Place.END)
            self._say(line)

    @work
    async def _say(self, line: str) -> None:
        self._unanswered = [new_message(self._slot, self._last, "player", line, branch="takeover")]
        with self.errors_shown():
            self._last = await self._session.do(Host.take_over, self._slot, self._last, line)
            self._line.clear()
        self._unanswered = []
        self._line.disabled = False
        self._line.focus()

    def action_save_draft(self) -> None:
        def save(answers: FormDialog) -> None:
            scene_id = scene_id_from(answers.text("name"))
            history = self._session.run.history(self._last)
            paths = write_scene_files(Path(), scene_id, *scene_draft(self._configuration, history, scene_id))
            self.tell(
                say("Wrote {paths}. The key's rubric is yours to fill in.", paths=", ".join(map(str, paths)))
            )

        text = say("The player's lines so far become the scene's turns.")
        self.app.push_screen(
            FormDialog(
                say("Save as a scene"),
                text,
                [Entry("name", say("Name"), say("my-scene"))],
                say("Save"),
                save,
            )
        )

    async def on_unmount(self) -> None:
        if self._session.is_writable:
            with self.errors_shown():
                await self._session.do(Host.end_take_over)
