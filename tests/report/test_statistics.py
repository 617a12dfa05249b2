import random
from itertools import combinations

import pytest

from trapbench.analysis.statistics import (
    newcombe,
    paired_difference,
    pass_k,
    permutation_p,
    run_off_samples,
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


def test_two_configurations():
    gap = newcombe(total_interval([8, 8, 7, 8, 7], 8), total_interval([7, 6, 8, 7, 6.5], 8))
    assert gap == pytest.approx((0.7, -0.96, 2.40), abs=0.005)


def test_permutation_is_exact_when_small_and_seeded_when_large():
    assert permutation_p([([8, 7, 8], [1, 2, 3])]) == 2 / 20
    assert permutation_p([([5, 5], [5, 5])] * 2) == 1
    many = [([8, 7, 8, 6, 7], [5, 7, 6, 6, 4])] * 4
    assert permutation_p(many) == permutation_p(many) < 0.01


def draw(rng, mean, samples, luck=0.0):
    """Totals of eight traps. With `luck`, a conversation's traps go well or badly together."""
    chances = (mean / 8 + rng.choice((-luck, luck)) for _ in range(samples))
    return [sum(rng.random() < chance for _ in range(8)) for chance in chances]


def gap_between(first, second):
    return newcombe(total_interval(first, 8), total_interval(second, 8))


def share(happens, times=1000):
    return sum(happens() for _ in range(times)) / times


def false_separations(mean, samples, luck=0.0):
    rng = random.Random(1)

    def separated():
        gap = gap_between(draw(rng, mean, samples, luck), draw(rng, mean, samples, luck))
        return gap.low > 0 or gap.high < 0

    return share(separated, 2000)


@pytest.mark.parametrize("samples", [2, 3, 5, 10])
@pytest.mark.parametrize("mean", [1, 4, 7])
def test_equal_configurations_are_rarely_separated(samples, mean):
    assert false_separations(mean, samples) < 0.01


@pytest.mark.parametrize(("samples", "documented"), [(3, 0.08), (5, 0.06)])
def test_the_interval_is_only_approximate_when_traps_fail_together(samples, documented):
    assert false_separations(4, samples, luck=0.25) == pytest.approx(documented, abs=0.01)


def test_among_thirteen_equal_rows_one_sometimes_falls_clearly_below_the_best():
    rng = random.Random(2)

    def one_is_below():
        best, *others = sorted((draw(rng, 6, 5) for _ in range(13)), key=sum, reverse=True)
        return any(gap_between(best, other).low > 0 for other in others)

    assert share(one_is_below) == pytest.approx(0.18, abs=0.02)


def test_equal_levels_are_rarely_separated_over_all_models():
    rng = random.Random(3)
    found = share(lambda: permutation_p([(draw(rng, m, 3), draw(rng, m, 3)) for m in (3, 6)]) < 0.05, 300)
    assert found <= 0.05


def test_equal_languages_are_rarely_separated_task_by_task():
    rng = random.Random(4)

    def separated():
        ease = [rng.betavariate(0.6, 0.4) for _ in range(30)]
        gap = paired_difference(*([sum(rng.random() < p for _ in range(3)) / 3 for p in ease] for _ in "ab"))
        return gap.low > 0 or gap.high < 0

    assert share(separated, 400) <= 0.05


@pytest.mark.parametrize(
    ("samples", "documented"),
    [(3, (0.02, 0.16, 0.52)), (5, (0.08, 0.41, 0.84)), (10, (0.21, 0.83, 1)), (20, (0.56, 0.99, 1))],
)
def test_few_samples_see_only_large_gaps(samples, documented):
    rng = random.Random(5)

    def seen(gap):
        return share(lambda: gap_between(draw(rng, 7, samples), draw(rng, 7 - gap, samples)).low > 0)

    assert [seen(gap) for gap in (1, 2, 3)] == pytest.approx(documented, abs=0.04)


@pytest.mark.parametrize(
    ("better", "worse"),
    [([8] * 5, [8] * 5), ([8, 7, 7, 6, 7], [6, 7, 6, 7, 7]), ([5, 4, 6, 5, 5], [3, 4, 2, 3, 3])],
)
def test_a_run_off_shows_its_gap_about_four_times_in_five(better, worse):
    rng, top = random.Random(6), sum(better) / 5
    gap = max(1, top - sum(worse) / 5)
    samples = run_off_samples(better, worse, gap, 8)

    def seen(size):
        return share(lambda: gap_between(draw(rng, top, size), draw(rng, top - gap, size)).low > 0, 500)

    assert seen(samples) >= 0.75
    assert seen(round(0.7 * samples)) < 0.75


def test_a_wider_spread_asks_for_a_longer_run_off():
    spreads = ([5, 5, 5, 5], [3, 7, 3, 7], [2, 8, 2, 8])
    sizes = [run_off_samples(totals, totals, 1, 8) for totals in spreads]
    assert all(fewer < more for fewer, more in combinations(sizes, 2))
