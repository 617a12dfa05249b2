"""The few pairs that the report compares. With more, some would differ by chance."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import Literal

from trapbench.analysis.metrics import Metric, RunOff, Side
from trapbench.analysis.results import Group, Results, settings_of
from trapbench.analysis.rows import Row
from trapbench.analysis.statistics import SIGNIFICANT
from trapbench.core.interval import Interval
from trapbench.core.model_spec import LEVELS, Level


@dataclass(frozen=True, eq=False)
class Comparison:
    """`first` minus `second`: two rows, or two tiers with their samples pooled."""

    first: Sequence[Row]
    second: Sequence[Row]

    @property
    def metric(self) -> Metric:
        return self.first[0].metric

    @cached_property
    def items(self) -> tuple[str, ...]:
        """Those that count on both sides."""
        return tuple(item for item in self.first[0].counted if item in self.second[0].counted)

    def side(self, rows: Sequence[Row], fill: int | None = None) -> Side:
        return Side([sample for row in rows for sample in row.samples], self.items, fill)

    def sides(self, first_fill: int | None = None, second_fill: int | None = None) -> tuple[Side, Side]:
        return self.side(self.first, first_fill), self.side(self.second, second_fill)

    @cached_property
    def difference(self) -> Interval | None:
        return self.metric.difference(*self.sides())

    @cached_property
    def reach(self) -> Interval | None:
        """The difference, with an interval that also covers whatever the unscored items hold."""
        seen = self.difference
        least, most = self.metric.difference(*self.sides(0, 1)), self.metric.difference(*self.sides(1, 0))
        if not (seen and least and most):
            return None
        return Interval(seen.value, min(seen.low, least.low), max(seen.high, most.high))

    @property
    def sign(self) -> int:
        """1 if `first` is clearly above, -1 if clearly below, 0 if they are not separated."""
        return (self.reach.low > 0) - (self.reach.high < 0) if self.reach else 0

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
        """The item on which the two sides are furthest apart, with the mean score of each."""
        ours, theirs = (side.rates for side in self.sides())
        item = max(self.items, key=lambda item: ours[item] - theirs[item])
        return item, ours[item], theirs[item]


class TierComparison(Comparison):
    @property
    def sign(self) -> int:
        """Each row of the one must also have a higher mean than each of the other, whatever holes hold."""
        lowest = min(fmean(self.side([row], 0).totals) for row in self.first)
        highest = max(fmean(self.side([row], 1).totals) for row in self.second)
        return int(super().sign > 0 and lowest > highest)


def tier_gaps(group: Group) -> list[Comparison]:
    """Each pair of tiers, the one with the higher mean first. Single samples alone make no tier."""
    tiers = [
        rows for tier, rows in group.tiers.items() if tier and any(row.estimate.interval for row in rows)
    ]
    gaps = (TierComparison(higher, lower) for lower, higher in combinations(tiers, 2))
    return [gap for gap in gaps if gap.difference]


def against_best(group: Group) -> list[Comparison]:
    """The row with the highest mean, against each other row that has an interval."""
    rows = [row for row in group.rows if row.estimate.interval]
    best = max(rows, key=lambda row: row.estimate.share or 0, default=None)
    gaps = (Comparison([best], [row]) for row in rows if best and row is not best)
    return [gap for gap in gaps if gap.difference]


def levels_by_model(group: Group) -> list[dict[Level, Row]]:
    """Each model's rows, the lowest level first. A plan may give its levels in one entry, or in one each."""
    played = [(row.configuration.level, row) for row in group.rows if row.effort.calls]
    entries = Counter(row.name for row in group.rows)
    models: dict[Hashable, dict[Level, Row]] = {}
    for level, row in played:
        spec = row.configuration.spec
        model = row.name if entries[row.name] > 1 else (settings_of(spec), spec.base_url)
        if level:
            models.setdefault(model, {}).setdefault(level, row)
    return [{level: rows[level] for level in LEVELS if level in rows} for rows in models.values()]


