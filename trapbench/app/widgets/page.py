"""Scrolling text made of parts, of which only the changed ones are drawn again."""

import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from rich.console import RenderableType
from rich.segment import Segment
from textual.geometry import Size
from textual.strip import Strip

from trapbench.app.widgets.canvas import Canvas
from trapbench.report.document import Block, Curve
from trapbench.report.formats.terminal import renderable

MOST_CACHED = 600
NARROWEST = 4
SLICE_SECONDS = 0.004


class Place(Enum):
    FREE = auto()
    END = auto()
    HIGHLIGHT = auto()


class Part(NamedTuple):
    key: Hashable
    """Equal keys draw equal lines."""
    draw: Callable[[], RenderableType]
    anchor: str = ""
    gutter: str = ""
    """The ink of a bar down its left side."""


class Page(Canvas):
    def __init__(self, *, id: str | None = None) -> None:  # noqa: A002
        super().__init__(id=id)
        self._parts: Sequence[Part] = ()
        self._lines: list[Strip] = []
        self._anchors: dict[str | Place, int] = {}
        self._drawn: dict[Hashable, list[Strip]] = {}
        self._width = 0
        self._drawn_theme = ""
        self._blank = Strip([])
        self._place: str | Place = Place.FREE
        self._unfinished = False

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
        """A long page is drawn a few parts at a time, and keys are answered in between."""
        self._width, self._drawn_theme = self.scrollable_content_region.width, self.app.theme
        if self._width < NARROWEST:
            return
        deadline = time.monotonic() + SLICE_SECONDS
        for part in self._parts:
            if part.key in self._drawn:
                continue
            if time.monotonic() > deadline:
                if not self._unfinished:
                    self._unfinished = True
                    self.set_timer(SLICE_SECONDS, self._go_on)
                return
            self._drawn[part.key] = self._draw(part)
        if len(self._drawn) > MOST_CACHED + len(self._parts):
            self._drawn = {part.key: self._drawn[part.key] for part in self._parts}
        self._lines, self._anchors = [], {}
        for part in self._parts:
            self._anchors.setdefault(part.anchor, len(self._lines))
            self._lines += self._drawn[part.key]
        self._blank = Strip.blank(self._width, self.rich_style)
        self._resize_canvas(Size(self._width, len(self._lines)))
        self._keep_place()
        self.repaint()

    def _go_on(self) -> None:
        self._unfinished = False
        self._lay_out()

    def _resize_canvas(self, size: Size) -> None:
        if self.styles.is_auto_height:
            self.virtual_size = size
        elif size != self.virtual_size:
            # Setting it the usual way would lay out the whole screen again for every new line.
            self.set_reactive(Page.virtual_size, size)
            self._scroll_update(size)

    def _draw(self, part: Part) -> list[Strip]:
        gutter = [Segment("▎", self.ink(part.gutter))] if part.gutter else []
        console, base = self.app.console, self.rich_style
        options = console.options.update(width=self._width - len(gutter) - 1, height=None, highlight=False)
        lines = console.render_lines(part.draw(), options, pad=False)
        return [
            Strip([*gutter, *line]).apply_style(base).adjust_cell_length(self._width, base) for line in lines
        ]

    def _keep_place(self) -> None:
        if self._unfinished:
            return
        if self._place is Place.END:
            self._jump(len(self._lines))
        elif self._place is Place.HIGHLIGHT:
            marked = (
                y for y, line in enumerate(self._lines) if any(s.style and s.style.reverse for s in line)
            )
            self._jump(next(marked, 0) - self.size.height // 3)
        elif self._place in self._anchors:
            self._jump(self._anchors[self._place])

    def _jump(self, line: int) -> None:
        self.scroll_target_y = self.scroll_y = max(0, min(line, len(self._lines) - self.size.height))

    def go_to(self, place: str | Place) -> None:
        """Hold that place, or the part with that anchor, in view until the reader scrolls."""
        self._place = place
        self._keep_place()

    def release_anchor(self) -> None:
        """Textual calls this whenever the reader scrolls."""
        self._place = Place.FREE
        super().release_anchor()

    def action_scroll_end(self) -> None:
        self.go_to(Place.END)

    def line(self, y: int) -> Strip:
        line = self.scroll_offset.y + y
        return self._lines[line] if line < len(self._lines) else self._blank
