"""One model at two reasoning levels."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from trapbench.analysis.comparisons import Comparison
from trapbench.analysis.results import Group, settings_of
from trapbench.analysis.rows import Row
from trapbench.analysis.statistics import SIGNIFICANT, permutation_p
from trapbench.core.model_spec import LEVELS, Level

Obstacle = Literal["same_request", "same_reasoning"]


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


def obstacle(higher: Row, lower: Row) -> Obstacle | None:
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
    if len(gaps) < 2 or gaps[0].at_desk:
        return None

    def tested(first_fill: int | None, second_fill: int | None) -> tuple[float, float]:
        pairs = [(gap.totals(gap.first, first_fill), gap.totals(gap.second, second_fill)) for gap in gaps]
        return fmean(fmean(more) - fmean(less) for more, less in pairs), permutation_p(pairs)

    mean, p = tested(None, None)
    sign = ((mean > 0) - (mean < 0)) * (p < SIGNIFICANT)
    if sign and any(row.holes for gap in gaps for row in (*gap.first, *gap.second)):
        worst_mean, worst_p = tested(0, 1) if sign > 0 else tested(1, 0)
        sign *= worst_mean * sign > 0 and worst_p < SIGNIFICANT
    return Effect(mean, p, sign)
