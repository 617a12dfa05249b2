"""A table that asks for its cells line by line, so that only the visible rows cost anything."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size, Spacing
from textual.message import Message
from textual.strip import Strip

from trapbench.app.widgets.canvas import INKS, Canvas
from trapbench.core.text import printable

MOST_CACHED = 512
MARK = "◆"


class Cell(NamedTuple):
    text: str
    ink: str = ""


def fit(text: str, width: int) -> str:
    line = printable(text).replace("\n", " ").replace("\t", " ")
    return set_cell_size(line, width) if cell_len(line) <= width else set_cell_size(line, width - 1) + "…"


class Grid(Canvas):
    """The heading and the first column stay in view."""

    BINDINGS = [
        Binding("up,k", "move(-1, 0)", show=False),
        Binding("down,j", "move(1, 0)", show=False),
        Binding("left", "move(0, -1)", show=False),
        Binding("right", "move(0, 1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "move(-1000000, 0)", show=False),
        Binding("end", "move(1000000, 0)", show=False),
        Binding("enter", "choose", show=False),
    ]

    @dataclass
    class Moved(Message):
        grid: "Grid"

    @dataclass
    class Chosen(Message):
        grid: "Grid"

    def __init__(self, *, id: str | None = None, whole_rows: bool = False) -> None:  # noqa: A002
        super().__init__(id=id)
        self.row = self.column = self.row_count = 0
        self.is_marked: Callable[[int], bool] = lambda _row: False
        self._whole_rows = whole_rows
        self._headings: Sequence[str] = ("",)
        self._widths: Sequence[int] = (1,)
        self._cells: Callable[[int], Sequence[Cell]] = lambda _row: ()
        self._asked: dict[int, tuple[Cell, ...]] = {}
        self._inks: dict[str, Style] = {}
        self._draw = lru_cache(MOST_CACHED)(self._draw_anew)

    def show(
        self,
        headings: Sequence[str],
        widths: Sequence[int],
        row_count: int,
        cells: Callable[[int], Sequence[Cell]],
    ) -> None:
        self._headings, self._widths, self.row_count, self._cells = headings, widths, row_count, cells
        self.row, self.column = max(0, min(self.row, row_count - 1)), min(self.column, len(widths) - 1)
        self.virtual_size = Size(sum(widths) + len(widths), row_count + 1)
        self.renew()

    def renew(self) -> None:
        """Ask for the cells again."""
        self._asked = {}
        self.repaint()

    def show_rows(
        self, headings: Sequence[str], rows: Sequence[Sequence[Cell]], widest: int = 32, gap: int = 1
    ) -> None:
        columns = zip(headings, *([cell.text for cell in row] for row in rows), strict=True)
        widths = [max(1, min(widest, max(map(cell_len, column)))) for column in columns]
        if self._whole_rows:
            widths[-1] = max(8, self.size.width - sum(widths[:-1]) - (1 + gap) * len(widths) - 1)
        self.show(headings, [width + gap for width in widths], len(rows), rows.__getitem__)

    def notify_style_update(self) -> None:
        self._inks = {}
        self._draw.cache_clear()
        super().notify_style_update()

    def line(self, y: int) -> Strip:
        row = self.scroll_offset.y + y - 1
        if y == 0:
            cells = tuple(Cell(heading, "header") for heading in self._headings)
        elif row in self._asked:
            cells = self._asked[row]
        else:
            cells = self._asked[row] = tuple(self._cells(row)) if row < self.row_count else ()
        cursor = (self.column, self.has_focus) if y and cells and row == self.row else None
        sign = MARK if y and cells and self.is_marked(row) else "▸" if cursor else " "
        return self._draw(cells, sign, tuple(self._widths), cursor, self.scroll_offset.x, self.size.width)

    def _draw_anew(
        self,
        cells: Sequence[Cell],
        sign: str,
        widths: Sequence[int],
        cursor: tuple[int, bool] | None,
        start: int,
        width: int,
    ) -> Strip:
        """`cursor` is its column and whether it has the focus, if it is on this line."""
        self._inks = inks = self._inks or {"base": self.rich_style} | {
            name: self.ink(name) for name in ("", *INKS)
        }
        base, segments = inks["base"], []
        if cursor:
            base += inks["chosen-row" if self._whole_rows and cursor[1] else "cursor-row"]
        for column, (cell, room) in enumerate(zip(cells, widths, strict=False)):
            style = base + inks[cell.ink]
            if cursor == (column, True) and not self._whole_rows:
                style += inks["cursor"]
            segments += [
                Segment(" " if column else sign, base),
                Segment(fit(cell.text, room), style),
            ]
        frozen = Strip(segments[:2])
        rest = Strip(segments[2:]).crop(start, start + max(0, width - frozen.cell_length))
        return Strip.join([frozen, rest]).adjust_cell_length(width, base).simplify()

    def move_to(self, row: int, column: int) -> None:
        before, self.row = self.row, max(0, min(row, self.row_count - 1))
        self.column = 0 if self._whole_rows else max(0, min(column, len(self._widths) - 1))
        frozen, left = self._widths[0] + 1, sum(self._widths[: self.column]) + self.column
        cell = Region(max(left, frozen), self.row + 1, self._widths[self.column] + 1 if self.column else 1, 1)
        self.scroll_to_region(cell, spacing=Spacing(1, 0, 0, frozen), animate=False, immediate=True)
        self.repaint(row - self.scroll_offset.y + 1 for row in (before, self.row))
        self.post_message(self.Moved(self))

    def action_move(self, rows: int, columns: int) -> None:
        self.move_to(self.row + rows, self.column + columns)

    def action_page(self, direction: int) -> None:
        self.action_move(direction * max(1, self.size.height - 2), 0)

    def action_choose(self) -> None:
        if self.row_count:
            self.post_message(self.Chosen(self))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or not 0 < offset.y <= self.row_count - self.scroll_offset.y:
            return
        x = offset.x + (self.scroll_offset.x if offset.x > self._widths[0] else 0)
        column = sum(x >= sum(self._widths[:place]) + place for place in range(1, len(self._widths)))
        self.move_to(self.scroll_offset.y + offset.y - 1, column)
        if event.chain > 1:
            self.action_choose()

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()
