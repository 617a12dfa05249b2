"""A sample's result on one item, a sample's on all of them, and one item's over all samples."""

from collections import Counter
from collections.abc import Collection, Container
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import fmean, median

from trapbench.analysis.context import turns_without_context
from trapbench.analysis.statistics import pass_k, wilson
from trapbench.core.interval import Interval
from trapbench.core.key import WAY
from trapbench.core.layout import Item, Layout
from trapbench.core.records import Verdict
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
    def void(self) -> bool:
        return bool(self.standing and self.standing.void)

    @property
    def way(self) -> str | None:
        """Of the key's ways of failing, the one named by whoever gave this score. None is not known."""
        if not self.standing or self.score in (None, 1):
            return None
        given = (*self.standing.votes, self.standing.rule)
        ways = Counter(each.fields.get(WAY) for each in given if each and each.score == self.score)
        return next((way for way, _ in ways.most_common() if isinstance(way, str)), None)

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

    def final_score_without(self, judges: Collection[str]) -> float | None:
        """As if these had no vote, wherever that leaves one."""
        if not judges or self.final_score is None:
            return self.final_score
        scores = []
        for given in self.standings:
            votes = [vote.score for vote in given.votes if vote.who not in judges and vote.score is not None]
            scores.append(median(votes) if votes and given.overrules and not given.user else given.score)
        return min(score for score in scores if score is not None)

    @property
    def unsure(self) -> bool:
        return self.score is not None and any(given.unsure or given.pending for given in self._deciding)

    @property
    def by_absence(self) -> bool:
        return self.guessed and bool(self.verdict and self.verdict.by_absence)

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
    _bounds: dict[tuple[tuple[str, ...], frozenset[str]], tuple[float, float]] = field(default_factory=dict)

    @property
    def conversations(self) -> list[Conversation]:
        width = len(self.configuration.layout.threads)
        return list(self.configuration.conversations[(self.number - 1) * width : self.number * width])

    def bounds(self, items: tuple[str, ...], without: frozenset[str] = frozenset()) -> tuple[float, float]:
        """The least and the most that its total can be. They are equal when it has no hole."""
        if (items, without) not in self._bounds:
            scores = [self.cells[item].final_score_without(without) for item in items]
            known = sum(score for score in scores if score is not None)
            self._bounds[items, without] = known, known + scores.count(None)
        return self._bounds[items, without]


def read_sample(run: Run, configuration: Configuration, number: int, unjudged: Container[str] = ()) -> Sample:
    """On the items in `unjudged`, no judge is heard."""
    layout, lost = configuration.layout, turns_without_context(run, configuration, number)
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
        return 2 * sum(cell.guessed and not cell.by_absence for cell in self.cells) > len(self.scores)

    @property
    def ways(self) -> Counter[str | None]:
        """How the points were lost: by a flag, in one of the key's ways, or None where that is not known."""
        lost = (cell for cell in self.cells if cell.verdict and cell.score not in (None, 1))
        return Counter((cell.verdict and cell.verdict.flag) or cell.way for cell in lost)

    @property
    def passes(self) -> int:
        return self.scores.count(1)

    @property
    def interval(self) -> Interval | None:
        return wilson(self.passes / len(self.scores), len(self.scores)) if self.scores else None

    def pass_k(self, k: int) -> float | None:
        return pass_k(self.passes, len(self.scores), k) if len(self.scores) >= k else None
