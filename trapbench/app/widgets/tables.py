"""The report's tables as grids, in which a cell leads to the replies behind it."""

from dataclasses import dataclass

from rich.cells import cell_len
from textual import on
from textual.message import Message

from trapbench.app.widgets.grid import Cell, Grid
from trapbench.core.text import shortened
from trapbench.report import document
from trapbench.report.document import Column, Replies, Table

NAME_AND_TOTAL, COMPACT_NAME, NARROWEST_NAME = 40, 20, 13


@dataclass
class RepliesAsked(Message):
    replies: Replies


class TableGrid(Grid):
    _table = Table((), ())

    def show_table(self, table: Table) -> None:
        self._table = table
        headings = self.headings(table)
        rows = [list(map(self.draw_cell, table.columns, headings, row)) for row in table.rows]
        self.lay_out(headings, rows)

    @property
    def chosen_column(self) -> Column:
        return self._table.columns[self.column]

    def headings(self, table: Table) -> list[str]:
        return [column.heading for column in table.columns]

    def draw_cell(self, column: Column, heading: str, cell: document.Cell) -> Cell:
        return Cell(cell.text, self.heat(cell.value) if column.shaded and cell.value is not None else "")

    def heat(self, share: float) -> str:
        return f"heat{round(4 * share)}"

    def lay_out(self, headings: list[str], rows: list[list[Cell]]) -> None:
        self.show_rows(headings, rows, widest=26)

    @on(Grid.Chosen)
    def _open_replies(self, event: Grid.Chosen) -> None:
        event.stop()
        if replies := self._table.rows[self.row][self.column].replies:
            self.post_message(RepliesAsked(replies()))


class LanguageGrid(TableGrid):
    def heat(self, share: float) -> str:
        """Language is an early warning, so the scale is steep: one broken reply in five is already red."""
        return f"heat{max(0, int(20 * share + 1e-9) - 16)}"


class HeatGrid(TableGrid):
    """Scores packed closely, so that their colours make a map."""

    def __init__(self, *, id: str, compact: bool = False) -> None:  # noqa: A002
        super().__init__(id=id)
        self._compact = compact

    def headings(self, table: Table) -> list[str]:
        """With the traps' names, where the screen has room for them."""
        needed = sum(len(column.long) + 1 for column in table.columns if column.shaded) + NAME_AND_TOTAL

        def shaded(column: Column) -> str:
            if self._compact:
                return column.heading.ljust(3)
            return column.long if needed <= self.app.size.width else column.heading.center(5)

        return [
            shaded(column) if column.shaded else column.short or column.heading for column in table.columns
        ]

    def draw_cell(self, column: Column, heading: str, cell: document.Cell) -> Cell:
        if not column.shaded:
            return Cell((self._compact and cell.short) or cell.text)
        ink = "muted" if cell.value is None else self.heat(cell.value)
        return Cell((cell.short or cell.text).center(len(heading)), ink)

    def lay_out(self, headings: list[str], rows: list[list[Cell]]) -> None:
        if self._compact:  # the names give way to the traps
            columns = list(zip(headings, *([cell.text for cell in row] for row in rows), strict=True))
            rest = sum(max(map(cell_len, column)) + 1 for column in columns[1:])
            room = max(NARROWEST_NAME, min(COMPACT_NAME, self.size.width - rest - 2))
            rows = [[Cell(shortened(name.text, room)), *cells] for name, *cells in rows]
        self.show_rows(headings, rows, widest=COMPACT_NAME if self._compact else 34, gap=0)
