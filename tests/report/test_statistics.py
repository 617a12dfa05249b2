import random
from itertools import combinations

import pytest

from trapbench.analysis.permutation import permutation_test
from trapbench.analysis.statistics import (
    pass_k,
    run_off_samples,
    shared_level,
    total_interval,
    wilson,
)


@pytest.mark.parametrize(
    ("passes", "trials", "low", "high"), [(3, 3, 0.439, 1), (2, 3, 0.208, 0.939), (4, 5, 0.376, 0.964)]
)
def test_one_trap(passes, trials, low, high):
    assert wilson(passes / trials, trials)[1:] == pytest.approx((low, high), abs=0.001)


def test_pass_k_draws_without_putting_back():
    assert (pass_k(4, 5, 3), pass_k(2, 5, 3), pass_k(5, 5, 3)) == (0.4, 0, 1)


@pytest.mark.parametrize(
    ("totals", "low", "high"),
    [([8, 8, 8], 6.06, 8), ([7, 6, 8], 4.78, 7.76), ([8, 8, 1], 1.85, 7.61), ([3, 4, 2, 3, 3], 1.60, 4.72)],
)
def test_total(totals, low, high):
    assert total_interval(totals, 8)[1:] == pytest.approx((low, high), abs=0.005)


def test_one_sample_has_no_interval():
    assert total_interval([7], 8) is None


@pytest.mark.parametrize(("traps", "trials"), [(1, 3), (2, 3), (5, 7.5), (8, 12), (30, 12)])
def test_a_sample_is_worth_half_its_traps_between_one_and_four(traps, trials):
    assert total_interval([traps] * 3, traps) == pytest.approx(wilson(1, trials).scaled(traps))


def between(first, second):
    return permutation_test(((tuple(first), tuple(second)),))


@pytest.mark.parametrize(
    ("first", "second", "p"),
    [
        ([8] * 5, [7] * 5, 0.004),
        ([8, 8, 7, 8, 7], [7, 6, 8, 7, 6.5], 0.139),
        ([8, 8, 8], [7, 6, 7], 0.05),
        ([8, 7, 8, 8, 7], [6, 5, 7, 6], 0.012),
        ([8, 8], [0, 0], 0.167),
    ],
)
def test_two_rows(first, second, p):
    tested = between(first, second)
    assert tested.p == between(second, first).p == pytest.approx(p, abs=0.0005)
    assert (tested.p <= 0.05) == (tested.gap > tested.margin) == (p <= 0.05)


def test_many_splits_are_drawn_alike_whatever_the_order_of_the_samples():
    first, second = [8, 7, 8, 6, 7] * 3, [5, 7, 8, 6, 7] * 3
    assert between(first, second) == between(first[::-1], second[::-1])
    assert between(first, second).p == pytest.approx(0.1, abs=0.03)


def test_a_picked_pair_is_held_against_the_range_of_all_rows():
    rows = ((8, 8, 8), (7, 7, 7), (7, 7, 7))
    assert permutation_test((rows,), picked=True).p == pytest.approx(3 / 84 / 2)


def test_a_tier_is_the_mean_of_its_rows_means():
    assert permutation_test((((8,) * 6, (4, 4), (1, 1)),), 2).gap == 5


def test_values_move_only_within_their_stratum():
    tested = permutation_test((((8,), (7,)), ((2,), (1,)), ((5,), (4,))))
    assert (tested.gap, tested.p) == (1, 1 / 8)


@pytest.mark.parametrize(
    ("ps", "level"), [([0.05], 0.05), ([0.05] * 4, 0.05), ([0.02, 0.5], 0.025), ([0.04, 0.3, 0.5], 0.05 / 3)]
)
def test_several_tests_share_one_chance_of_a_false_claim(ps, level):
    assert shared_level(ps, 0.05) == level


def draw(rng, mean, samples):
    return [sum(rng.random() < mean / 8 for _ in range(8)) for _ in range(samples)]


@pytest.mark.parametrize(("better", "worse"), [([8] * 5, [8] * 5), ([5, 4, 6, 5, 5], [3, 4, 2, 3, 3])])
def test_a_run_off_shows_its_gap_about_four_times_in_five(better, worse):
    rng, top = random.Random(6), sum(better) / 5
    gap = max(1, top - sum(worse) / 5)
    samples = run_off_samples(better, worse, gap, 8)

    def seen(size):
        return sum(between(draw(rng, top, size), draw(rng, top - gap, size)).p <= 0.05 for _ in range(200))

    assert seen(round(0.6 * samples)) < 150 <= seen(samples)


def test_a_wider_spread_asks_for_a_longer_run_off():
    spreads = ([5, 5, 5, 5], [3, 7, 3, 7], [2, 8, 2, 8])
    sizes = [run_off_samples(totals, totals, 1, 8) for totals in spreads]
    assert all(fewer < more for fewer, more in combinations(sizes, 2))
