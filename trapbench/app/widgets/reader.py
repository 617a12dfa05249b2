"""A transcript with a line that explains the highlighted words."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import Static

from trapbench.app.widgets.text import literal
from trapbench.app.widgets.transcript import TranscriptView

READING_KEYS = (
    Binding("n", "step(1)", "Next mark", show=False, tooltip="Go to the next marked words, and explain them"),
    Binding("N", "step(-1)", "Previous mark", show=False, tooltip="Go to the previous marked words"),
    Binding("f", "fold", "Reasoning", show=False, tooltip="Unfold or fold reasoning and long tool results"),
)
"""For a screen with a Reader, which has `action_step` and `action_fold`."""


class Reader(Vertical):
    def __init__(self) -> None:
        super().__init__(classes="titled")
        self.transcript = TranscriptView()
        self._note = Static(classes="note")
        self._note.display = False

    def compose(self) -> ComposeResult:
        yield self.transcript
        yield self._note

    def explain(self, note: str) -> None:
        if note or self._note.display:
            self._note.update(literal(note))
            self._note.display = bool(note)

    def step(self, direction: int) -> None:
        self.explain(self.transcript.step(direction))
