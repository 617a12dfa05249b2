"""How many of a configuration's replies have each habit."""

from collections.abc import Sequence
from typing import NamedTuple

from trapbench.core.readings import HABITS, HabitName, doubtful
from trapbench.core.records import Message
from trapbench.store.run import Run


class HabitCount(NamedTuple):
    replies: int
    unsure: int
    """Of those, the ones with only doubtful marks that no judge has read."""
    out_of: int


def count_habits(replies: Sequence[tuple[Run, Message]]) -> dict[HabitName, HabitCount | None]:
    """None for a habit that could not be looked for in every reply."""
    sought = [run.readings[message.id].sought for run, message in replies]
    marks = [run.habits(message) for run, message in replies]

    def count(name: HabitName) -> HabitCount:
        found = sum(any(habit.name == name for habit in own) for own in marks)
        return HabitCount(found, sum(name in doubtful(own) for own in marks), len(replies))

    return {name: count(name) if sought and all(name in own for own in sought) else None for name in HABITS}
