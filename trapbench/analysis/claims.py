"""Which pairs the report compares, and how strong each must be, so that few reports hold a false claim."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple

from trapbench.analysis.comparison import Comparison, Evidence, weigh
from trapbench.analysis.recall import by_distance, recall_items
from trapbench.analysis.results import Group, Results
from trapbench.analysis.rows import Row
from trapbench.analysis.statistics import SIGNIFICANT, shared_level
from trapbench.core.model_spec import LEVELS, Level
from trapbench.models.identity import Identity

STRICT = 0.005
"""The level in a table whose rows, taken together, may all be alike."""


def _steps(group: Group) -> Iterator[Comparison]:
    """The best row against each other that has an interval, from the lowest up."""
    rows = [row for row in group.rows if row.estimate.interval]
    rows.sort(key=lambda row: -round(row.estimate.share or 0, 9))
    for place in range(len(rows) - 1, 0, -1):
        # Rows with one mean are each the lowest, so they get one test.
        lowest = round(rows[place].estimate.share or 0, 9)
        others = [row for row in rows[1:] if round(row.estimate.share or 0, 9) >= lowest]
        yield Comparison(rows[:1], [rows[place]], [row for row in others if row is not rows[place]])


def against_best(group: Group) -> list[Comparison]:
    """In the plan's order. Nothing is claimed above the first step that shows no gap."""
    gaps, level = {}, SIGNIFICANT
    for gap in _steps(group):
        if gap.evidence:
            gap.level = level = level if gap.evidence.seen.p <= SIGNIFICANT else 0
            gaps[gap.second[0]] = gap
    return [gaps[row] for row in group.rows if row in gaps]


def below_best(group: Group) -> list[Row]:
    return [gap.second[0] for gap in against_best(group) if gap.sign > 0]


def _level_in(group: Group) -> float:
    widest = next((gap.evidence for gap in _steps(group) if gap.evidence), None)
    return SIGNIFICANT if widest and widest.seen.p <= SIGNIFICANT else STRICT


def _sharing(level: float, gaps: Iterable[Comparison]) -> list[Comparison]:
    """They share one chance of a false claim. A pair that no split could part takes none of it."""
    every = list(gaps)
    ps = [gap.evidence.p for gap in every if gap.evidence and gap.evidence.seen.least_p <= level]
    for gap in every:
        gap.level = shared_level(ps, level)
    return every


def tier_gaps(group: Group) -> list[Comparison]:
    """Each pair of tiers, the one with the higher mean first. Single samples alone make no tier."""
    tiers = [
        [row for row in rows if any(tally.scores for tally in row.tallies.values())]
        for tier, rows in group.tiers.items()
        if tier and any(row.estimate.interval for row in rows)
    ]
    pairs = (Comparison(higher, lower) for lower, higher in combinations(tiers, 2))
    gaps, level = [gap for gap in pairs if gap.evidence], _level_in(group)
    if len(tiers) > 3 or level == STRICT:
        return _sharing(level, gaps)
    # Of three tiers that are not all alike, at most one pair is.
    for gap in gaps:
        gap.level = level
    return gaps


def levels_by_model(group: Group) -> list[dict[Level, Row]]:
    """Each model's rows, the lowest level first. A plan may give its levels in one entry, or in one each."""
    played = [(row.configuration.level, row) for row in group.rows if row.effort.calls]
    entries = Counter(row.name for row in group.rows)
    models: dict[Hashable, dict[Level, Row]] = {}
    for level, row in played:
        spec = row.configuration.spec
        model = row.name if entries[row.name] > 1 else Identity.of(spec)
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
    return _sharing(_level_in(group), (gap for gap in gaps if gap.evidence))


class Effect(NamedTuple):
    models: int
    evidence: Evidence
    level: float


def reasoning_effect(group: Group) -> Effect | None:
    """Over all the models, by permuting the two levels' samples within each."""
    gaps = level_gaps(group)
    evidence = weigh(gaps) if len(gaps) > 1 else None
    return Effect(len(gaps), evidence, _level_in(group)) if evidence else None


@dataclass(frozen=True, eq=False)
class Contrast:
    """The same configurations under two prompts, languages or paddings: `first` minus `second`."""

    kind: Literal["prompt", "language", "padding"]
    first: Group
    second: Group

    @cached_property
    def gaps(self) -> list[Comparison]:
        twins = {row.label: row for row in self.second.rows}
        only = recall_items(self.first) if self.kind == "padding" else None
        pairs = (
            Comparison([row], [twins[row.label]], only=only) for row in self.first.rows if row.label in twins
        )
        return _sharing(SIGNIFICANT, (pair for pair in pairs if pair.items))

    @property
    def sides(self) -> dict[str, str]:
        if self.kind == "prompt":
            return {"first": self.first.prompt, "second": self.second.prompt}
        if self.kind == "padding":
            return {"first": f"+{self.first.table.padding}", "second": f"+{self.second.table.padding}"}
        return {"first": self.first.lang, "second": self.second.lang}


def _contrast(one: Group, other: Group) -> Contrast | None:
    """The yardstick comes second: the scene's earlier prompt, or English."""
    scene = one.keyed.scene
    if one.table.padding != other.table.padding:
        return None
    if (scene.id, one.lang) == (other.keyed.scene.id, other.lang):
        earlier, later = sorted((one, other), key=lambda group: list(scene.prompts).index(group.prompt))
        return Contrast("prompt", later, earlier)
    if (scene.family, one.prompt) == (other.keyed.scene.family, other.prompt) and one.lang != other.lang:
        return Contrast("language", other, one) if one.lang == "en" else Contrast("language", one, other)
    return None


def twin_tables(results: Results) -> list[Contrast]:
    twins = [each for pair in combinations(results.groups, 2) if (each := _contrast(*pair))]
    return twins + [Contrast("padding", far, near) for near, *rest in by_distance(results) for far in rest]


def contrasts(results: Results) -> list[Contrast]:
    """Those with something to compare."""
    return sorted(
        (each for each in twin_tables(results) if each.gaps), key=lambda each: each.kind != "prompt"
    )


def compared_pairs(results: Results) -> list[tuple[str, Comparison]]:
    """Every comparison that the report makes, with its kind."""
    kinds = {"tier": tier_gaps, "best": against_best, "reasoning": level_gaps}
    pairs = [(kind, gap) for group in results.groups for kind, gaps in kinds.items() for gap in gaps(group)]
    return pairs + [(each.kind, gap) for each in contrasts(results) for gap in each.gaps if gap.evidence]
