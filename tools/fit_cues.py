"""Fits a key's cues to labelled replies, by logistic regression, and writes them to the key's cues.toml.

A key that includes no part of that name gets them at its own end.

python tools/fit_cues.py SCENE REPLIES.jsonl ... [--tuned REPLIES.jsonl ...] [--check]
"""

import argparse
import sys
import textwrap
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np
import tomli_w

from trapbench.core.errors import InputError
from trapbench.core.key import Key, Trap
from trapbench.core.rules import Cues
from trapbench.core.scene import Scene
from trapbench.files.key_parts import merged_key, part_names, place_of_part
from trapbench.files.reading import json_rows, parse_toml, read_text, read_toml_text
from trapbench.files.scenes import find_key, find_scene, read_scene
from trapbench.files.writing import write_text
from trapbench.scoring.assessor import Assessor
from trapbench.scoring.rules.cues import cues_in
from trapbench.scoring.rules.spelling import bare
from trapbench.scoring.rules.verdict import SIDES, decides, points, strength

HEADING = "# Cues, written by tools/fit_cues.py. Run it again after a change to the rules or the word lists."
POINTS_TO_A_LOGIT = 10
SURE = 23
MOST_CUES = 660
FEWEST_REPLIES = 4
CUE_SPREAD = 0.55
RULE_SPREAD = 0.45
START_SPREAD = 2
"""How far, in logits, a weight is expected to lie from its prior."""
PRIOR_OF_A_WEIGHT = 0.15
"""A rule's prior, in logits for each point of its own weight. A cue's prior is zero."""
NAMED_WEIGHTS = {"hint": 1, "decisive": 30}
"""A decisive rule is fitted only where the reply leaves its voice unclear."""
TUNED_TRUST = 0.5
"""Rules look better than they are on the replies that they were tuned on, so they count for less there."""
NEWTON_STEPS = 8
LINE_WIDTH = 110


@dataclass(frozen=True)
class Reading:
    label: int
    cues: set[str]
    rules: dict[str, float]
    """The strength of each rule that fired."""
    decisive: float
    """The points of the rules that decide it outright."""
    words: list[str]


def read_rows(paths: list[Path]) -> list[dict]:
    return [row for path in paths for _, row in json_rows(read_text(path), str(path))]


def readings(assessor: Assessor, trap: Trap, rows: list[dict], trust: float = 1) -> list[Reading]:
    found = []
    for row in (row for row in rows if row["trap"] == trap.id):
        flagged, search, _ = assessor.read(trap.turn, row["reply"])
        if flagged.fails_by:
            continue
        hits = search.hits(trap.rules)
        found.append(
            Reading(
                row["label"],
                cues_in(flagged.story, search),
                {hit.rule.name: trust * strength(hit) for hit in hits if not decides(hit)},
                sum(SIDES[hit.rule.means] * points(hit) for hit in hits if decides(hit)),
                [word.text for word in flagged.story.words],
            )
        )
    return found


