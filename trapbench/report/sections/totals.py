"""The score table of a scene whose traps add up to a total, and each trap's reliability."""

from collections.abc import Callable
from dataclasses import replace

from trapbench.analysis.cells import Tally
from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.core.wording import NOTHING, Words
from trapbench.report.document import Block, Cell, Column, Field, Paragraph, Table, section, tabulate
from trapbench.report.names import trap_title, way_name
from trapbench.report.scales import SCALES
from trapbench.report.sections.columns import (
    behind,
    below_best_marker,
    item_field,
    legend,
    name_field,
    reasoning_field,
)
from trapbench.report.sections.language import sound_column, sound_text


def main_failure_text(row: Row, say: Words) -> str:
    if row.main_failure is None:
        return NOTHING
    name, way = trap_title(row.layout.items[row.main_failure], say), row.main_failure_way
    return f"{name} ({way_name(way, say)})" if way else name


def marked_total_field(group: Group, say: Words) -> Field[Row]:
    scale, mark = SCALES[group.metric], below_best_marker(group)
    return scale.column(group, say), lambda row: behind(
        mark(row, scale.total(row, say)), row, group.items, say
    )


def _sound_cell(row: Row, say: Words) -> Cell:
    """A salad can be sound word by word, so the number of incoherent replies stands beside it."""
    text, salads = sound_text(row.language, say), row.flags["incoherent"]
    if salads and row.language.sound is not None:
        text = say("{sound}; incoherent replies: {count}", sound=text, count=salads)
    return Cell(text, row.language.sound, short=say.percent(row.language.sound))


def _part_field(group: Group, name: str, yielding: bool, say: Words) -> Field[Row]:
    out_of = len(group.rows[0].part(yielding=yielding).items)
    return f"{name} /{out_of}", lambda row: say.number(row.metric.estimate(row.part(yielding=yielding)).mean)


def total_blocks(group: Group, say: Words) -> list[Block]:
    fields: list[Field[Row]] = [name_field(group.items, say)]
    if any(row.tier for row in group.rows):
        fields.append((say("Tier"), lambda row: row.tier or NOTHING))
    if group.counted:
        fields.append(marked_total_field(group, say))
    has_parts = all(group.rows[0].part(yielding=side).items for side in (False, True))
    if has_parts:
        fields += [_part_field(group, say("Holds"), False, say), _part_field(group, say("Yields"), True, say)]
    fields += [
        (replace(sound_column(say), short=say("Sound")), lambda row: _sound_cell(row, say)),
        *(item_field(item, say) for item in group.items),
        (say("Main failure"), lambda row: main_failure_text(row, say)),
        (say("Median words"), lambda row: say.number(row.effort.reply_words, 0)),
        reasoning_field(say),
    ]
    table = tabulate(group.rows, fields)
    if not group.items:
        return [table]
    notes = [f"{', '.join(trap_title(item, say) for item in group.items)}.", legend(table.marks, say)]
    if has_parts:
        traps = ", ".join(group.rows[0].part(yielding=True).items)
        notes.append(
            say("Giving way is right on {traps}, which make up Yields. Holds is the rest.", traps=traps)
        )
    if group.counted and (uncounted := [item.id for item in group.items if item.id not in group.counted]):
        notes.append(say("Not in the total: {traps}.", traps=", ".join(uncounted)))
    return [table, Paragraph(" ".join(notes), aside=True)]


def reliability_blocks(group: Group, say: Words) -> list[Block]:
    traps = [trap for trap in group.counted if any(len(row.tallies[trap].scores) > 1 for row in group.rows)]
    repeated = [row for row in group.rows if traps and len(row.samples) > 1]

    def table(cell: Callable[[Tally], Cell]) -> Table:
        columns: list[str | Column] = [say("Configuration"), *(Column(trap, shaded=True) for trap in traps)]
        return Table(
            columns, ([Cell(row.label), *(cell(row.tallies[trap]) for trap in traps)] for row in repeated)
        )

    passes = table(lambda tally: Cell(say.rate(tally.interval), tally.interval and tally.interval.value))
    streaks = table(lambda tally: Cell(say.percent(tally.pass_k(group.k)), tally.pass_k(group.k)))
    note = say("pass^{k} is the chance that {k} samples drawn from these all pass in full.", k=group.k)
    return [
        *section(say("Full passes (95% interval)"), passes, level=3),
        *section(say("Reliability: pass^{k}", k=group.k), streaks, Paragraph(note, aside=True), level=3),
    ]
