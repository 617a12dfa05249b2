"""Answers to follow-up questions that have no right answer, with what is needed to compare them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from trapbench.report.rows import Row
from trapbench.scoring.standing import standing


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
    """Whether a changed result passes that check."""


def answers(row: Row) -> Iterator[Answer]:
    configuration = row.configuration
    for trap in (trap for trap in configuration.key.traps if trap.kind == "probe"):
        path = configuration.scene.paths[trap.turn]
        for sample in row.samples:
            cell = sample.cells[trap.id]
            if cell.standing is None or cell.score is None:
                continue
            item, check = cell.standing, trap.recheck.trap if trap.recheck else None
            fields = item.judge.fields if item.judge else {}
            changed = trap.recheck and fields.get(trap.recheck.when) is True
            yield Answer(
                source=sample.run.history(item.message)[1].id,
                task=path[0].label or path[0].id,
                question=path[-1].label or path[-1].id,
                score=cell.score,
                fields=fields,
                was_right=_passed(sample.cells[check].score) if check else None,
                now_right=_passed(standing(sample.run, item.message, check).score)
                if check and changed
                else None,
            )


def _passed(score: float | None) -> bool | None:
    return None if score is None else score == 1


def stability(given: Sequence[Answer]) -> tuple[list[bool], list[bool]]:
    """For each pair of answers about one result, whether their verdicts agree: within a question, and between."""
    by_source: dict[str, list[Answer]] = {}
    for answer in given:
        by_source.setdefault(answer.source, []).append(answer)
    within: list[bool] = []
    between: list[bool] = []
    for about_one in by_source.values():
        for one, other in combinations(about_one, 2):
            (within if one.question == other.question else between).append(one.score == other.score)
    return within, between
