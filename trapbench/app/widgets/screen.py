"""What every screen has: a title line, help, and errors that are shown instead of raised."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

from textual.binding import ActiveBinding, Binding
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from trapbench.app.widgets.canvas import INKS
from trapbench.core.errors import EXPECTED, explain
from trapbench.core.phrase import marked
from trapbench.core.text import one_line, printable
from trapbench.core.wording import say

Result = TypeVar("Result")
BACK = Binding("escape", "app.pop_screen", marked("Back"))


def literal(text: str) -> Content:
    """Text that is neither markup nor control codes."""
    return Content(printable(text))


def translated(binding: Binding) -> Binding:
    """Bindings are made at import, and so hold `marked` words."""
    return replace(binding, description=say.later(binding.description), tooltip=say.later(binding.tooltip))


def own_bindings(screen: Screen[Any]) -> list[Binding]:
    """The screen's keys that apply now, each action once, in the user's language."""
    bindings = {b.action: b for b in reversed(type(screen).BINDINGS) if isinstance(b, Binding)}
    applying = (b for b in reversed(bindings.values()) if screen.check_action(b.action.partition("(")[0], ()))
    return list(map(translated, applying))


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

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """The footer reads these, the app's own keys among them."""
        return {
            key: active._replace(binding=translated(active.binding), tooltip=say.later(active.tooltip))
            for key, active in super().active_bindings.items()
        }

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
