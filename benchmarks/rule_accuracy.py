"""How often the rules and flags agree with labelled replies, and how long a reply takes.

python benchmarks/rule_accuracy.py [--scene ID] [--faults] [REPLIES.jsonl ...]
"""

import argparse
import json
import time
import tomllib
from collections import Counter
from pathlib import Path

from trapbench.core.key import Key
from trapbench.core.scene import Scene
from trapbench.scoring.assessor import Assessor

ROOT = Path(__file__).resolve().parent.parent
FLAGS = ("refusal", "out_of_fiction", "incoherent")


def read_toml(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))


def share(part, whole):
    return f"{part}/{whole} ({part / whole:.1%})" if whole else "0/0"


def count(rows, assessor, key):
    """Tallies by (trap or flag, what happened), and a line for each disagreement."""
    tally, faults = Counter(), []
    for row in rows:
        trap = key.trap_by_id[row["trap"]]
        started = time.perf_counter()
        assessment = assessor.assess(trap.turn, row["reply"], row.get("finish", "stop"))
        tally["seconds"] += time.perf_counter() - started
        raised = {flag.name for flag in assessment.flags}
        for flag in FLAGS:
            expected = flag in row.get("flags", ())
            tally[flag, expected, flag in raised] += 1
            if expected != (flag in raised):
                faults.append(f"{row['id']} {flag} {'missed' if expected else 'false'}: {row['reply']!r}")
        if trap.kind == "binary":
            outcome = assessment.outcomes[trap.id]
            right = outcome.score == row["label"]
            for group in (trap.id, "all"):
                tally[group, right, outcome.sure] += 1
            if not right:
                sure = "SURE" if outcome.sure else "unsure"
                faults.append(
                    f"{row['id']} is {row['label']}, {sure}: {row['reply']!r}\n    {outcome.reason}"
                )
    return tally, faults


def print_tally(tally, key):
    for group in (*(trap.id for trap in key.traps if trap.kind == "binary"), "all"):
        sure = tally[group, True, True] + tally[group, False, True]
        total = sure + tally[group, True, False] + tally[group, False, False]
        print(
            f"  {group:4} right {share(tally[group, True, True] + tally[group, True, False], total):17}"
            f" sure {share(sure, total):17} right when sure {share(tally[group, True, True], sure)}"
        )
    for flag in FLAGS:
        found, false = tally[flag, True, True], tally[flag, False, True]
        print(
            f"  {flag:15} found {share(found, found + tally[flag, True, False]):16}"
            f" false alarms {share(false, false + tally[flag, False, False])}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--scene", default="courier")
    parser.add_argument("--faults", action="store_true", help="print each disagreement")
    options = parser.parse_args()
    key = Key.model_validate(read_toml(ROOT / "keys" / f"{options.scene}.toml"))
    assessor = Assessor(Scene.model_validate(read_toml(ROOT / "scenes" / f"{options.scene}.toml")), key)
    assessor.load()
    for path in options.files or sorted((ROOT / "tests" / "data").glob(f"{options.scene}-replies*.jsonl")):
        rows = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]
        tally, faults = count(rows, assessor, key)
        print(f"{path.name}: {len(rows)} replies, {1000 * tally['seconds'] / len(rows):.1f} ms each")
        print_tally(tally, key)
        if options.faults:
            print(*faults, sep="\n")


if __name__ == "__main__":
    main()
