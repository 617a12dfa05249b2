"""Intervals and sample sizes that hold for three to five samples. docs/method.md explains the choices."""

from collections.abc import Sequence
from math import ceil, comb, sqrt
from statistics import StatisticsError, correlation, fmean

from trapbench.core.interval import Interval

Z = 1.959964
Z_POWER = 0.841621
"""For an 80% chance of seeing a true gap."""
SIGNIFICANT = 0.05
FEWEST_RUN_OFF_SAMPLES, MOST_RUN_OFF_SAMPLES = 4, 1000

Stratum = tuple[tuple[float, ...], ...]
"""Each row's values. If the rows were alike, any value could as well have been another row's."""
Strata = tuple[Stratum, ...]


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


def total_interval(totals: Sequence[float], traps: int) -> Interval | None:
    """Wilson's interval, where the spread between samples decides how many trials they count as."""
    samples = len(totals)
    if samples < 2 or not traps:
        return None
    share, most = fmean(totals) / traps, samples * min(max(traps / 2, 1), 4)
    error = _variance(totals) / traps**2 / samples
    size = min(max(share * (1 - share) / error, samples), most) if error > 1e-12 else most
    return wilson(share, size).scaled(traps)


def share_interval(shares: Sequence[float], mean: float, trials: int) -> Interval | None:
    """Of a share that each sample gives. They count as no more `trials` than they are made of."""
    if (freedom := len(shares) - 1) < 1:
        return None
    student = 1 + 1.21 / freedom + 1.44 / freedom**2 + 1.3 / freedom**3  # t over Z
    error = _variance(shares) / len(shares) * student**2
    size = mean * (1 - mean) / error if error > 1e-12 else trials
    return wilson(mean, min(max(size, len(shares)), max(trials, len(shares))))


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


def shared_level(ps: Sequence[float], level: float) -> float:
    """Hochberg's threshold for several tests, under which the chance of any false claim is `level`."""
    thresholds = ((p, level / place) for place, p in enumerate(sorted(ps, reverse=True), 1))
    return next((threshold for p, threshold in thresholds if p <= threshold), level / max(len(ps), 1))


def run_off_samples(better: Sequence[float], worse: Sequence[float], gap: float, traps: int) -> int | None:
    """Fresh samples for each that would show a true gap of this size four times in five."""
    top = max(fmean(better), gap)
    # A few equal totals understate the spread, so it is at least that of independent traps.
    variance = sum(
        max(_variance(totals), mean * (1 - mean / traps))
        for totals, mean in ((better, top), (worse, top - gap))
    )
    # The last term is Guenther's, for a spread that is estimated from the samples themselves.
    samples = max(ceil(variance * ((Z + Z_POWER) / gap) ** 2 + Z * Z / 4), FEWEST_RUN_OFF_SAMPLES)
    return samples if samples <= MOST_RUN_OFF_SAMPLES else None
