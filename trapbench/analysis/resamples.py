"""Turns that were played again on a frozen history."""

from collections.abc import Iterator
from dataclasses import dataclass

from trapbench.analysis.cells import Cell
from trapbench.analysis.results import Results
from trapbench.analysis.rows import Row, Tally
from trapbench.core.key import Trap
from trapbench.core.records import Message
from trapbench.scoring.standing import standing
from trapbench.store.run import Run


@dataclass(frozen=True)
class Resampled:
    row: Row
    question: Message
    trap: Trap | None
    """None on a turn that has no trap."""
    original: float | None
    tally: Tally
    clean: list[bool]
    """For each new reply whose language was read."""


def asked_again(row: Row) -> Iterator[tuple[Run, Message]]:
    """The player's messages to which the row gave further answers."""
    for run in row.runs:
        own = {sample.configuration.id for sample in row.samples if sample.run is run}
        questions = (run.messages[asked] for asked in run.resamples if asked in run.messages)
        yield from ((run, question) for question in questions if question.configuration in own)


def resampled(results: Results) -> Iterator[Resampled]:
    for row in results.rows:
        for run, question in asked_again(row):
            configuration = run.configurations[question.configuration]
            original = run.reply(configuration.slot(question.sample, question.turn))
            replies = [message for message in run.resampled(question) if not message.is_empty]
            clean = [run.readings[reply.id].language.ok for reply in replies if reply.id in run.readings]
            traps = [trap for trap in configuration.key.traps if trap.turn == question.turn]
            if not traps:
                yield Resampled(row, question, None, None, Tally([]), clean)
            for trap in traps:
                tally = Tally([Cell(standing(run, reply, trap.id)) for reply in replies])
                score = standing(run, original, trap.id).score if original else None
                yield Resampled(row, question, trap, score, tally, clean)
