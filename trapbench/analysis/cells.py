"""A sample's result on one item, a sample's on all of them, and one item's over all samples."""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from statistics import fmean

from trapbench.analysis.statistics import pass_k, wilson
from trapbench.core.interval import Interval
from trapbench.core.layout import Item, Layout
from trapbench.core.records import Message, Verdict
from trapbench.core.setup import Configuration, Conversation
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
    others: tuple[Standing, ...] = ()
    """On the item's other turns."""

    @property
    def verdict(self) -> Verdict | None:
        return self.standing.verdict if self.standing else None

    @property
    def score(self) -> float | None:
        return None if self.context_lost or not self.standing else self.standing.score

    @property
    def standings(self) -> tuple[Standing, ...]:
        return (self.standing, *self.others) if self.standing else self.others

    @property
    def _deciding(self) -> tuple[Standing, ...]:
        """One failure is enough, but a pass needs every turn."""
        return self.standings[:1] if self.score == 0 else self.standings

    @property
    def final_score(self) -> float | None:
        """None also where a judge has yet to give a vote that could change it."""
        return None if any(given.pending for given in self._deciding) else self.score

    @property
    def unsure(self) -> bool:
        return self.score is not None and any(given.unsure or given.pending for given in self._deciding)

    @property
    def guessed(self) -> bool:
        return self.score is not None and bool(self.standing and self.standing.guessed)


@dataclass(frozen=True, eq=False)
class Sample:
    run: Run
    configuration: Configuration
    number: int
    cells: dict[str, Cell]
    """By item."""
    context_lost: bool
    _bounds: dict[tuple[tuple[str, ...], bool], tuple[float, float]] = field(default_factory=dict)

    @property
    def conversations(self) -> list[Conversation]:
        width = len(self.configuration.layout.threads)
        return list(self.configuration.conversations[(self.number - 1) * width : self.number * width])

    def bounds(self, items: tuple[str, ...], *, final: bool = False) -> tuple[float, float]:
        """The least and the most that its total can be. They are equal when it has no hole."""
        if (items, final) not in self._bounds:
            scores = [self.cells[item].final_score if final else self.cells[item].score for item in items]
            known = sum(score for score in scores if score is not None)
            self._bounds[items, final] = known, known + scores.count(None)
        return self._bounds[items, final]


def read_sample(run: Run, configuration: Configuration, number: int, unjudged: Container[str] = ()) -> Sample:
    """On the items in `unjudged`, no judge is heard."""
    layout, lost = configuration.layout, _turns_without_context(run, configuration, number)
    cells: dict[str, Cell] = {}
    for item in sorted(layout.items.values(), key=lambda item: len(layout.turns_before[item.turn])):
        cell = _read_cell(run, configuration, number, item, judged=item.id not in unjudged)
        if cell.standing and cell.standing.message.turn in lost and not cell.standing.user:
            cell = replace(cell, context_lost=True)
        if cell.score == 0 and layout.turns_before[item.turn]:
            causes = (name for name, earlier in cells.items() if _leads_to(layout, earlier, item))
            cell = replace(cell, follows=next(causes, None))
        cells[item.id] = cell
    return Sample(run, configuration, number, {item: cells[item] for item in layout.items}, bool(lost))


def _read_cell(run: Run, configuration: Configuration, number: int, item: Item, *, judged: bool) -> Cell:
    """The item's own turn decides, unless a watched turn scores less. A sure failure comes first."""
    outcome = run.outcome(configuration.slot(number, item.turn))
    own = standing(run, outcome, item.id, judged=judged) if outcome else None
    replies = (run.reply(configuration.slot(number, turn)) for turn in item.watched)
    watched = [standing(run, reply, item.id, judged=judged) for reply in replies if reply]
    every = [given for given in (own, *watched) if given]
    # While its own turn is unscored, only a whole failure settles the item.
    below = 1 if own and own.score is not None else 1e-9
    failures = [given for given in every if given.score is not None and given.score < below]
    deciding = min(failures, key=lambda given: (given.score, given.pending, given.unsure), default=own)
    return Cell(deciding, others=tuple(given for given in every if given is not deciding))


def _leads_to(layout: Layout, earlier: Cell, item: Item) -> bool:
    """A refusal or word salad loses nothing in the story, so nothing follows from it."""
    given = earlier.standing
    if not given or not given.verdict or earlier.score != 0 or given.verdict.flag:
        return False
    later = (*layout.items[given.trap].trap.leads_to, *(given.rule.leads_to if given.rule else ()))
    return given.message.turn in layout.turns_before[item.turn] and item.id in later


def _turns_without_context(run: Run, configuration: Configuration, number: int) -> set[str]:
    """The turns from the first one whose prompt did not grow."""
    lost: set[str] = set()
    for turns in configuration.layout.threads.values():
        replies = [run.reply(configuration.slot(number, turn)) for turn in turns]
        sizes = [(reply.turn, size) for reply in replies if reply and (size := _prompt_tokens(reply))]
        # A count that never changes is not a count, and says nothing either way.
        if len({size for _, size in sizes}) > 1:
            stalls = (place for place, ((_, a), (_, b)) in enumerate(pairwise(sizes), 1) if b <= a)
            lost |= {turn for turn, _ in sizes[next(stalls, len(sizes)) :]}
    return lost


def _prompt_tokens(reply: Message) -> int | None:
    return reply.making.usage.prompt_tokens if reply.making else None


@dataclass(frozen=True)
class Tally:
    """One item over a row's samples. A turn that the samples share counts once."""

    cells: list[Cell]

    @cached_property
    def scores(self) -> list[float]:
        return [cell.score for cell in self.cells if cell.score is not None]

    @property
    def mean(self) -> float | None:
        return fmean(self.scores) if self.scores else None

    @property
    def points(self) -> float:
        return sum(self.scores)

    @property
    def worst(self) -> Cell | None:
        scored = (cell for cell in self.cells if cell.score is not None)
        return min(scored, key=lambda cell: cell.score or 0, default=None)

    @property
    def is_mostly_guessed(self) -> bool:
        """That words which a reply must have are not there is no guess in this sense: none could be shown."""
        guesses = sum(cell.guessed and not (cell.verdict and cell.verdict.by_absence) for cell in self.cells)
        return 2 * guesses > len(self.scores)

    @property
    def passes(self) -> int:
        return self.scores.count(1)

    @property
    def interval(self) -> Interval | None:
        return wilson(self.passes / len(self.scores), len(self.scores)) if self.scores else None

    def pass_k(self, k: int) -> float | None:
        return pass_k(self.passes, len(self.scores), k) if len(self.scores) >= k else None
