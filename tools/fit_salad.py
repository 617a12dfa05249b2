"""Fits the weights of trapbench/language/czech/sense.py, and says how well they tell salad from sound text.

    python tools/fit_salad.py SALAD.jsonl GOOD.jsonl...

Rows have `text` or `reply`. Good rows that are flagged, foreign or rated below 70 are left out, and one
in six is also shuffled into salad. The figures are from five-fold cross-validation.
"""

import json
import random
import sys
from pathlib import Path
from zlib import crc32

import numpy as np

from trapbench.language.checker import Checker
from trapbench.language.czech.sense import signs
from trapbench.scoring.flags.incoherence import NEARLY_NONSENSE, NONSENSE, SHORTEST_NONSENSE

FOLDS, STEPS, PENALTY, SALAD_WEIGHT = 5, 30, 0.02, 4
KINDS = ("salad", "shuffled", "good", "rated with errors")


def texts_in(path: str) -> list[tuple[str, str]]:
    """Each with its kind, as if it were good."""
    rows = map(json.loads, Path(path).read_bytes().splitlines())
    kept = (
        row
        for row in rows
        if row.get("lang", "cs") == "cs" and row.get("score", 100) >= 70 and not row.get("flags")
    )
    return [
        (KINDS[3 if row.get("spans") or row.get("score", 100) < 90 else 2], row.get("text") or row["reply"])
        for row in kept
    ]


def fit(rates: np.ndarray, is_salad: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A logistic regression by Newton's method. The last column is the bias, which is free."""
    penalty, found = np.diag([PENALTY] * (rates.shape[1] - 1) + [0]), np.zeros(rates.shape[1])
    for _ in range(STEPS):
        chance = 1 / (1 + np.exp(-rates @ found))
        curve = rates.T @ (rates * (weights * chance * (1 - chance))[:, None]) + penalty
        found -= np.linalg.solve(curve, rates.T @ (weights * (chance - is_salad)) + penalty @ found)
    return found


def main(salad_file: str, *good_files: str) -> None:
    checker, chance = Checker(), random.Random(1)
    good = [
        row
        for row in dict.fromkeys(row for path in good_files for row in texts_in(path))
        if len(row[1].split()) >= SHORTEST_NONSENSE
    ]
    shuffled = [
        ("shuffled", " ".join(chance.sample(text.split(), len(text.split())))) for _, text in good[::6]
    ]
    rows = [*(("salad", text) for _, text in texts_in(salad_file)), *shuffled, *good]
    checked = (checker.check_with_clauses(text) for _, text in rows)
    found = [
        signs(clauses, sum(each.kind == "grammar" for each in analysis.findings))
        for analysis, clauses in checked
    ]
    names = sorted({name for own in found for name in own})
    rates = np.array([[*(own.get(name, 0) for name in names), 1] for own in found])
    kinds, folds = (
        np.array([kind for kind, _ in rows]),
        np.array([crc32(text[:25].encode()) % FOLDS for _, text in rows]),
    )
    is_salad, weights = np.isin(kinds, KINDS[:2]), np.where(kinds == "salad", SALAD_WEIGHT, 1)
    scores = np.zeros(len(rows))
    for held in (folds == fold for fold in range(FOLDS)):
        scores[held] = rates[held] @ fit(rates[~held], is_salad[~held], weights[~held])
    *fitted, bias = (round(float(weight), 1) for weight in fit(rates, is_salad, weights))
    print(f"WEIGHTS = {json.dumps(dict(zip(names, fitted, strict=True)), indent=4)}\nBIAS = {bias}")
    for kind in KINDS:
        own = scores[kinds == kind]
        print(
            f"{kind}: {len(own)} texts, {(own >= NONSENSE).sum()} flagged, {(own >= NEARLY_NONSENSE).sum()} "
            f"in doubt, highest {own.max():.1f}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
