"""Intervals and tests that hold for three to five samples. docs/method.md explains the choices."""

import random
from collections.abc import Iterable, Sequence
from itertools import combinations, product
from math import comb, hypot, prod, sqrt
from statistics import StatisticsError, correlation, fmean

from trapbench.core.interval import Interval

Z = 1.959964
Z_POWER = 0.841621
"""For an 80% chance of seeing a true gap."""
SIGNIFICANT = 0.05
PERMUTATIONS = 2000
MOST_RUN_OFF_SAMPLES = 1000


def wilson(share: float, trials: float) -> Interval:
    spread = Z * Z / trials
    centre = (share + spread / 2) / (1 + spread)
    half = Z * sqrt(share * (1 - share) / trials + spread / (4 * trials)) / (1 + spread)
    return Interval(share, max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half)))


def pass_k(passes: int, trials: int, k: int) -> float:
    """The chance that k samples drawn from these all pass."""
    return comb(passes, k) / comb(trials, k)


def _variance(values: Sequence[float]) -> float:
    mean = fmean(values)
    return sum((value - mean) ** 2 for value in values) / (len(values) - 1)


def _total_interval(mean: float, variance: float, samples: int, traps: int) -> Interval:
    share, most = mean / traps, samples * min(max(traps / 2, 1), 4)
    error = variance / traps**2 / samples
    size = min(max(share * (1 - share) / error, samples), most) if error > 1e-12 else most
    return wilson(share, size).scaled(traps)


def total_interval(totals: Sequence[float], traps: int) -> Interval | None:
    """Wilson's interval, where the spread between samples decides how many trials they count as."""
    if len(totals) < 2 or not traps:
        return None
    return _total_interval(fmean(totals), _variance(totals), len(totals), traps)


def newcombe(first: Interval, second: Interval, correlated: float = 0) -> Interval:
    """The interval of `first` minus `second`."""

    def reach(one: float, other: float) -> float:
        return sqrt(max(0, one * one - 2 * correlated * one * other + other * other))

    gap = first.value - second.value
    down = reach(first.value - first.low, second.high - second.value)
    return Interval(gap, gap - down, gap + reach(first.high - first.value, second.value - second.low))


def paired_difference(first: Sequence[float], second: Sequence[float]) -> Interval:
    """Of two pass rates over the same tasks. That both find the same tasks hard narrows it."""
    tasks = len(first)
    try:
        # Shrunk, since a few tasks that happen to agree would leave no interval at all.
        correlated = correlation(first, second) * tasks / (tasks + 4)
    except StatisticsError:
        correlated = 0
    return newcombe(wilson(fmean(first), tasks), wilson(fmean(second), tasks), correlated)


def _permuted_gaps(first: Sequence[float], second: Sequence[float], draw: random.Random) -> list[float]:
    """The difference of the means under each way to split the values so; under some, if there are many."""
    pool, size = [*first, *second], len(first)
    splits: Iterable[Sequence[float]] = combinations(pool, size)
    if comb(len(pool), size) > PERMUTATIONS:
        splits = (draw.sample(pool, size) for _ in range(PERMUTATIONS))
    total = sum(pool)
    return [own / size - (total - own) / len(second) for own in map(sum, splits)]


def permutation_p(pairs: Sequence[tuple[Sequence[float], Sequence[float]]]) -> float:
    """Two-sided, for the mean over pairs of groups of their difference, permuting within each pair."""
    draw = random.Random(0)
    observed = abs(sum(fmean(first) - fmean(second) for first, second in pairs)) - 1e-9
    gaps = [_permuted_gaps(first, second, draw) for first, second in pairs]
    if (count := prod(map(len, gaps))) < PERMUTATIONS:
        return sum(abs(sum(chosen)) >= observed for chosen in product(*gaps)) / count
    drawn = zip(*(draw.choices(own, k=PERMUTATIONS) for own in gaps), strict=True)
    return (1 + sum(abs(sum(chosen)) >= observed for chosen in drawn)) / (1 + PERMUTATIONS)


def run_off_samples(better: Sequence[float], worse: Sequence[float], gap: float, traps: int) -> int | None:
    """Fresh samples for each that would show a true gap of this size four times in five."""
    top = max(fmean(better), gap)
    means = (top, top - gap)
    # A few equal totals understate the spread, so it is at least that of independent traps.
    variances = [
        max(_variance(totals), mean * (1 - mean / traps))
        for totals, mean in zip((better, worse), means, strict=True)
    ]
    for samples in range(2, MOST_RUN_OFF_SAMPLES + 1):
        first, second = (_total_interval(m, v, samples, traps) for m, v in zip(means, variances, strict=True))
        if newcombe(first, second).low > Z_POWER * hypot(*map(sqrt, variances)) / sqrt(samples):
            return samples
    return None
