"""How scores add up to a row's figure, and how two figures differ."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple, Protocol

from trapbench.analysis.cells import Sample, Tally
from trapbench.analysis.statistics import (
    Strata,
    newcombe,
    paired_difference,
    run_off_samples,
    total_interval,
    wilson,
)
from trapbench.core.interval import Interval
from trapbench.core.layout import Layout, TaskLayout, TurnLayout

MOST_K = 8


class Side(NamedTuple):
    """Samples, as far as some items go."""

    samples: Sequence[Sample]
    items: tuple[str, ...]
    fill: int | None = None
    """What each hole scores. With None, whatever has a hole is left out."""
    without: frozenset[str] = frozenset()
    """Judges whose votes are set aside."""

    @property
    def bounds(self) -> list[tuple[float, float]]:
        return [sample.bounds(self.items, self.without) for sample in self.samples] if self.items else []

    @property
    def totals(self) -> list[float]:
        kept = (pair for pair in self.bounds if self.fill is not None or pair[0] == pair[1])
        return [most if self.fill else least for least, most in kept]

    @property
    def holes(self) -> list[tuple[float, float]]:
        """The possible range of each sample that has no total."""
        return [(least, most) for least, most in self.bounds if least != most]

    @property
    def rates(self) -> dict[str, float]:
        """The mean score of each item that has one."""
        rates = {}
        for item in self.items:
            scores = (sample.cells[item].final_score_without(self.without) for sample in self.samples)
            filled = (self.fill if score is None else score for score in scores)
            if known := [score for score in filled if score is not None]:
                rates[item] = fmean(known)
        return rates

    @property
    def guessed(self) -> list[str]:
        """The items that were decided mostly by guesses."""
        tallies = {item: Tally([sample.cells[item] for sample in self.samples]) for item in self.items}
        return [item for item, tally in tallies.items() if tally.is_mostly_guessed]


@dataclass(frozen=True)
class Estimate:
    mean: float | None
    interval: Interval | None
    out_of: int
    left_out: int
    """How many samples, or conversations, are not in it for lack of a score."""
    pass_k: dict[int, Interval | None] = field(default_factory=dict)

    @property
    def share(self) -> float | None:
        """The mean as a share of the best score."""
        return None if self.mean is None else self.mean / self.out_of


class RunOff(NamedTuple):
    samples: int
    gap: float


class Metric(Protocol):
    def estimate(self, side: Side) -> Estimate: ...

    def difference(self, first: Side, second: Side) -> Interval | None:
        """It only describes. None where there is too little to compare."""

    def run_off(self, better: Side, worse: Side) -> RunOff | None:
        """The fresh samples that would part the two, and the gap that they would show."""

    def strata(self, rows: Sequence[Side]) -> Strata:
        """What a test permutes, in the unit of a difference."""


class TotalOverSamples:
    """A sample's scores add up to its total, in points, and the sample is the unit."""

    def estimate(self, side: Side) -> Estimate:
        totals, out_of = side.totals, len(side.items)
        return Estimate(
            fmean(totals) if totals else None, total_interval(totals, out_of), out_of, len(side.holes)
        )

    def difference(self, first: Side, second: Side) -> Interval | None:
        one, other = (total_interval(side.totals, len(side.items)) for side in (first, second))
        return newcombe(one, other) if one and other else None

    def run_off(self, better: Side, worse: Side) -> RunOff | None:
        # A smaller gap than one trap would take hundreds of samples, and matter to nobody.
        gap = max(1.0, fmean(better.totals) - fmean(worse.totals))
        samples = run_off_samples(better.totals, worse.totals, gap, len(better.items))
        return RunOff(samples, gap) if samples else None

    def strata(self, rows: Sequence[Side]) -> Strata:
        return (tuple(tuple(sorted(row.totals)) for row in rows),)


class PassRateOverTasks:
    """The task is the unit. Differences are in points of pass^1 out of 100."""

    def estimate(self, side: Side) -> Estimate:
        tallies = [Tally([sample.cells[task] for sample in side.samples]) for task in side.items]
        rates: dict[int, Interval | None] = {}
        for k in range(1, min(MOST_K, len(side.samples)) + 1):
            # A task with fewer than k scored samples is left out.
            known = [rate for tally in tallies if (rate := tally.pass_k(k)) is not None]
            rates[k] = wilson(fmean(known), len(known)) if known else None
        out_of = sum(bool(tally.scores) for tally in tallies)
        interval = rates[1] and rates[1].scaled(out_of)
        unscored = sum(len(tally.cells) - len(tally.scores) for tally in tallies)
        return Estimate(interval.value if interval else None, interval, out_of, unscored, rates)

    def difference(self, first: Side, second: Side) -> Interval | None:
        ours, theirs = first.rates, second.rates
        tasks = [task for task in ours if task in theirs]
        pairs = [ours[task] for task in tasks], [theirs[task] for task in tasks]
        return paired_difference(*pairs).scaled(100) if len(tasks) > 1 else None

    def run_off(self, better: Side, worse: Side) -> RunOff | None:
        """None, since it would take more tasks, and not more samples."""

    def strata(self, rows: Sequence[Side]) -> Strata:
        rates = [row.rates for row in rows]
        tasks = (task for task in rates[0] if all(task in own for own in rates))
        return tuple(tuple((100 * own[task],) for own in rates) for task in tasks)


TOTALS: Metric = TotalOverSamples()
PASS_RATES: Metric = PassRateOverTasks()
_BY_LAYOUT: dict[type[Layout], Metric] = {TurnLayout: TOTALS, TaskLayout: PASS_RATES}


def metric_of(layout: Layout) -> Metric:
    return _BY_LAYOUT[type(layout)]
