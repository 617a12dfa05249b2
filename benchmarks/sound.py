"""How well `sound` orders translation systems as people do, and how high it is on good Czech.

    python benchmarks/sound.py RATED.jsonl GOOD.jsonl

Rated rows have `system`, `text` and people's `score`. Good rows have `text`, `lang` and `kind`.
"""

import asyncio
import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import correlation, fmean
from typing import Any

from trapbench.language.checker import Checker
from trapbench.language.czech.download import NO_DICTIONARY, fetch_dictionary


def measured(path: str) -> list[dict[str, Any]]:
    checker, rows = Checker(), map(json.loads, Path(path).read_bytes().splitlines())
    rows = (
        row | {"sound": checker.check(row["text"]).sound} for row in rows if row.get("lang", "cs") == "cs"
    )
    return [row for row in rows if row["sound"] is not None]


def means(rows: list[dict[str, Any]], group: str, field: str) -> dict[str, float]:
    values = defaultdict(list)
    for row in rows:
        values[row[group]].append(row[field])
    return {name: fmean(own) for name, own in values.items()}


def ranks(values: dict[str, float]) -> list[int]:
    return [sorted(values.values()).index(value) for value in values.values()]


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    if not asyncio.run(fetch_dictionary()):
        sys.exit(NO_DICTIONARY)
    rated, good = map(measured, sys.argv[1:])
    sound, people = (means(rated, "system", field) for field in ("sound", "score"))
    print(f"{len(sound)} systems, from {min(sound.values()):.3f} to {max(sound.values()):.3f}")
    print(f"Spearman's correlation with people: {correlation(ranks(sound), ranks(people)):.2f}")
    for kind, share in means(good, "kind", "sound").items():
        print(f"good Czech, by the {kind}: {share:.3f}")


if __name__ == "__main__":
    main()
