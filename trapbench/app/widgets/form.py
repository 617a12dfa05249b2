"""A small form. It stays open, with the reason, until what was filled in has been accepted."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen, Screen
from textual.widget import Widget
from textual.widgets import Button, Checkbox, Input, Label, Select, Static, TextArea

from trapbench.app.widgets.screen import literal
from trapbench.core.errors import EXPECTED, InputError, explain
from trapbench.core.phrase import marked
from trapbench.core.wording import say


@dataclass(frozen=True)
class Entry:
    name: str
    label: str
    value: str = ""
    hint: str = ""
    secret: bool = False
    keeps: bool = False
    """Typing adds to its value, and does not replace it."""


@dataclass(frozen=True)
class Passage:
    """An entry of several lines."""

    name: str
    label: str
    value: str = ""
    hint: str = ""
    lines: int = 3


@dataclass(frozen=True)
class Choice:
    name: str
    label: str
    options: Sequence[tuple[str, str]]
    """What is shown and its value; the first is chosen."""


@dataclass(frozen=True)
class Switch:
    name: str
    label: str
    value: bool = False


@dataclass(frozen=True)
class Switches:
    label: str
    switches: Sequence[Switch]


@dataclass(frozen=True)
class Entries:
    """Short ones, on one line."""

    label: str
    entries: Sequence[Entry]


Field = Entry | Passage | Choice | Switch | Switches | Entries


class TickBox(Checkbox, inherit_bindings=False):
    # Enter is left to the form around it.
    BINDINGS = [Binding("space", "toggle_button", marked("Tick"), show=False)]

    def __init__(self, label: str, value: bool = False) -> None:
        super().__init__(literal(label), value, compact=True)

    @property
    def _button(self) -> Content:
        return Content.styled("[✓]", "bold $text-success") if self.value else Content("[ ]")


def labelled(label: str, *widgets: Widget, id: str | None = None) -> Horizontal:  # noqa: A002
    return Horizontal(Label(label), *widgets, classes="field", id=id)


class FormDialog(ModalScreen[bool]):
    EXPLANATION = marked(
        "Tab moves between the fields, Space ticks a box, and Enter accepts the form. In a field of several "
        "lines, Enter starts a new line, and Ctrl+S accepts."
    )
    AUTO_FOCUS = "Input, TextArea, Select, Checkbox, Button"
    BINDINGS = [
        Binding("enter,ctrl+s", "accept", marked("Accept")),
        Binding("escape", "dismiss(False)", marked("Cancel")),
    ]

    def __init__(
        self,
        title: str,
        text: str,
        fields: Sequence[Field],
        button: str,
        accept: Callable[["FormDialog"], Awaitable[None] | None] = lambda _form: None,
        *,
        first: str = "",
    ) -> None:
        """`first` names the field that has the focus, if not the top one."""
        super().__init__()
        self._first = first
        self._heading, self._text, self._fields, self._button, self._accept = (
            title,
            text,
            fields,
            button,
            accept,
        )
        self._inputs: dict[str, Any] = {}
        self._problem = Static(classes="problem")

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as frame:
            frame.border_title = literal(self._heading)
            if any(isinstance(field, Passage) for field in self._fields):
                frame.border_subtitle = say("Tab moves on, Ctrl+S accepts")
            with VerticalScroll(can_focus=False):
                yield Static(literal(self._text), classes="intro")
                yield from map(self._widget, self._fields)
            yield self._problem
            with Horizontal(classes="buttons"):
                yield Button(self._button, variant="primary", id="accept", compact=True)
                yield Button(say("Cancel"), id="cancel", compact=True)

    def on_mount(self) -> None:
        if self._first:
            self.set_focus(self._inputs[self._first])

    def _widget(self, field: Field) -> Widget:
        widget: Widget
        match field:
            case Switches(label, switches):
                return labelled(label, *map(self._widget, switches))
            case Entries(label, entries):
                self._inputs |= {
                    each.name: Input(each.value, each.hint, compact=True, classes="short") for each in entries
                }
                pairs = ((Label(each.label, classes="short"), self._inputs[each.name]) for each in entries)
                return labelled(label, *chain.from_iterable(pairs))
            case Switch(name, label, value):
                self._inputs[name] = widget = TickBox(label, value)
                return widget
            case Choice(name, _, options):
                widget = Select(
                    [(literal(shown), value) for shown, value in options], allow_blank=False, compact=True
                )
            case Passage(name, label, value, hint, lines):
                self._inputs[name] = widget = TextArea(
                    value, placeholder=hint, compact=True, highlight_cursor_line=False
                )
                row = labelled(label, widget).add_class("passage")
                row.styles.height = lines
                return row
            case Entry(name, _, value, hint, secret, keeps):
                widget = Input(value, hint, password=secret, compact=True, select_on_focus=not keeps)
        self._inputs[name] = widget
        return labelled(field.label, widget)

    def show_progress(self, text: str) -> None:
        self._problem.update(Content.styled(text, "$text-muted"))

    def text(self, name: str) -> str:
        if (widget := self._inputs.get(name)) is None:
            return ""
        return str(widget.text if isinstance(widget, TextArea) else widget.value).strip()

    def number(self, name: str) -> int:
        if not self.text(name).isdecimal() or len(self.text(name)) > 9:
            label = next(each.label for each in self._fields if isinstance(each, Entry) and each.name == name)
            raise InputError(say("Write a whole number for {label}.", label=label.lower()))
        return int(self.text(name))

    def is_on(self, name: str) -> bool:
        return name in self._inputs and bool(self._inputs[name].value)

    @on(Input.Submitted)
    @on(Button.Pressed, "#accept")
    async def action_accept(self) -> None:
        if not self.is_active:  # Enter was pressed again while the form was being accepted
            return
        try:
            if accepting := self._accept(self):
                await accepting
        except EXPECTED as error:
            self._problem.update(literal(explain(error)))
        else:
            while self in self.app.screen_stack[:-1]:  # the help, if it was opened meanwhile
                self.app.pop_screen()
            self.dismiss(True)

    @on(Button.Pressed, "#cancel")
    def _cancel(self) -> None:
        self.dismiss(False)


class _WaryDialog(FormDialog):
    AUTO_FOCUS = "#cancel"


async def confirm(screen: Screen[Any], question: str, text: str, button: str, *, wary: bool = False) -> bool:
    """From a worker only. With `wary`, an Enter pressed from habit says no."""
    return await screen.app.push_screen_wait(
        (_WaryDialog if wary else FormDialog)(question, text, (), button)
    )
