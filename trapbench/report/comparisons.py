"""The few pairs that the report compares. With more, some would differ by chance."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import Literal

from trapbench.core.model_spec import LEVELS
from trapbench.report.results import Group, Results
from trapbench.report.rows import Row
from trapbench.report.statistics import (
    SIGNIFICANT,
    Interval,
    newcombe,
    paired_difference,
    permutation_p,
    total_interval,
)

Obstacle = Literal["same_request", "same_reasoning"]


@dataclass(frozen=True, eq=False)
class Comparison:
    """`first` minus `second`: two rows, or two tiers with their samples pooled."""

    first: Sequence[Row]
    second: Sequence[Row]

    @cached_property
    def traps(self) -> tuple[str, ...]:
        """Those that count on both sides."""
        return tuple(trap for trap in self.first[0].counted if trap in self.second[0].counted)

    @property
    def at_desk(self) -> bool:
        return self.first[0].configuration.scene.desk is not None

    def bounds(self, rows: Sequence[Row]) -> list[tuple[float, float]]:
        return [sample.bounds(self.traps) for row in rows for sample in row.samples]

    def totals(self, rows: Sequence[Row], fill: int | None) -> list[float]:
        """With `fill` None, samples with holes are left out; otherwise each hole scores `fill`."""
        return [pair[fill or 0] for pair in self.bounds(rows) if fill is not None or pair[0] == pair[1]]

    def _rates(self, rows: Sequence[Row], fill: int | None) -> dict[str, float]:
        rates = {}
        for task in self.traps:
            scores = (sample.cells[task].score for row in rows for sample in row.samples)
            filled = (fill if score is None else score for score in scores)
            if known := [score for score in filled if score is not None]:
                rates[task] = fmean(known)
        return rates

    def _difference(self, first_fill: int | None, second_fill: int | None) -> Interval | None:
        if self.at_desk:
            ours, theirs = self._rates(self.first, first_fill), self._rates(self.second, second_fill)
            tasks = [task for task in ours if task in theirs]
            pairs = [ours[task] for task in tasks], [theirs[task] for task in tasks]
            return paired_difference(*pairs).scaled(100) if len(tasks) > 1 else None
        one = total_interval(self.totals(self.first, first_fill), len(self.traps))
        other = total_interval(self.totals(self.second, second_fill), len(self.traps))
        return newcombe(one, other) if one and other else None

    @cached_property
    def difference(self) -> Interval | None:
        """In points of the total; at a desk, in points of pass^1 out of 100."""
        return self._difference(None, None)

    @cached_property
    def reach(self) -> Interval | None:
        """The difference, with an interval that also covers whatever the unscored traps hold."""
        seen, least, most = self.difference, self._difference(0, 1), self._difference(1, 0)
        if not (seen and least and most):
            return None
        return Interval(seen.value, min(seen.low, least.low), max(seen.high, most.high))

    @property
    def sign(self) -> int:
        """1 if `first` is clearly above, -1 if clearly below, 0 if they are not separated."""
        return (self.reach.low > 0) - (self.reach.high < 0) if self.reach else 0


def tier_gaps(group: Group) -> list[Comparison]:
    """Each pair of tiers that can be compared, the one with the higher mean first."""
    tiers = [rows for tier, rows in group.tiers.items() if tier is not None]
    gaps = (Comparison(higher, lower) for lower, higher in combinations(tiers, 2))
    return [gap for gap in gaps if gap.difference]


def is_tier_above(gap: Comparison) -> bool:
    """Each row of the one has a higher mean than each of the other, whatever their holes hold."""
    least = min(fmean(gap.totals([row], 0)) for row in gap.first)
    return gap.sign > 0 and least > max(fmean(gap.totals([row], 1)) for row in gap.second)


def separating_trap(gap: Comparison) -> tuple[str, float, float]:
    """The trap on which the two sides are furthest apart, with the mean score of each."""

    def mean(rows: Sequence[Row], trap: str) -> float:
        return fmean([score for row in rows for score in row.tallies[trap].scores])

    means = [(trap, mean(gap.first, trap), mean(gap.second, trap)) for trap in gap.traps]
    return max(means, key=lambda item: item[1] - item[2])


def against_best(group: Group) -> list[Comparison]:
    """The row with the highest mean, against each other row that has an interval."""
    rows = [row for row in group.rows if row.interval]
    best = max(rows, key=lambda row: (row.mean or 0) / row.out_of, default=None)
    gaps = (Comparison([best], [row]) for row in rows if best and row is not best)
    return [gap for gap in gaps if gap.difference]


def level_gaps(group: Group) -> list[Comparison]:
    """For each model, max against low; where it lacks one of them, its highest level against its lowest."""
    by_model: dict[str, dict[str, Row]] = {}
    for row in group.rows:
        if row.configuration.level and row.effort.calls:
            by_model.setdefault(row.name, {})[row.configuration.level] = row
    gaps = []
    for rows in by_model.values():
        levels = ["low", "max"] if {"low", "max"} <= rows.keys() else [lv for lv in LEVELS if lv in rows]
        if len(levels) > 1:
            gaps.append(Comparison([rows[levels[-1]]], [rows[levels[0]]]))
    return gaps


def obstacle(higher: Row, lower: Row) -> Obstacle | None:
    """Why two levels of one model say nothing about reasoning."""
    if set(higher.effort.levels_sent) == set(lower.effort.levels_sent):
        return "same_request"
    return None if higher.effort.reasons_more_than(lower.effort) else "same_reasoning"


@dataclass(frozen=True)
class Effect:
    mean: float
    p: float
    sign: int


def reasoning_effect(gaps: Sequence[Comparison]) -> Effect:
    """Over all the models, by permuting the two levels' samples within each."""

    def tested(first_fill: int | None, second_fill: int | None) -> tuple[float, float]:
        pairs = [(gap.totals(gap.first, first_fill), gap.totals(gap.second, second_fill)) for gap in gaps]
        return fmean(fmean(more) - fmean(less) for more, less in pairs), permutation_p(pairs)

    mean, p = tested(None, None)
    sign = ((mean > 0) - (mean < 0)) * (p < SIGNIFICANT)
    if sign and any(row.holes for gap in gaps for row in (*gap.first, *gap.second)):
        worst_mean, worst_p = tested(0, 1) if sign > 0 else tested(1, 0)
        sign *= worst_mean * sign > 0 and worst_p < SIGNIFICANT
    return Effect(mean, p, sign)


def _twins(results: Results, alike: Callable[[Group], Hashable]) -> Iterator[Comparison]:
    for earlier, later in combinations(results.groups, 2):
        if alike(earlier) == alike(later):
            for first in earlier.rows:
                for second in later.rows:
                    if first.label == second.label and (pair := Comparison([first], [second])).traps:
                        yield pair


def prompt_gaps(results: Results) -> list[Comparison]:
    """Each configuration under a later prompt against an earlier one: obedience against nature."""
    pairs = _twins(results, lambda group: (group.stage.scene.id, group.lang))
    return [Comparison(pair.second, pair.first) for pair in pairs]


def language_gaps(results: Results) -> list[Comparison]:
    """Each configuration in one language against another, with English, the yardstick, second."""
    pairs = _twins(results, lambda group: (group.stage.scene.twin_of or group.stage.scene.id, group.prompt))
    return [
        Comparison(pair.second, pair.first) if pair.first[0].configuration.lang == "en" else pair
        for pair in pairs
        if pair.first[0].configuration.lang != pair.second[0].configuration.lang
    ]
