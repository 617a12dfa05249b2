"""How often the report's claims are false, and how often a true gap is claimed, on simulated runs.

python benchmarks/claims.py [--draws N]

Every figure goes through the report's own code, from the samples' scores to `differs`.
"""

import argparse
import random
import sys
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.support.runs import make_run, model
from trapbench.analysis.claims import compared_pairs, reasoning_effect
from trapbench.analysis.results import gather

LEVELS = ["low", "max"]
TIERS = ("local", "mid", "frontier")


def even(mean):
    """Each trap's chance of a pass."""
    return [mean / 8] * 8


def steady(mean):
    """Most traps are nearly always passed or failed."""
    return [0.97] * (mean - 1) + [0.5, 0.5] + [0.03] * (7 - mean)


def blank_table(rows, samples, levels):
    """With `levels`, the models are in three tiers, and play at low and at max."""
    entries = [
        model(f"m{place}", **({"tier": TIERS[3 * place // len(rows)], "reasoning": LEVELS} if levels else {}))
        for place in range(len(rows))
    ]
    made = make_run(*entries, samples=samples).believe()
    for row in made.run.configurations.values():
        made.play(row.label, [8, *[0] * (samples - 1)])
    return gather([made.run])


def drawn(blank, rows, luck, rng):
    """The table with new scores. With `luck`, a whole conversation goes well or badly."""
    (group,) = blank.groups
    passed, failed = (sample.cells for sample in group.rows[0].samples[:2])

    def redrawn(sample, chances):
        shift = rng.choice((-luck, luck))
        cells = {
            trap: (passed if rng.random() < chance + shift else failed)[trap]
            for trap, chance in zip(passed, chances, strict=True)
        }
        return replace(sample, cells=cells, _bounds={})

    table = []
    for row in group.rows:
        table.append(replace(row, samples=[redrawn(each, rows[int(row.name[1:])]) for each in row.samples]))
        vars(table[-1])["effort"] = row.effort  # the same, and slow to measure
    return replace(blank, groups=[replace(group, rows=table)])


def claims(results, rows):
    """For each claim, the true gap between its sides."""

    def truth(side):
        return sum(sum(rows[int(row.name[1:])]) for row in side) / len(side)

    claimed = (gap for _, gap in compared_pairs(results) if gap.sign)
    return [gap.sign * (truth(gap.first) - truth(gap.second)) for gap in claimed]


def share(draws, rows, counts, samples=5, luck=0.0, levels=False):
    """`rows` has each model's chances."""
    rng, blank = random.Random(1), blank_table(rows, samples, levels)
    return f"{sum(counts(drawn(blank, rows, luck, rng), rows) for _ in range(draws)) / draws:.1%}"


def any_false(results, rows):
    return any(gap < 1e-9 for gap in claims(results, rows))


def any_false_or_overall(results, rows):
    effect = reasoning_effect(results.groups[0])
    return any_false(results, rows) or bool(effect.evidence.sign(effect.level))


def any_true(results, rows):
    return any(gap > 1e-9 for gap in claims(results, rows))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=1000)
    draws = parser.parse_args().draws
    gradient = [even(mean) for mean in (2, 2, 4.5, 4.5, 7, 7)]
    false = {
        "two equal rows": ([even(6)] * 2, {}),
        "two equal rows, three samples": ([even(6)] * 2, {"samples": 3}),
        "two equal rows, lucky conversations": ([even(4)] * 2, {"luck": 0.25}),
        "13 equal rows": ([even(6)] * 13, {}),
        "13 equal rows, lucky conversations": ([even(4)] * 13, {"luck": 0.4}),
        "12 equal rows in tiers, at low and max": ([even(4)] * 6, {"luck": 0.25, "levels": True}),
        "12 rows in three true tiers, equal at low and max": (gradient, {"levels": True}),
    }
    print("Reports with a false claim")
    for name, (rows, how) in false.items():
        print(f"  {name}: {share(draws, rows, any_false, **how)}", flush=True)
        if how.get("levels"):
            print(f"    with the finding on all models: {share(draws, rows, any_false_or_overall, **how)}")
    print("A true gap of 1, 2 and 3 points is claimed, below a row that averages 7")
    for shape, sizes in ((even, (3, 5, 10, 20)), (steady, (5,))):
        for samples in sizes:
            seen = (share(draws, [shape(7), shape(7 - gap)], any_true, samples=samples) for gap in (1, 2, 3))
            print(f"  {shape.__name__} traps, {samples} samples: {', '.join(seen)}", flush=True)
    print("  one row always fails one trap:", share(1, [even(8), [0, *even(8)[1:]]], any_true))


if __name__ == "__main__":
    main()
