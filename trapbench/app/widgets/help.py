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

EVERYWHERE = (
    ("Tab", "Move between panes and fields"),
    ("^p", "The command palette, with themes"),
    ("^q", "Quit"),
)


class HelpDialog(ModalScreen[None]):
    BINDINGS = [Binding("escape,q", "dismiss", "Close")]

    def __init__(self, screen: Screen[Any]) -> None:
        super().__init__()
        self._explanation = getattr(
            screen, "EXPLANATION", "Type to narrow the list, and press Enter to choose."
        )
        bindings = [binding for binding in own_bindings(screen) if binding.tooltip or binding.show]
        self._keys = [(self.app.get_key_display(b), b.tooltip or b.description) for b in bindings]

    def compose(self) -> ComposeResult:
        keys = Table.grid(padding=(0, 2))
        for key, meaning in (*self._keys, *EVERYWHERE):
            keys.add_row(Text(key, "bold"), Text(meaning))
        with VerticalScroll(classes="dialog") as frame:
            frame.border_title, frame.border_subtitle = "Help", "↑↓ scroll, Esc closes"
            yield Static(literal(self._explanation), classes="intro")
            yield Static(keys)
