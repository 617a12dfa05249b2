"""A base for widgets that draw their own lines in the theme's colours."""

from rich.style import Style
from textual.scroll_view import ScrollView

INKS = (
    *("muted", "header", "cursor", "cursor-row", "chosen-row"),
    *("player", "model", "calm", "eager", "good", "half", "bad"),
    *("pass", "part", "fail", "flag", "break", "slip", "hint", "heat0", "heat1", "heat2", "heat3", "heat4"),
)
TEXT_INKS = {"pass": "good", "part": "half", "fail": "bad", "hint": "muted"}
"""For a verdict's own line, where a mark's background would be too much."""


class Inked(ScrollView, can_focus=True):
    COMPONENT_CLASSES = {f"ink--{name}" for name in INKS}

    def ink(self, name: str) -> Style:
        """Only what the ink sets, so that inks can lie on one another."""
        if not name:
            return Style()
        rules = self.get_component_styles(f"ink--{name}")
        whole = self.get_component_rich_style(f"ink--{name}")
        colours = Style(
            color=whole.color if rules.has_rule("color") else None,
            bgcolor=whole.bgcolor if rules.has_rule("background") else None,
        )
        return colours + rules.text_style
