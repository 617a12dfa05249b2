"""At which turn a conversation's language first breaks, and at which it first fails a trap."""

from collections.abc import Iterable, Iterator, Mapping
from math import inf
from statistics import median_high
from typing import NamedTuple

from trapbench.analysis.cells import Sample


class Onset(NamedTuple):
    """Turns count from 1. None is never."""

    language: int | None
    trap: int | None

    @property
    def language_first(self) -> bool:
        return (self.language or inf) < (self.trap or inf)

    @property
    def trap_first(self) -> bool:
        return (self.trap or inf) < (self.language or inf)


def onsets(sample: Sample, places: Mapping[str, int]) -> Iterator[Onset]:
    """One for each conversation that has a reply. `places` gives each reply's turn."""
    run, layout = sample.run, sample.configuration.layout
    for conversation in sample.conversations:
        if not (replies := [said.id for said in run.transcript(conversation) if said.id in places]):
            continue
        broken = (said for said in replies if said in run.readings and not run.readings[said].language.ok)
        failed = (
            cell.standing.message.id
            for item, cell in sample.cells.items()
            if cell.standing and cell.score == 0 and cell.standing.message.id in replies
            if layout.items[item].scope == "reply" and layout.items[item].kind != "probe"
        )
        yield Onset(*(min(map(places.__getitem__, found), default=None) for found in (broken, failed)))


def typical(turns: Iterable[int | None]) -> int | None:
    """The turn by which it has happened in more than half of the conversations."""
    turn = median_high([turn or inf for turn in turns] or [inf])
    return None if turn == inf else int(turn)
