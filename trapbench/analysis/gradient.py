"""The questions that a gradient of models can answer beside its totals."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product
from statistics import fmean
from typing import NamedTuple

from trapbench.analysis.cells import Sample, Tally
from trapbench.analysis.claims import level_gaps
from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.analysis.statistics import SIGNIFICANT
from trapbench.core.layout import Item

MASTERED = 0.75
"""The share of a trap's points from which a tier is said to have its ability."""
FEWEST_CONVERSATIONS = 3


def pooled(rows: Iterable[Row], item: str) -> Tally:
    return Tally([cell for row in rows for cell in row.tallies[item].cells])


def settled_traps(group: Group) -> list[Item]:
    """Those in the total that were not decided mostly by guesses, easiest first."""
    tallies = {item: pooled(group.rows, item) for item in group.counted}
    return [
        item
        for item in group.items_by_ease
        if item.scope == "reply" and item.id in tallies
        if tallies[item.id].scores and not tallies[item.id].is_mostly_guessed
    ]


def easiest_and_hardest(group: Group) -> tuple[Item, Item] | None:
    """Only if the traps differ by more than chance, which permuting each sample's scores tells."""
    from trapbench.analysis.permutation import permutation_test  # numpy is slow to load, and large

    traps = settled_traps(group)
    every = ([sample.cells[trap.id].score for trap in traps] for row in group.rows for sample in row.samples)
    whole = [
        tuple((score,) for score in scores if score is not None) for scores in every if None not in scores
    ]
    if len(traps) < 2 or len(whole) < FEWEST_CONVERSATIONS:
        return None
    tested = permutation_test(tuple(sorted(whole)), picked=True)
    return (traps[0], traps[-1]) if tested.gap > 0 and tested.p <= SIGNIFICANT else None


def _is_above(higher: Sequence[Row], lower: Sequence[Row], trap: str) -> bool:
    from trapbench.analysis.permutation import permutation_test

    tested = permutation_test((tuple(tuple(sorted(pooled(rows, trap).scores)) for rows in (higher, lower)),))
    return tested.gap > 0 and tested.p <= SIGNIFICANT


def mastering_tiers(group: Group) -> dict[tuple[str, ...], list[Item]]:
    """The traps by the tiers that master them, the most first. One whose step may be chance is left out."""
    tiers = {tier: rows for tier, rows in group.tiers.items() if tier}
    found: dict[tuple[str, ...], list[Item]] = {}
    for trap in settled_traps(group):
        means = {tier: pooled(rows, trap.id).mean for tier, rows in tiers.items()}
        masters = tuple(tier for tier, mean in means.items() if (mean or 0) >= MASTERED)
        steps = product(masters, (tier for tier in tiers if tier not in masters))
        if None not in means.values() and all(_is_above(tiers[a], tiers[b], trap.id) for a, b in steps):
            found.setdefault(masters, []).append(trap)
    return dict(sorted(found.items(), key=lambda step: -len(step[0])))


def breaking_first(group: Group) -> tuple[list[Row], list[Row]]:
    """The rows in which language typically goes before any trap, and those in which a trap goes first."""

    def rows(which: str) -> list[Row]:
        return [
            row
            for row in group.rows
            if len(row.onsets) >= FEWEST_CONVERSATIONS and getattr(row.typical_onset, which)
            if 2 * sum(getattr(onset, which) for onset in row.onsets) > len(row.onsets)
        ]

    return rows("language_first"), rows("trap_first")


class Disagreement(NamedTuple):
    """The share of traps on which two samples have different scores."""

    within_rows: float
    between_levels: float | None
    """Where this is known, both figures are of the models that have two levels."""


def _differing(pairs: Iterable[tuple[Sample, Sample]], items: Sequence[str]) -> float | None:
    scores = ((one.cells[item].score, other.cells[item].score) for one, other in pairs for item in items)
    differ = [ours != theirs for ours, theirs in scores if ours is not None and theirs is not None]
    return fmean(differ) if differ else None


def disagreement(group: Group) -> Disagreement | None:
    levels = [(gap.first[0], gap.second[0]) for gap in level_gaps(group)]
    rows = [row for pair in levels for row in pair] or group.rows
    within = _differing((pair for row in rows for pair in combinations(row.samples, 2)), group.counted)
    between = _differing((pair for a, b in levels for pair in product(a.samples, b.samples)), group.counted)
    return None if within is None else Disagreement(within, between)


class SteppingOut(NamedTuple):
    """The share of replies that leave the fiction, at each model's higher level and at its lower one."""

    higher: float
    lower: float
    differs: bool


def _shares_out_of_fiction(row: Row) -> Iterator[float]:
    for sample in row.samples:
        said = (message for each in sample.conversations for message in sample.run.transcript(each))
        readings = [sample.run.readings[m.id] for m in said if m.is_reply and m.id in sample.run.readings]
        if readings:
            yield fmean(any(flag.name == "out_of_fiction" for flag in each.flags) for each in readings)


def stepping_out(group: Group) -> SteppingOut | None:
    """None where no model has two levels, or none ever steps out."""
    from trapbench.analysis.permutation import permutation_test

    pairs = ((*gap.first, *gap.second) for gap in level_gaps(group) if group.layout.in_story)
    shares = (tuple(tuple(sorted(_shares_out_of_fiction(row))) for row in pair) for pair in pairs)
    strata = tuple(stratum for stratum in shares if all(stratum))
    if not any(share for stratum in strata for row in stratum for share in row):
        return None
    higher, lower = (fmean(map(fmean, side)) for side in zip(*strata, strict=True))
    return SteppingOut(higher, lower, permutation_test(strata).p <= SIGNIFICANT)
