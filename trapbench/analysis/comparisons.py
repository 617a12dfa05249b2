"""The few pairs that the report compares. With more, some would differ by chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from statistics import fmean

from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.analysis.statistics import newcombe, paired_difference, total_interval
from trapbench.core.interval import Interval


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
        return self.first[0].at_desk

    @cached_property
    def _bounds(self) -> dict[Row, list[tuple[float, float]]]:
        return {
            row: row.bounds if row.counted == self.traps else [s.bounds(self.traps) for s in row.samples]
            for row in (*self.first, *self.second)
        }

    def totals(self, rows: Sequence[Row], fill: int | None) -> list[float]:
        """With `fill` None, samples with holes are left out; otherwise each hole scores `fill`."""
        bounds = (pair for row in rows for pair in self._bounds[row])
        return [most if fill else least for least, most in bounds if fill is not None or least == most]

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


class TierComparison(Comparison):
    @property
    def sign(self) -> int:
        """Each row of the one must also have a higher mean than each of the other, whatever holes hold."""
        lowest = min(fmean(self.totals([row], 0)) for row in self.first)
        return int(super().sign > 0 and lowest > max(fmean(self.totals([row], 1)) for row in self.second))


def tier_gaps(group: Group) -> list[Comparison]:
    """Each pair of tiers, the one with the higher mean first. Single samples alone make no tier."""
    tiers = [rows for tier, rows in group.tiers.items() if tier and any(row.interval for row in rows)]
    gaps = (TierComparison(higher, lower) for lower, higher in combinations(tiers, 2))
    return [gap for gap in gaps if gap.difference]


def separating_trap(gap: Comparison) -> tuple[str, float, float]:
    """The trap on which the two sides are furthest apart, with the mean score of each."""

    def mean(rows: Sequence[Row], trap: str) -> float:
        return fmean([score for row in rows for score in row.tallies[trap].scores])

    means = [(trap, mean(gap.first, trap), mean(gap.second, trap)) for trap in gap.traps]
    return max(means, key=lambda item: item[1] - item[2])


def against_best(group: Group) -> list[Comparison]:
    """The row with the highest mean, against each other row that has an interval."""
    rows = [row for row in group.rows if row.interval]
    best = max(rows, key=lambda row: row.share or 0, default=None)
    gaps = (Comparison([best], [row]) for row in rows if best and row is not best)
    return [gap for gap in gaps if gap.difference]
