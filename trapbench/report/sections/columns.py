"""The columns that the score tables share, and the replies behind their cells."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from trapbench.analysis.cells import Tally
from trapbench.analysis.claims import below_best
from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.core.layout import Item
from trapbench.core.wording import NOTHING, SHORT_LIST, Words
from trapbench.report.document import Cell, Column, Field, Lead, Replies, Table, tabulate
from trapbench.report.names import (
    BELOW_BEST,
    FOLLOWS,
    PARTLY_SCORED,
    UNSURE,
    mark_meanings,
    row_name,
    trap_title,
)
from trapbench.report.scales import SCALES
from trapbench.report.verdicts import verdict_line


def tally_cell(tally: Tally, say: Words, unscored: str = NOTHING) -> Cell:
    if (worst := tally.worst) is None:
        return Cell(unscored, short=NOTHING)
    signs = {
        UNSURE: any(cell.unsure for cell in tally.cells),
        FOLLOWS: any(cell.follows for cell in tally.cells),
        PARTLY_SCORED: len(tally.scores) < len(tally.cells),
    }
    marks = "".join(mark for mark, applies in signs.items() if applies)
    link = worst.standing.message.id if worst.standing else None
    return Cell(f"{say.score(tally.points)}/{len(tally.scores)}{marks}", tally.mean, marks, link=link)


def legend(marks: str, say: Words) -> str:
    return " ".join([say("A cell is the points won out of the scored samples."), *mark_meanings(marks, say)])


def _replies(row: Row, items: Sequence[Item], say: Words) -> Replies:
    leads = []
    for item in items:
        for cell in row.tallies[item.id].cells:
            if given := cell.standing:
                name = (
                    say("{trap} (follows from {cause})", trap=item.id, cause=cell.follows)
                    if cell.follows
                    else item.id
                )
                leads.append(Lead(given.message.id, f"{name}: {verdict_line(given, say)}"))
    return Replies(
        f"{row.label}: {trap_title(items[0], say) if len(items) == 1 else say('every trap')}", leads
    )


def behind(cell: Cell, row: Row, items: Sequence[Item], say: Words) -> Cell:
    return replace(cell, replies=partial(_replies, row, items, say))


def below_best_marker(group: Group) -> Callable[[Row, Cell], Cell]:
    """It marks the rows that are below the best, where a finding has no room to name them."""
    below = below_best(group)

    def marked(row: Row, cell: Cell) -> Cell:
        if len(below) > SHORT_LIST and row in below:
            return replace(cell, text=f"{cell.text} {BELOW_BEST}", marks=cell.marks + BELOW_BEST)
        return cell

    return marked


def name_field(items: Sequence[Item], say: Words) -> Field[Row]:
    return Column(say("Configuration"), short=" "), lambda row: behind(row_name(row, say), row, items, say)


def total_field(group: Group, items: Sequence[Item], say: Words) -> Field[Row]:
    scale = SCALES[group.metric]
    return scale.column(group, say), lambda row: behind(scale.total(row, say), row, items, say)


def item_field(item: Item, say: Words) -> Field[Row]:
    def cell(row: Row) -> Cell:
        return behind(tally_cell(row.tallies[item.id], say, say("unscored")), row, [item], say)

    return Column(item.id, item.id, long=trap_title(item, say), shaded=True), cell


def reasoning_field(say: Words) -> Field[Row]:
    def text(row: Row) -> str:
        tokens, characters = row.effort.reasoning_tokens, row.effort.reasoning_characters
        if tokens or (tokens == 0 and not characters):
            return say.counted("{count} token", "{count} tokens", tokens)
        if characters:
            return say.counted("{count} character", "{count} characters", characters)
        return say("none seen") if row.effort.calls else NOTHING

    return say("Median reasoning"), text


def heat_table(group: Group, items: Sequence[Item], say: Words) -> Table:
    """The scores alone, item by item, in whatever order is asked for."""
    fields = [
        name_field(items, say),
        total_field(group, items, say),
        *(item_field(item, say) for item in items),
    ]
    return tabulate(group.rows, fields)
