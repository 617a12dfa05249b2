"""F1: what a screen is for, and its keys."""

from typing import Any

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.screen import ModalScreen, Screen
from textual.widgets import Static

from trapbench.app.widgets.screen import literal, own_bindings
from trapbench.core.phrase import marked
from trapbench.core.wording import say

EVERYWHERE = (
    ("Tab", marked("Move between panes and fields")),
    ("^p", marked("The command palette, with themes")),
    ("^q", marked("Quit")),
)


class HelpDialog(ModalScreen[None]):
    BINDINGS = [Binding("escape,q", "dismiss", marked("Close"))]

    def __init__(self, screen: Screen[Any]) -> None:
        super().__init__()
        self._explanation = say.later(
            getattr(screen, "EXPLANATION", marked("Type to narrow the list, and press Enter to choose."))
        )
        bindings = [binding for binding in own_bindings(screen) if binding.tooltip or binding.show]
        self._keys = [(self.app.get_key_display(b), b.tooltip or b.description) for b in bindings]

    def compose(self) -> ComposeResult:
        keys = Table.grid(padding=(0, 2))
        for key, meaning in (*self._keys, *((key, say.later(meaning)) for key, meaning in EVERYWHERE)):
            keys.add_row(Text(key, "bold"), Text(meaning))
        with VerticalScroll(classes="dialog") as frame:
            frame.border_title, frame.border_subtitle = say("Help"), say("↑↓ scroll, Esc closes")
            yield Static(literal(self._explanation), classes="intro")
            yield Static(keys)
