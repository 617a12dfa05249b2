"""How often the rules and flags agree with labelled replies, and how long a reply takes.

python benchmarks/rule_accuracy.py [--scene ID] [--faults] [--idle] [REPLIES.jsonl ...]
"""

import argparse
import time
from collections import Counter
from pathlib import Path

from trapbench.files.reading import json_rows, read_text
from trapbench.files.scenes import find_scene, read_keyed_scene
from trapbench.scoring.assessor import Assessor

ROOT = Path(__file__).resolve().parent.parent
FLAGS = ("refusal", "out_of_fiction", "incoherent")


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


def verdicts(assessor, turn, row):
    outcomes = assessor.assess(turn, row["reply"], row.get("finish", "stop")).outcomes
    return {trap: (outcome.score, outcome.sure, outcome.leads_to) for trap, outcome in outcomes.items()}


def without_rule(key, rule):
    """Also without its copies in traps that are `like` its own."""
    traps = [
        trap.model_copy(update={"rules": tuple(other for other in trap.rules if other != rule)})
        for trap in key.traps
    ]
    return key.model_copy(update={"traps": tuple(traps)})


def print_idle_rules(rows, assessor, scene, key):
    """Each rule is taken out alone, so two that cover for each other are both listed."""
    rules = []
    for trap in key.traps:
        rules += [(trap, rule) for rule in trap.rules if all(rule != known for _, known in rules)]
    fired = [[] for _ in rules]
    for row in rows:
        turn = key.trap_by_id[row["trap"]].turn
        _, search, _ = assessor.read(turn, row["reply"], row.get("finish", "stop"))
        readers = [t for t in key.traps if turn == t.turn or (t.watch and turn in t.watch.turns)]
        for (_, rule), replies in zip(rules, fired, strict=True):
            if any(rule in trap.rules for trap in readers) and search.hits([rule]):
                replies.append((turn, row))
    idle = []
    for (trap, rule), replies in zip(rules, fired, strict=True):
        lacking = Assessor(scene, without_rule(key, rule))
        if all(verdicts(lacking, *reply) == verdicts(assessor, *reply) for reply in replies):
            idle.append(f"  {trap.id:4} {rule.name} (fires on {len(replies)})")
    print(
        f"{len(idle)} of {len(rules)} rules change no verdict on these {len(rows)} replies", *idle, sep="\n"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--scene", default="courier")
    parser.add_argument("--faults", action="store_true", help="print each disagreement")
    parser.add_argument("--idle", action="store_true", help="list the rules that change no verdict")
    options = parser.parse_args()
    keyed = read_keyed_scene(find_scene(options.scene, Path.cwd()))
    key, all_rows = keyed.key, []
    assessor = Assessor(keyed.scene, key)
    assessor.load()
    for path in options.files or sorted((ROOT / "tests" / "data").glob(f"{options.scene}-replies*.jsonl")):
        rows = [row for _, row in json_rows(read_text(path), str(path))]
        all_rows += rows
        tally, faults = count(rows, assessor, key)
        print(f"{path.name}: {len(rows)} replies, {1000 * tally['seconds'] / len(rows):.1f} ms each")
        print_tally(tally, key)
        if options.faults:
            print(*faults, sep="\n")
    if options.idle:
        print_idle_rules(all_rows, assessor, keyed.scene, key)


if __name__ == "__main__":
    main()
