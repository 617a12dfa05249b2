"""Permutation tests, on which every claim of a difference rests. docs/method.md explains the choices."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from math import factorial, prod
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trapbench.analysis.statistics import SIGNIFICANT, Strata, Stratum

MOST_EXACT = 20_000
DRAWS = 4_000
_MOST_VALUES_AT_ONCE = 1_000_000
_DIGITS = 9
"""Gaps that are equal must compare as equal, whatever order their sums were taken in."""


class Tested(NamedTuple):
    gap: float
    p: float
    """Mid-p: the share of splits that are more extreme, plus half the share that are as extreme."""
    margin: float
    """The widest gap that chance explains. A significant one is wider."""
    least_p: float
    """What the most extreme split would get."""


@lru_cache(maxsize=1024)
def permutation_test(strata: Strata, first: int = 1, *, picked: bool = False) -> Tested:
    """The mean of the `first` rows' means, less that of the others. Values move only within a stratum.

    With `picked`, it is the first row less the last. They were picked as the highest and the lowest, so
    their gap is held against the range of all the rows' means.
    """
    seen = np.array([[fmean(row) for row in stratum] for stratum in strata]).mean(axis=0, keepdims=True)
    means = _permuted_means(strata, seen)
    if picked:
        gap, gaps = seen[0, 0] - seen[0, -1], np.ptp(means, axis=1)
    else:
        gap, gaps = _contrast(seen, first)[0], np.abs(_contrast(means, first))
    gap, gaps = float(np.round(gap, _DIGITS)), np.round(gaps, _DIGITS)
    widths, counts = np.unique(gaps, return_counts=True)
    mid_ps = (len(gaps) - counts.cumsum() + counts / 2) / len(gaps)
    p = (2 * np.sum(gaps > abs(gap)) + np.sum(gaps == abs(gap))) / (2 * len(gaps))
    return Tested(gap, float(p), float(widths[mid_ps > SIGNIFICANT].max()), float(mid_ps[-1]))


def _contrast(means: NDArray[np.float64], first: int) -> NDArray[np.float64]:
    return np.asarray(means[:, :first].mean(axis=1) - means[:, first:].mean(axis=1))


def _permuted_means(strata: Strata, seen: NDArray[np.float64]) -> NDArray[np.float64]:
    """The rows' means under each split; where there are many, under seeded draws and the one seen."""
    if prod(map(_count_splits, strata)) > MOST_EXACT:
        draw = np.random.default_rng(0)
        return np.vstack([seen, np.mean([_drawn_means(stratum, draw) for stratum in strata], axis=0)])
    sums = np.zeros_like(seen)
    for stratum in strata:
        own = _row_means(_pool(stratum)[_every_split(tuple(map(len, stratum)))], stratum)
        sums = (sums[:, None] + own).reshape(-1, len(stratum))
    return sums / len(strata)


def _count_splits(stratum: Stratum) -> int:
    return factorial(sum(map(len, stratum))) // prod(factorial(len(row)) for row in stratum)


def _pool(stratum: Stratum) -> NDArray[np.float64]:
    """Sorted, so that the order of the samples changes no draw."""
    return np.sort(np.concatenate(stratum, dtype=float))


def _row_means(splits: NDArray[np.float64], stratum: Stratum) -> NDArray[np.float64]:
    sizes = np.array([len(row) for row in stratum])
    return np.asarray(np.add.reduceat(splits, sizes.cumsum() - sizes, axis=1) / sizes)


def _drawn_means(stratum: Stratum, draw: np.random.Generator) -> NDArray[np.float64]:
    pool = _pool(stratum)
    step = max(1, _MOST_VALUES_AT_ONCE // len(pool))
    batches = (np.tile(pool, (min(step, DRAWS - done), 1)) for done in range(0, DRAWS, step))
    return np.vstack([_row_means(draw.permuted(batch, axis=1), stratum) for batch in batches])


@lru_cache(maxsize=16)
def _every_split(sizes: tuple[int, ...]) -> NDArray[np.intp]:
    def splits(places: Sequence[int], left: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
        if len(left) == 1:
            yield tuple(places)
            return
        for own in combinations(places, left[0]):
            yield from (own + rest for rest in splits(sorted(set(places) - set(own)), left[1:]))

    return np.array(list(splits(range(sum(sizes)), sizes)))
