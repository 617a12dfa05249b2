"""Two rows or two tiers, and whether the samples show that they differ."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING, Literal

from trapbench.analysis.judges import recused_judges
from trapbench.analysis.metrics import Metric, RunOff, Side
from trapbench.analysis.rows import Row
from trapbench.analysis.statistics import SIGNIFICANT, Strata
from trapbench.core.interval import Interval

if TYPE_CHECKING:
    from trapbench.analysis.permutation import Tested

Doubt = Literal["unscored", "guesses", "judges"]


@dataclass(frozen=True)
class Evidence:
    """A test of what was seen, and the same test under each doubt about the scores."""

    seen: "Tested"
    doubted: list[tuple[Doubt, "Tested | None"]]

    def _p(self, tested: "Tested | None") -> float:
        return tested.p if tested and tested.gap * self.seen.gap > 0 else 1

    @property
    def p(self) -> float:
        """The least favourable."""
        return max(map(self._p, [self.seen, *(tested for _, tested in self.doubted)]))

    def sign(self, level: float) -> int:
        return (self.seen.gap > 0) - (self.seen.gap < 0) if self.p <= level else 0

    def withheld(self, level: float) -> Doubt | Literal["many"] | None:
        """Why a gap that passes the test by itself is not claimed."""
        if self.seen.p > SIGNIFICANT or self.sign(level):
            return None
        return next((doubt for doubt, tested in self.doubted if self._p(tested) > SIGNIFICANT), "many")


def weigh(gaps: Sequence["Comparison"]) -> Evidence | None:
    """For one comparison, or for the mean of several that each set one row against another."""
    from trapbench.analysis.permutation import permutation_test  # numpy is slow to load, and large

    def test(fills: tuple[int | None, int | None], doubt: Doubt | None = None) -> "Tested | None":
        # Sorted, so that the order of the rows changes no draw.
        strata = tuple(sorted(stratum for gap in gaps for stratum in gap.strata(*fills, doubt)))
        if not strata or not all(row for stratum in strata for row in stratum):
            return None
        return permutation_test(strata, len(_scored(gaps[0].first, fills[0])), picked=bool(gaps[0].between))

    if (seen := test((None, None))) is None:
        return None
    worst = (0, 1) if seen.gap > 0 else (1, 0)
    doubts: dict[Doubt, bool] = {
        "guesses": any(gap.guessed for gap in gaps),
        "judges": any(gap.recused for gap in gaps),
    }
    doubted: list[tuple[Doubt, Tested | None]] = [("unscored", test(worst))]
    doubted += [
        (doubt, test(fills, doubt)) for doubt in doubts if doubts[doubt] for fills in ((None, None), worst)
    ]
    return Evidence(seen, doubted)


def _scored(rows: Sequence[Row], fill: int | None = None) -> list[Row]:
    """A row with no whole sample counts only once its holes are filled."""
    return [row for row in rows if fill is not None or row.estimate.mean is not None]


@dataclass(eq=False)
class Comparison:
    """`first` minus `second`."""

    first: Sequence[Row]
    second: Sequence[Row]
    between: Sequence[Row] = ()
    """Where the two were picked as the highest and the lowest of some rows: the others."""
    level: float = 0
    """The p up to which it is claimed. That depends on what else the report compares."""
    only: Container[str] | None = None
    """The items to compare, where not all bear on the question."""

    @property
    def metric(self) -> Metric:
        return self.first[0].metric

    @cached_property
    def items(self) -> tuple[str, ...]:
        """Those that count on both sides, under the same judges."""
        one, other = self.first[0], self.second[0]
        common = (
            item for item in one.counted if item in other.counted and (self.only is None or item in self.only)
        )
        return tuple(item for item in common if one.basis.juries[item] == other.basis.juries[item])

    @cached_property
    def guessed(self) -> set[str]:
        return {item for side in self.sides() for item in side.guessed}

    def sides(self, first_fill: int | None = None, second_fill: int | None = None) -> tuple[Side, Side]:
        def pooled(rows: Sequence[Row], fill: int | None) -> Side:
            return Side([sample for row in rows for sample in row.samples], self.items, fill)

        return pooled(self.first, first_fill), pooled(self.second, second_fill)

    @cached_property
    def recused(self) -> frozenset[str]:
        """The judges who vote on some of its rows, and not on others."""
        every = [recused_judges(row) for row in (*self.first, *self.second)]
        return frozenset.union(*every) - frozenset.intersection(*every)

    def strata(self, first_fill: int | None, second_fill: int | None, doubt: Doubt | None) -> Strata:
        """Without what is in doubt."""
        items = tuple(item for item in self.items if doubt != "guesses" or item not in self.guessed)
        without = self.recused if doubt == "judges" else frozenset()
        parts = ((self.first, first_fill), (self.between, None), (self.second, second_fill))
        return self.metric.strata(
            [Side(row.samples, items, fill, without) for rows, fill in parts for row in _scored(rows, fill)]
        )

    @cached_property
    def evidence(self) -> Evidence | None:
        """None where there is too little to compare."""
        return weigh([self]) if self.metric.difference(*self.sides()) else None

    @property
    def sign(self) -> int:
        """1 if `first` is clearly above, -1 if clearly below, 0 if they are not separated."""
        return self.evidence.sign(self.level) if self.evidence else 0

    @property
    def reach(self) -> Interval | None:
        """The difference, with a range that covers whatever the holes hold, and agrees with the test."""
        ranges = [self.metric.difference(*self.sides(*fills)) for fills in ((), (0, 1), (1, 0))]
        if self.evidence is None:
            return None
        gap, margin = self.evidence.seen.gap, self.evidence.seen.margin
        low = min(gap, *(each.low for each in ranges if each))
        high = max(gap, *(each.high for each in ranges if each))
        if self.sign > 0:
            return Interval(gap, max(low, gap - margin), high)
        if self.sign < 0:
            return Interval(gap, low, min(high, gap + margin))
        return Interval(gap, min(low, 0), max(high, 0))

    @property
    def run_off(self) -> RunOff | None:
        return self.metric.run_off(*self.sides())

    def parts(self, ks: range) -> list[float | None]:
        """Of two rows, in percentage points: the difference in each pass^k, or with no k, in each item."""
        sides = (
            [rate.value if (rate := row.estimate.pass_k[k]) else None for k in ks]
            or [row.tallies[item].mean for item in self.items]
            for row in (self.first[0], self.second[0])
        )
        return [None if a is None or b is None else 100 * (a - b) for a, b in zip(*sides, strict=True)]

    @property
    def widest(self) -> tuple[str, float, float]:
        """The item on which the two sides are furthest apart, guesses aside, with the mean score of each."""
        ours, theirs = (side.rates for side in self.sides())
        item = max(self.items, key=lambda item: (item not in self.guessed, ours[item] - theirs[item]))
        return item, ours[item], theirs[item]

    @property
    def strays(self) -> list[Row]:
        """Of two tiers: the fewest rows without which each of the one is above each of the other."""
        ours, theirs = (
            {row: row.estimate.share or 0 for row in _scored(rows)} for rows in (self.first, self.second)
        )
        middle = (fmean(ours.values()) + fmean(theirs.values())) / 2

        def astray(line: float) -> list[Row]:
            return [row for row in ours if ours[row] < line] + [row for row in theirs if theirs[row] >= line]

        return min(
            map(astray, [middle, *ours.values(), *(share + 1e-9 for share in theirs.values())]), key=len
        )
