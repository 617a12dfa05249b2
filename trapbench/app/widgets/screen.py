"""What every screen has: a title line, help, and errors that are shown instead of raised."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, TypeVar

from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from trapbench.app.widgets.canvas import INKS
from trapbench.core.errors import EXPECTED, explain
from trapbench.core.text import one_line, printable

Result = TypeVar("Result")
BACK = Binding("escape", "app.pop_screen", "Back")


def literal(text: str) -> Content:
    """Text that is neither markup nor control codes."""
    return Content(printable(text))


def own_bindings(screen: Screen[Any]) -> list[Binding]:
    """The screen's keys that apply now, each action once."""
    bindings = {b.action: b for b in reversed(type(screen).BINDINGS) if isinstance(b, Binding)}
    return [b for b in reversed(bindings.values()) if screen.check_action(b.action.partition("(")[0], ())]


class TitleBar(Static):
    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.show(title)

    def show(self, title: str) -> None:
        self.update(
            Content.assemble((" trapbench ", "bold reverse"), " ", (one_line(title), "bold")), layout=False
        )


class BaseScreen(Screen[Result]):
    EXPLANATION: ClassVar[str] = ""
    """What F1 says above the keys."""
    # Here and not on each canvas, since Textual works them out again for every widget that has them.
    COMPONENT_CLASSES = {f"ink--{name}" for name in INKS}

    def tell(self, text: str, *, warning: bool = False) -> None:
        self.notify(
            printable(text),
            severity="warning" if warning else "information",
            markup=False,
            timeout=10 if warning else 6,
        )

    @contextmanager
    def errors_shown(self) -> Iterator[None]:
        try:
            yield
        except EXPECTED as error:
            self.tell(explain(error), warning=True)
