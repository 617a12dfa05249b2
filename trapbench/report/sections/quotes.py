"""An article's quotes: for each chosen trap a reply that held and one that failed, starred ones first."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from trapbench.analysis.cells import Cell
from trapbench.analysis.gradient import pooled
from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.core.layout import Item
from trapbench.core.records import Message
from trapbench.core.stored import Span
from trapbench.core.wording import Words
from trapbench.report.document import Block, Heading, Paragraph, Quote, section
from trapbench.report.names import trap_name, way_name
from trapbench.store.run import Run

USUAL_TRAPS = 2
LONGEST_QUOTE, LONGEST_STARRED = 450, 2000
_SENTENCE_END = re.compile(r"[.!?…][\"“”»«*]*\s+")


class _Candidate(NamedTuple):
    row: Row
    run: Run
    cell: Cell
    reply: Message

    @property
    def is_starred(self) -> bool:
        return self.reply.id in self.run.stars

    @property
    def evidence(self) -> tuple[Span, ...]:
        verdict = self.cell.verdict
        return verdict.evidence if verdict and verdict.message == self.reply.id else ()

    @property
    def rank(self) -> tuple[object, ...]:
        """A reader should see the trap decide, and not a flag, an earlier failure or broken language."""
        cell, reading = self.cell, self.run.readings.get(self.reply.id)
        is_flagged = bool(reading and (reading.flags or not reading.language.ok))
        too_long = max(0, len(self.reply.text) - LONGEST_QUOTE)
        return cell.score == 0.5, cell.unsure, is_flagged, bool(cell.follows), not self.evidence, too_long


def _candidates(group: Group, item: Item) -> Iterator[_Candidate]:
    for row in group.rows:
        for sample in row.samples:
            cell = sample.cells[item.id]
            if cell.standing and cell.score is not None:
                yield _Candidate(row, sample.run, cell, cell.standing.message)


def default_traps(group: Group) -> list[str]:
    """Those with a starred reply, or else the ones that divide the samples most evenly."""
    items = [item for item in group.items if item.scope == "reply" and pooled(group.rows, item.id).scores]
    if starred := [item.id for item in items if any(each.is_starred for each in _candidates(group, item))]:
        return starred

    def dullness(item: Item) -> tuple[bool, float]:
        tally = pooled(group.rows, item.id)
        return tally.is_mostly_guessed, abs(tally.passes / len(tally.scores) - 0.5)

    return [item.id for item in sorted(items, key=dullness)[:USUAL_TRAPS]]


def excerpt(text: str, evidence: tuple[Span, ...], longest: int) -> str:
    """Whole words around the evidence. With none, the verdict rests on all of the reply, so more is kept."""
    longest = longest if evidence else LONGEST_STARRED
    if len(text) <= longest:
        return text
    first, last = (evidence[0].start, evidence[0].end) if evidence else (0, 0)
    start = max(0, min((first + last - longest) // 2, first, len(text) - longest))
    end = max(start + longest, min(last, start + LONGEST_STARRED))
    # From a sentence's start to a sentence's end, where there are such within reach.
    breaks = [found.end() for found in _SENTENCE_END.finditer(text)]
    start = start and next(
        (at for at in breaks if start <= at <= first), text.find(" ", start, first) + 1 or start
    )
    if end < len(text):
        end = next((at for at in reversed(breaks) if max(last, start + 1) <= at <= end), None) or max(
            text.rfind(" ", 0, end), last, start + 1
        )
    return f"{'… ' if start else ''}{text[start:end].strip()}{' …' if end < len(text) else ''}"


def _quoted(each: _Candidate, item: Item, say: Words) -> Iterator[Block]:
    cell, row = each.cell, each.row.label
    if cell.score == 1:
        caption = say("Held: {row}", row=row)
    else:
        caption = say("Failed: {row}", row=row) if cell.score == 0 else say("Held in part: {row}", row=row)
    way = (cell.verdict and cell.verdict.flag) or (cell.way if cell.way in item.trap.ways else None)
    notes = [way_name(way, say)] if way else []
    notes += [say("unsure")] if cell.unsure else []
    notes += [say("on another turn, {turn}", turn=each.reply.turn)] if each.reply.turn != item.turn else []
    yield Paragraph(f"{caption} ({', '.join(notes)})" if notes else caption)
    yield Quote(
        excerpt(each.reply.text, each.evidence, LONGEST_STARRED if each.is_starred else LONGEST_QUOTE)
    )


def quote_blocks(group: Group, traps: Collection[str], say: Words, level: int) -> list[Block]:
    blocks, quoted = list[Block](), set[str]()
    for item in (item for item in group.items if item.id in traps and item.scope == "reply"):
        held, failed = (
            [e for e in _candidates(group, item) if (e.cell.score == 1) == side] for side in (True, False)
        )
        blocks += [
            Heading(trap_name(item, say), level + 1),
            Paragraph(say("To pass: {rubric}", rubric=say.text(item.trap.rubric[1]))),
            Paragraph(say("The player writes:")),
            Quote(group.keyed.scene.turn_by_id[item.turn].text),
        ]
        for side, none in ((held, say("No reply held here.")), (failed, say("No reply failed here."))):
            chosen = [each for each in side if each.is_starred] or sorted(side, key=lambda each: each.rank)[
                :1
            ]
            for each in {each.reply.id: each for each in chosen}.values():
                blocks += _quoted(each, item, say)
                quoted.add(each.reply.id)
            blocks += [] if chosen else [Paragraph(none if held or failed else say("unscored"), aside=True)]
    further: list[Block] = []
    for row in group.rows:
        for run, reply, _ in row.messages:
            if reply.id in run.stars and reply.id not in quoted:
                further += [
                    Paragraph(f"{row.label}, {reply.turn}"),
                    Quote(excerpt(reply.text, (), LONGEST_STARRED)),
                ]
    blocks += section(say("Further quotes"), *further, level=level + 1)
    return section(say("What the models wrote"), *blocks, level=level)