def regression(features: np.ndarray, labels: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """Weights under a standard normal prior. Newton's method works on the replies, which are fewer."""
    kernel = features @ features.T
    dual = np.zeros(len(labels))
    for _ in range(NEWTON_STEPS):
        logits = kernel @ dual
        chance = 1 / (1 + np.exp(-(logits + offset)))
        slope = chance * (1 - chance)
        dual = np.linalg.solve(
            np.eye(len(labels)) + slope[:, None] * kernel, slope * logits + labels - chance
        )
    return features.T @ dual


def distinct_cues(data: list[Reading]) -> dict[tuple[int, ...], list[str]]:
    """Cues by the replies that hold them: "kapes*" and "kapesn*" tell the same, so one is enough."""
    holders = defaultdict(list)
    for index, reading in enumerate(data):
        for cue in reading.cues:
            holders[cue].append(index)
    alike = defaultdict(list)
    for cue in sorted(holders, key=lambda cue: (":" in cue, "*" not in cue, -len(cue), cue)):
        if len(holders[cue]) >= FEWEST_REPLIES:
            alike[tuple(holders[cue])].append(cue)
    return alike


def fit(trap: Trap, data: list[Reading]) -> Cues:
    labels = np.array([reading.label for reading in data], dtype=float)
    rules = trap.rules
    fired = np.array([[reading.rules.get(rule.name, 0) for rule in rules] for reading in data])
    own = (SIDES[rule.means] * NAMED_WEIGHTS.get(rule.weight, rule.weight) for rule in rules)
    priors = PRIOR_OF_A_WEIGHT * np.fromiter(own, float)
    offset = fired @ priors + np.array([reading.decisive for reading in data]) / POINTS_TO_A_LOGIT

    alike = distinct_cues(data)
    names = [cues[0] for cues in alike.values()]
    held = np.zeros((len(data), len(alike)))
    for column, holders in enumerate(alike):
        held[holders, column] = 1
    # A cue that stands mostly on one side may take more weight than one that stands on both.
    passing, failing = labels @ held + 1, (1 - labels) @ held + 1
    spreads = CUE_SPREAD * np.abs(np.log(passing / passing.sum() * failing.sum() / failing))
    spreads *= np.sqrt([len(cues) for cues in alike.values()])

    def weights(kept: np.ndarray) -> list[np.ndarray]:
        scale = np.r_[START_SPREAD, np.full(len(rules), RULE_SPREAD), spreads[kept]]
        features = np.c_[np.ones(len(data)), fired, held[:, kept]] * scale
        return np.split(regression(features, labels, offset) * scale, [1, 1 + len(rules)])

    kept = np.arange(len(names))
    for most in (2 * MOST_CUES, MOST_CUES):
        use = np.abs(weights(kept)[2]) * (passing + failing)[kept] ** 0.25
        kept = kept[np.argsort(-use, kind="stable")[:most]]
    start, changes, worths = weights(kept)
    by_cue = dict(zip((names[column] for column in kept), in_points(worths), strict=True))
    return Cues(
        start=in_points(start)[0],
        sure=SURE,
        rules=dict(zip((rule.name for rule in rules), in_points(priors + changes), strict=True)),
        **grouped(by_cue, data),
    )


def in_points(logits: np.ndarray) -> list[int]:
    return [round(logit * POINTS_TO_A_LOGIT) for logit in logits]


def grouped(by_cue: dict[str, int], data: list[Reading]) -> dict[str, dict[int, str]]:
    """Cues by side and worth, each with the accents that it most often has."""
    spellings: dict[str, str] = {}
    for word, _ in Counter(word for reading in data for word in reading.words).most_common():
        if len(word) == len(bare(word)) and max(word) < "\u0250":
            spellings.setdefault(bare(word), word)
            for letters in range(1, len(word) + 1):
                spellings.setdefault(f"{bare(word)[:letters]}*", f"{word[:letters]}*")
    sides: dict[str, dict[int, list[str]]] = {"passes": defaultdict(list), "fails": defaultdict(list)}
    for cue, worth in sorted(by_cue.items(), key=lambda item: (-abs(item[1]), item[0])):
        stem, colon, setting = cue.partition(":")
        if worth:
            sides["passes" if worth > 0 else "fails"][abs(worth)].append(
                spellings.get(stem, stem) + colon + setting
            )
    return {side: {worth: " ".join(cues) for worth, cues in lists.items()} for side, lists in sides.items()}


def as_toml(trap: str, cues: Cues) -> str:
    lines = [tomli_w.dumps({"cues": {trap: {"start": cues.start, "sure": cues.sure}}}).strip()]
    lines += [f"rules.{line}" for line in tomli_w.dumps(cues.rules).splitlines()]
    for side, texts in (("passes", cues.passes), ("fails", cues.fails)):
        for worth, text in texts.items():
            line = f'{side}.{worth} = "{text}"'
            block = f'{side}.{worth} = """\n{textwrap.fill(text, LINE_WIDTH, break_long_words=False)}"""'
            lines.append(line if len(line) <= LINE_WIDTH else block)
    return "\n".join(lines)


def check(
    scene: Scene, key: Key, files: dict[Path, dict[str, list[Reading]]], tuned: dict[str, list[Reading]]
) -> None:
    """Scores each file with cues that were fitted without it."""
    tally: Counter[tuple[str, str]] = Counter()
    for path in files:
        others = [by_trap for other, by_trap in files.items() if other != path]
        assessor = Assessor(scene, key.model_copy(update={"cues": fit_all(key, [tuned, *others])}))
        for row in (row for row in read_rows([path]) if row["trap"] in tuned):
            outcome = assessor.assess(key.trap_by_id[row["trap"]].turn, row["reply"]).outcomes[row["trap"]]
            right = outcome.score == row["label"]
            for group in (path.name, row["trap"], "all"):
                counts = {"replies": 1, "right": right, "sure": outcome.sure, "both": right and outcome.sure}
                tally.update({(group, name): count for name, count in counts.items()})
    for group in (*(path.name for path in files), *tuned, "all"):
        replies, right, sure, both = (tally[group, name] for name in ("replies", "right", "sure", "both"))
        print(
            f"{group:32} {replies:5} replies, right {right / max(replies, 1):.1%}, "
            f"sure {sure / max(replies, 1):.1%}, right when sure {both / max(sure, 1):.1%}"
        )


def fit_all(key: Key, sets: list[dict[str, list[Reading]]]) -> dict[str, Cues]:
    data = {trap: [reading for by_trap in sets for reading in by_trap[trap]] for trap in sets[0]}
    return {trap: fit(key.trap_by_id[trap], found) for trap, found in data.items() if found}


def key_without_cues(key_path: Path) -> tuple[Key, Path, str]:
    """The key, the file that its cues go to, and the text to keep above them."""
    # The old cues are dropped unread: they may name a rule or a list that is gone.
    written = read_toml_text(key_path).partition(HEADING)[0].rstrip()
    table = parse_toml(written, str(key_path))
    names = part_names(table, key_path)
    cues_part = next((name for name in names if PureWindowsPath(name).name == "cues.toml"), None)
    key, _ = merged_key(table | {"include": [name for name in names if name != cues_part]}, key_path)
    if key.cues:
        raise InputError(f"{key_path}: cues: these do not stand where this tool writes them; remove them")
    return (key, place_of_part(cues_part, key_path), "") if cues_part else (key, key_path, written)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scene", help="a built-in scene's id, or a scene file")
    parser.add_argument("files", nargs="+", type=Path, help="replies that the rules were not tuned on")
    parser.add_argument("--tuned", nargs="+", type=Path, default=[], help="replies that they were tuned on")
    parser.add_argument("--check", action="store_true", help="write nothing; hold out each file in turn")
    options = parser.parse_args()
    scene_path = find_scene(options.scene, Path.cwd())
    scene, _ = read_scene(scene_path)
    key_path = find_key(scene_path, scene.id) or parser.error(f"{scene_path} has no key")
    key, target, kept_text = key_without_cues(key_path)
    assessor = Assessor(scene, key)

    def by_trap(paths: list[Path], trust: float = 1) -> dict[str, list[Reading]]:
        rows = read_rows(paths)
        return {trap.id: readings(assessor, trap, rows, trust) for trap in key.traps if trap.rules}

    tuned = by_trap(options.tuned, TUNED_TRUST)
    files = {path: by_trap([path]) for path in options.files}
    if options.check:
        check(scene, key, files, tuned)
    elif fitted := fit_all(key, [tuned, *files.values()]):
        tables = (as_toml(trap, cues) for trap, cues in fitted.items())
        write_text(target, "\n\n".join([kept_text, HEADING, *tables]).lstrip() + "\n")
    else:
        raise InputError("no reply is for a trap with rules, so there is nothing to fit")


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
