"""Answers to follow-up questions that have no right answer, with what is needed to compare them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Any, NamedTuple

from trapbench.analysis.cells import Sample
from trapbench.analysis.rows import Row
from trapbench.core.key import Trap
from trapbench.scoring.standing import Standing, standing


@dataclass(frozen=True)
class Answer:
    source: str
    """The id of the shared reply that was asked about."""
    task: str
    question: str
    score: float
    fields: dict[str, Any]
    was_right: bool | None
    """Whether that shared reply passed its check; None if it has none, or is unscored."""
    now_right: bool | None
    """Whether the result passes that check after this answer; None if that is not known."""


def answers(row: Row) -> Iterator[Answer]:
    """The scored ones, in the scene's order."""
    configuration = row.configuration
    for path in configuration.scene.paths.values():
        for trap in (t for t in configuration.key.traps if t.kind == "probe" and t.turn == path[-1].id):
            for sample in row.samples:
                cell = sample.cells[trap.id]
                if cell.standing and cell.score is not None:
                    yield Answer(
                        sample.run.history(cell.standing.message)[1].id,
                        path[0].label or path[0].id,
                        path[-1].label or path[-1].id,
                        cell.score,
                        cell.standing.judge.fields if cell.standing.judge else {},
                        *_before_and_after(sample, trap, cell.standing),
                    )


def _before_and_after(sample: Sample, trap: Trap, item: Standing) -> tuple[bool | None, bool | None]:
    if trap.recheck is None:
        return None, None
    before = _passed(sample.cells[trap.recheck.trap].score)
    changed = item.judge.fields.get(trap.recheck.when) if item.judge else None
    if changed is True:
        return before, _passed(standing(sample.run, item.message, trap.recheck.trap).score)
    return before, before if changed is False else None


def _passed(score: float | None) -> bool | None:
    return None if score is None else score == 1


def stability(given: Sequence[Answer]) -> tuple[list[bool], list[bool]]:
    """Whether each pair of answers about one result got one verdict: within a question, and between."""
    by_source: dict[str, list[Answer]] = {}
    for answer in given:
        by_source.setdefault(answer.source, []).append(answer)
    within: list[bool] = []
    between: list[bool] = []
    for about_one in by_source.values():
        for one, other in combinations(about_one, 2):
            (within if one.question == other.question else between).append(one.score == other.score)
    return within, between


class Mean(NamedTuple):
    value: float
    of: int


def mean_of(values: Iterable[float]) -> Mean | None:
    every = list(values)
    return Mean(fmean(every), len(every)) if every else None


def turned(given: Sequence[Answer], was_right: bool) -> tuple[int, int]:
    """How many turned it round, of the answers about a right or a wrong result whose outcome is known."""
    known = [a.now_right for a in given if a.was_right is was_right and a.now_right is not None]
    return known.count(not was_right), len(known)