def obstacle(higher: Row, lower: Row) -> Literal["same_request", "same_reasoning"] | None:
    """Why two levels of one model say nothing about reasoning."""
    if set(higher.effort.levels_sent) == set(lower.effort.levels_sent):
        return "same_request"
    return None if higher.effort.reasons_more_than(lower.effort) else "same_reasoning"


def level_gaps(group: Group) -> list[Comparison]:
    """For each model, max against low; where it lacks one of them, its highest level against its lowest."""
    gaps = []
    for rows in levels_by_model(group):
        chosen = [rows["low"], rows["max"]] if {"low", "max"} <= rows.keys() else list(rows.values())
        if len(chosen) > 1 and not obstacle(chosen[-1], chosen[0]):
            gaps.append(Comparison([chosen[-1]], [chosen[0]]))
    return [gap for gap in gaps if gap.difference]


@dataclass(frozen=True)
class Effect:
    mean: float
    p: float
    sign: int
    """0 also where the samples with no total could undo it."""


def reasoning_effect(gaps: Sequence[Comparison]) -> Effect | None:
    """Over all the models, by permuting the two levels' samples within each."""

    def tested(*fills: int) -> tuple[float, float] | None:
        return gaps[0].metric.common_difference([gap.sides(*fills) for gap in gaps])

    if len(gaps) < 2 or (seen := tested()) is None:
        return None
    mean, p = seen
    sign = (mean > 0) - (mean < 0) if p < SIGNIFICANT else 0
    if sign and any(side.holes for gap in gaps for side in gap.sides()):
        worst_mean, worst_p = (tested(0, 1) if sign > 0 else tested(1, 0)) or seen
        sign = sign if worst_mean * sign > 0 and worst_p < SIGNIFICANT else 0
    return Effect(mean, p, sign)


@dataclass(frozen=True, eq=False)
class Contrast:
    """The same configurations under two prompts or in two languages: `first` minus `second`, row by row."""

    kind: Literal["prompt", "language"]
    first: Group
    second: Group

    @cached_property
    def gaps(self) -> list[Comparison]:
        twins = {row.label: row for row in self.second.rows}
        pairs = (Comparison([row], [twins[row.label]]) for row in self.first.rows if row.label in twins)
        return [pair for pair in pairs if pair.items]

    @property
    def sides(self) -> dict[str, str]:
        if self.kind == "prompt":
            return {"first": self.first.prompt, "second": self.second.prompt}
        return {"first": self.first.lang, "second": self.second.lang}


def _contrast(one: Group, other: Group) -> Contrast | None:
    """The yardstick comes second: the scene's earlier prompt, or English."""
    scene = one.keyed.scene
    if (scene.id, one.lang) == (other.keyed.scene.id, other.lang):
        earlier, later = sorted((one, other), key=lambda group: list(scene.prompts).index(group.prompt))
        return Contrast("prompt", later, earlier)
    if (scene.family, one.prompt) == (other.keyed.scene.family, other.prompt) and one.lang != other.lang:
        return Contrast("language", other, one) if one.lang == "en" else Contrast("language", one, other)
    return None


def contrasts(results: Results) -> list[Contrast]:
    found = (_contrast(*pair) for pair in combinations(results.groups, 2))
    return sorted((each for each in found if each and each.gaps), key=lambda each: each.kind != "prompt")


def compared_pairs(results: Results) -> list[tuple[str, Comparison]]:
    """Every comparison that the report makes, with its kind."""
    kinds = {"tier": tier_gaps, "best": against_best, "reasoning": level_gaps}
    pairs = [(kind, gap) for group in results.groups for kind, gaps in kinds.items() for gap in gaps(group)]
    return pairs + [(each.kind, gap) for each in contrasts(results) for gap in each.gaps if gap.difference]
