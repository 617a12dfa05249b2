"""Scrolling text made of parts, of which only the changed ones are drawn again."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from rich.console import RenderableType
from rich.segment import Segment
from textual.geometry import Size
from textual.strip import Strip

from trapbench.app.widgets.inked import Inked
from trapbench.report.document import Block, Curve
from trapbench.report.formats.terminal import renderable

MOST_CACHED = 600


class Part(NamedTuple):
    key: Hashable
    """Equal keys draw equal lines."""
    draw: Callable[[], RenderableType]
    anchor: str = ""
    gutter: str = ""
    """The ink of a bar down its left side."""


class Page(Inked):
    def __init__(self, *, id: str | None = None) -> None:  # noqa: A002
        super().__init__(id=id)
        self._parts: Sequence[Part] = ()
        self._lines: list[Strip] = []
        self._anchors: dict[str, int] = {}
        self._drawn: dict[Hashable, list[Strip]] = {}
        self._width = 0
        self._drawn_theme = ""
        self._wanted_anchor: str | None = None
        self.follows_end = False

    def show(self, parts: Sequence[Part]) -> None:
        if [part.key for part in parts] != [part.key for part in self._parts]:
            self._parts = parts
            self._lay_out()

    def show_blocks(self, blocks: Iterable[Block]) -> None:
        self.show(
            [
                Part(repr(block), partial(renderable, [block]))
                for block in blocks
                if not isinstance(block, Curve)
            ]
        )

    def on_resize(self) -> None:
        if self._width != self.scrollable_content_region.width:
            self._drawn.clear()
            self._lay_out()
        self._keep_place()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        if self._drawn and self._drawn_theme != self.app.theme:
            self._drawn.clear()
            self.call_later(self._lay_out)

    def _lay_out(self) -> None:
        self._width, self._drawn_theme = self.scrollable_content_region.width, self.app.theme
        if self._width < 4:
            return
        if len(self._drawn) > MOST_CACHED + len(self._parts):
            self._drawn = {part.key: self._drawn[part.key] for part in self._parts if part.key in self._drawn}
        self._lines, self._anchors = [], {}
        for part in self._parts:
            self._anchors.setdefault(part.anchor, len(self._lines))
            if part.key not in self._drawn:
                self._drawn[part.key] = self._draw(part)
            self._lines += self._drawn[part.key]
        self.virtual_size = Size(self._width, len(self._lines))
        self._keep_place()
        self.refresh()

    def _draw(self, part: Part) -> list[Strip]:
        gutter = [Segment("▎", self.ink(part.gutter))] if part.gutter else []
        console = self.app.console
        options = console.options.update(width=self._width - len(gutter) - 1, height=None, highlight=False)
        return [Strip([*gutter, *line]) for line in console.render_lines(part.draw(), options, pad=False)]

    def _keep_place(self) -> None:
        if self.follows_end:
            self._jump(len(self._lines))
        elif self._wanted_anchor in self._anchors and self._lines:
            self._jump(self._anchors[self._wanted_anchor or ""])

    def _jump(self, line: int) -> None:
        self.scroll_target_y = self.scroll_y = max(0, min(line, len(self._lines) - self.size.height))

    def go_to(self, anchor: str | None) -> None:
        """Hold that part at the top until the reader scrolls; with None, follow the end."""
        self.follows_end, self._wanted_anchor = anchor is None, anchor
        self._keep_place()

    def go_to_highlight(self) -> None:
        self.release_anchor()
        marked = (y for y, line in enumerate(self._lines) if any(s.style and s.style.reverse for s in line))
        self._jump(next(marked, self.scroll_offset.y) - self.size.height // 3)

    def release_anchor(self) -> None:
        """Textual calls this whenever the reader scrolls."""
        self.follows_end, self._wanted_anchor = False, None
        super().release_anchor()

    def action_scroll_end(self) -> None:
        self.go_to(None)

    def render_line(self, y: int) -> Strip:
        line = self.scroll_offset.y + y
        if line >= len(self._lines):
            return Strip.blank(self.size.width, self.rich_style)
        return (
            self._lines[line]
            .apply_style(self.rich_style)
            .adjust_cell_length(self.size.width, self.rich_style)
        )
