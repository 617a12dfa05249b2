"""A checkbox whose state shows without colour."""

from textual.binding import Binding
from textual.content import Content
from textual.widgets import Checkbox

from trapbench.app.widgets.text import literal


class TickBox(Checkbox, inherit_bindings=False):
    # Enter is left to the form around it.
    BINDINGS = [Binding("space", "toggle_button", "Tick", show=False)]

    def __init__(self, label: str, value: bool = False) -> None:
        super().__init__(literal(label), value, compact=True)

    @property
    def _button(self) -> Content:
        return Content.styled("[✓]", "bold $text-success") if self.value else Content("[ ]")
