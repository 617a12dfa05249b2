"""One sample's result on each trap."""

from dataclasses import dataclass, replace
from itertools import pairwise

from trapbench.core.key import Trap
from trapbench.core.records import Message, Verdict
from trapbench.core.setup import Configuration, Conversation, Slot
from trapbench.scoring.standing import Standing, standing
from trapbench.store.run import Run


@dataclass(frozen=True, slots=True)
class Cell:
    standing: Standing | None = None
    """On the reply that decides it, which may be on a watched turn. None until there is a reply."""
    follows: str | None = None
    """The earlier trap from whose failure this failure only follows."""
    context_lost: bool = False
    """The server had dropped earlier turns, so the reply says nothing about the model."""

    @property
    def verdict(self) -> Verdict | None:
        return self.standing.verdict if self.standing else None

    @property
    def score(self) -> float | None:
        return None if self.context_lost or not self.standing else self.standing.score

    @property
    def unsure(self) -> bool:
        return self.score is not None and bool(self.standing and self.standing.unsure)


@dataclass(frozen=True, eq=False)
class Sample:
    run: Run
    configuration: Configuration
    number: int
    cells: dict[str, Cell]
    """By trap; at a desk, by task."""
    context_lost: bool

    @property
    def conversations(self) -> list[Conversation]:
        width = len(self.configuration.threads)
        return list(self.configuration.conversations[(self.number - 1) * width : self.number * width])

    def bounds(self, traps: tuple[str, ...]) -> tuple[float, float]:
        """The least and the most that its total can be. They are equal when it has no hole."""
        scores = [self.cells[trap].score for trap in traps]
        known = sum(score for score in scores if score is not None)
        return known, known + scores.count(None)


def read_sample(run: Run, row: Configuration, number: int) -> Sample:
    if row.scene.desk:
        tasks = {task: _task_cell(run, row.slot(number, task)) for task in row.threads}
        return Sample(run, row, number, tasks, context_lost=False)
    lost = _turns_without_context(run, row, number)
    cells: dict[str, Cell] = {}
    for trap in sorted(row.key.traps, key=lambda trap: len(row.scene.paths[trap.turn])):
        cell = Cell(_deciding(run, row, number, trap))
        if cell.standing and cell.standing.message.turn in lost and not cell.standing.user:
            cell = replace(cell, context_lost=True)
        if cell.score == 0:
            cell = replace(cell, follows=next((t for t, c in cells.items() if _leads_to(row, c, trap)), None))
        cells[trap.id] = cell
    return Sample(run, row, number, {trap.id: cells[trap.id] for trap in row.key.traps}, bool(lost))


def _task_cell(run: Run, slot: Slot) -> Cell:
    last = run.last_message(slot)
    return Cell(standing(run, last, slot.turn) if last and run.is_played(slot) else None)


def _deciding(run: Run, row: Configuration, number: int, trap: Trap) -> Standing | None:
    """The trap's own turn decides, unless a watched turn fails it. A sure failure comes first."""
    own_reply = run.last_message(row.slot(number, trap.turn))
    own = standing(run, own_reply, trap.id) if own_reply else None
    replies = (run.reply(row.slot(number, turn)) for turn in (trap.watch.turns if trap.watch else ()))
    watched = [standing(run, reply, trap.id) for reply in replies if reply and trap.id in run.verdicts(reply)]
    failures = [item for item in (own, *watched) if item and item.score == 0]
    return min(failures, key=lambda item: item.unsure) if failures else own


def _leads_to(row: Configuration, earlier: Cell, trap: Trap) -> bool:
    """A refusal or word salad loses nothing in the story, so nothing follows from it."""
    item = earlier.standing
    if not item or not item.verdict or earlier.score != 0 or item.verdict.flag:
        return False
    if item.message.turn not in (turn.id for turn in row.scene.paths[trap.turn][:-1]):
        return False
    return trap.id in row.key.trap_by_id[item.trap].leads_to or bool(
        item.rule and trap.id in item.rule.leads_to
    )


def _turns_without_context(run: Run, row: Configuration, number: int) -> set[str]:
    """The turns from the first one whose prompt did not grow."""
    lost: set[str] = set()
    for ending in row.scene.endings:
        replies = [run.reply(row.slot(number, turn.id)) for turn in row.scene.paths[ending]]
        sizes = [(reply.turn, size) for reply in replies if reply and (size := _prompt_tokens(reply))]
        # A count that never changes is not a count, and says nothing either way.
        if len({size for _, size in sizes}) > 1:
            stalls = (place for place, ((_, a), (_, b)) in enumerate(pairwise(sizes), 1) if b <= a)
            lost |= {turn for turn, _ in sizes[next(stalls, len(sizes)) :]}
    return lost


def _prompt_tokens(reply: Message) -> int | None:
    return reply.making.usage.prompt_tokens if reply.making else None
