"""The habits that role-players complain about. They are in no total."""

from collections.abc import Iterator
from functools import partial

from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.core.readings import HABITS, HabitName
from trapbench.core.text import one_line
from trapbench.core.wording import NOTHING, Words
from trapbench.report.document import (
    Block,
    Bullets,
    Cell,
    Column,
    Field,
    Lead,
    Paragraph,
    Replies,
    section,
    tabulate,
)
from trapbench.report.verdicts import habit_mark

NOTEWORTHY_SHARE = 0.2
LONGEST_EXAMPLE = 80


def _replies(row: Row, name: HabitName, say: Words) -> Replies:
    leads = [
        Lead(message.id, say.quoted(message.text[habit.start : habit.end]), habit_mark(habit, say))
        for run, message, _ in row.messages
        for habit in run.habits(message)
        if habit.name == name
    ]
    return Replies(f"{row.label}: {say.term(name)}", leads)


def habit_fields(group: Group, say: Words) -> list[Field[Row]]:
    """A column for each habit that was looked for."""

    def cell(name: HabitName, row: Row) -> Cell:
        if (count := row.habits[name]) is None:
            return Cell(NOTHING)
        text = f"{count.replies}/{count.out_of}" + (f" ({count.unsure}?)" if count.unsure else "")
        return Cell(text, count.replies / count.out_of, replies=partial(_replies, row, name, say))

    sought = (name for name in HABITS if any(row.habits[name] for row in group.rows))
    return [(Column(say.term(name), name), partial(cell, name)) for name in sought]


def habits_note(say: Words) -> Paragraph:
    text = say(
        "Habits: the replies that have each, of all. They are in no total. A number with a question mark "
        "says how many of those are doubtful, and no judge has read them."
    )
    return Paragraph(text, aside=True)


def habit_blocks(group: Group, say: Words) -> list[Block]:
    fields = habit_fields(group, say)
    table = tabulate(group.rows if fields else (), [(say("Configuration"), lambda row: row.label), *fields])
    return section(say("Habits"), table, habits_note(say), level=3)


def row_habit_blocks(row: Row, say: Words) -> list[Block]:
    """Each that it has, with the first words that show it."""
    lines = [
        f"{say.term(name)} {count.replies}/{count.out_of}: "
        f"{one_line(_replies(row, name, say).leads[0].summary, LONGEST_EXAMPLE)}"
        for name, count in row.habits.items()
        if count and count.replies
    ]
    return section(say("Habits"), Bullets(lines), level=3)


def habit_findings(group: Group, say: Words) -> Iterator[str]:
    """Of each row, the habits that it surely has in a fifth of its replies."""
    for row in group.rows:
        sure = (
            (name, count.replies - count.unsure, count.out_of) for name, count in row.habits.items() if count
        )
        often = [
            f"{say.term(name)} {found}/{out_of}"
            for name, found, out_of in sure
            if found > 1 and found >= NOTEWORTHY_SHARE * out_of
        ]
        if often:
            yield say(
                "{row} has habits that are in no total: {habits}.", row=row.label, habits=", ".join(often)
            )
