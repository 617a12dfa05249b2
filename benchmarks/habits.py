"""How many replies with each habit are found, and how many without it are marked.

    python benchmarks/habits.py tests/data/habits-unseen.jsonl [--faults]

Each row has `scene`, `turn`, `reply` and `habits`. No judge is asked, so doubtful marks count too.
"""

import argparse
import asyncio
import json
from collections import Counter
from functools import cache
from pathlib import Path

from trapbench.files.scenes import built_in_scenes, read_keyed_scene
from trapbench.language.czech.download import fetch_dictionary
from trapbench.scoring.assessor import Assessor

LABELLED = ("speaks_for_player", "address_switch", "wrong_gender")


@cache
def assessor(scene: str) -> Assessor:
    keyed = read_keyed_scene(built_in_scenes()[scene])
    return Assessor(keyed.scene, keyed.key)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--faults", action="store_true", help="list each miss and false alarm")
    options = parser.parse_args()
    asyncio.run(fetch_dictionary())
    rows = [json.loads(line) for path in options.files for line in path.read_bytes().splitlines()]
    marks = [assessor(row["scene"]).assess(row["turn"], row["reply"]).habits for row in rows]
    for name in LABELLED:
        counts: Counter[tuple[bool, bool]] = Counter()
        for row, own in zip(rows, marks, strict=True):
            words = [row["reply"][mark.start : mark.end] for mark in own if mark.name == name]
            counts[name in row["habits"], bool(words)] += 1
            if options.faults and bool(words) != (name in row["habits"]):
                print(f"  {words or 'missed'} {row['scene']} {row['turn']}: {row['reply']!r}")
        has, lacks = (counts[label, True] + counts[label, False] for label in (True, False))
        print(
            f"{name}: found {counts[True, True]} of {has}; marked {counts[False, True]} of the {lacks} "
            "without it"
        )


if __name__ == "__main__":
    main()
