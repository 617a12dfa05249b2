"""A base for widgets that draw their own lines in the theme's colours."""

from collections.abc import Iterable

from rich.style import Style
from textual.geometry import Region
from textual.scroll_view import ScrollView
from textual.strip import Strip

INKS = (
    *("muted", "header", "cursor", "cursor-row", "chosen-row"),
    *("player", "model", "calm", "eager", "good", "half", "bad"),
    *(
        "pass",
        "part",
        "fail",
        "flag",
        "break",
        "slip",
        "hint",
        "habit",
        "heat0",
        "heat1",
        "heat2",
        "heat3",
        "heat4",
    ),
)
TEXT_INKS = {"pass": "good", "part": "half", "fail": "bad", "hint": "muted"}
"""For a verdict's own line, where a mark's background would be too much."""


class Canvas(ScrollView, can_focus=True):
    """`line` must give the very same Strip for as long as a line is unchanged."""

    def __init__(self, *, id: str | None = None) -> None:  # noqa: A002
        super().__init__(id=id)
        self._painted: dict[int, Strip] = {}

    def line(self, y: int) -> Strip:
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        self._painted[y] = self.line(y)
        return self._painted[y]

    def repaint(self, lines: Iterable[int] | None = None) -> None:
        """Refresh only those of the lines that have changed; painting is most of the app's time."""
        for y in range(self.size.height) if lines is None else lines:
            if 0 <= y < self.size.height and self._painted.get(y) is not self.line(y):
                self.refresh(Region(0, y, self.size.width, 1))

    def ink(self, name: str) -> Style:
        """Only what the ink sets, so that inks can lie on one another."""
        if not name:
            return Style()
        rules = self.screen.get_component_styles(f"ink--{name}")
        whole = self.screen.get_component_rich_style(f"ink--{name}")
        colours = Style(
            color=whole.color if rules.has_rule("color") else None,
            bgcolor=whole.bgcolor if rules.has_rule("background") else None,
        )
        return colours + rules.text_style
