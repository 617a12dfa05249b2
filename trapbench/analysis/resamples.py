"""Turns that were played again on a frozen history."""

from collections.abc import Iterator
from dataclasses import dataclass

from trapbench.analysis.cells import Cell, Tally
from trapbench.analysis.results import Results
from trapbench.analysis.rows import Row
from trapbench.core.layout import Item
from trapbench.core.records import Message
from trapbench.scoring.standing import standing
from trapbench.store.run import Run


@dataclass(frozen=True)
class Resampled:
    row: Row
    question: Message
    item: Item | None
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
            configuration = run.configuration_of(question)
            original = run.reply(configuration.slot(question.sample, question.turn))
            replies = [message for message in run.resampled(question) if not message.is_empty]
            clean = [run.readings[reply.id].language.ok for reply in replies if reply.id in run.readings]
            items = configuration.layout.items_at[question.turn]
            if not items:
                yield Resampled(row, question, None, None, Tally([]), clean)
            for item in items:
                tally = Tally([Cell(standing(run, reply, item.id)) for reply in replies])
                score = standing(run, original, item.id).score if original else None
                yield Resampled(row, question, item, score, tally, clean)
