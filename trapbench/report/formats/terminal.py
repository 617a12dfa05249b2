"""Blocks as Rich draws them, for the command line and the app."""

from collections.abc import Iterable, Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.padding import Padding
from rich.table import Table as RichTable
from rich.text import Text

from trapbench.core.text import one_line, printable
from trapbench.report.document import Block, Bullets, Heading, Paragraph, Quote, Sides, Table

WIDEST_COLUMN = 34


class _WrappedTable:
    """A table too wide for the terminal goes on below, with its first column repeated."""

    def __init__(self, table: Table) -> None:
        self._columns = [one_line(column.heading) for column in table.columns]
        self._rows = [[one_line(cell.text) for cell in row] for row in table.rows]

    def _width(self, place: int) -> int:
        widest_word = max(map(cell_len, self._columns[place].split()), default=1)
        return min(WIDEST_COLUMN, max([widest_word, *(cell_len(row[place]) for row in self._rows)])) + 3

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        parts: list[list[int]] = [[0]]
        for place in range(1, len(self._columns)):
            if len(parts[-1]) > 1 and sum(map(self._width, [*parts[-1], place])) > options.max_width + 3:
                parts.append([0])
            parts[-1].append(place)
        for number, places in enumerate(parts):
            table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="bold")
            for place in places:
                table.add_column(Text(self._columns[place]), overflow="fold", width=self._width(place) - 3)
            for row in self._rows:
                table.add_row(*(Text(row[place]) for place in places))
            yield Padding(table, (min(number, 1), 0, 0, 0), expand=False)


def _draw(block: Block) -> Iterator[RenderableType]:
    match block:
        case Heading(text, level):
            yield Text(one_line(text), style="bold underline" if level <= 2 else "bold")
        case Paragraph(text, aside):
            yield Text(one_line(text), style="dim" if aside else "")
        case Bullets(items):
            grid = RichTable.grid(padding=(0, 1))
            grid.add_column(width=1)
            grid.add_column(overflow="fold")
            for item in items:
                grid.add_row("•", Text(one_line(item)))
            yield grid
        case Quote(text):
            yield Padding(Text(printable(text), style="italic"), (0, 2))
        case Table():
            yield _WrappedTable(block)
        case Sides(texts):
            sides = RichTable(
                box=box.MINIMAL, show_edge=False, pad_edge=False, expand=True, header_style="bold"
            )
            for heading, _ in texts:
                sides.add_column(Text(one_line(heading)), overflow="fold", ratio=1)
            sides.add_row(*(Text(printable(text)) for _, text in texts))
            yield sides


def renderable(blocks: Iterable[Block]) -> Group:
    return Group(*(Padding(part, (0, 0, 1, 0), expand=False) for block in blocks for part in _draw(block)))
