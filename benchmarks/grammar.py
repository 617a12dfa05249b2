"""How many faults of each kind the grammar rules find.

    python benchmarks/grammar.py SENTENCES.conllu     one word of each sentence is changed, by its tree
    python benchmarks/grammar.py FAULTS.jsonl         rows with `kind`, `text`, `wrong` and `right`

A few changes leave good Czech, so the first figure is a lower bound. With --misses, each miss is listed.
"""

import argparse
import asyncio
import json
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from trapbench.language.checker import Checker
from trapbench.language.czech.dictionary import dictionary
from trapbench.language.czech.download import fetch_dictionary

ENDINGS = [
    "",
    "a",
    "e",
    "ě",
    "o",
    "ý",
    "á",
    "é",
    "í",
    "ou",
    "ého",
    "ém",
    "ým",
    "ému",
    "ek",
    "ec",
    "en",
    "ce",
    "ka",
]


class Node(NamedTuple):
    form: str
    part: str
    features: str
    head: int
    relation: str
    gap: str


class Fault(NamedTuple):
    kind: str
    text: str
    start: int
    end: int
    right: str


def entries(form: str) -> set[tuple[str, str]]:
    """Each lemma and tag."""
    words, found = dictionary(), set()
    for spelling in {form, form.lower()}:
        for entry in words.entries_at(words.node_of(spelling)):
            recipe, tag = entry.split(":")
            found.add((spelling[ord(recipe[0]) - 65 : len(spelling) - ord(recipe[1]) + 65] + recipe[2:], tag))
    return found


def relatives(form: str, *wanted: str) -> list[str]:
    """Other forms of the word, one of whose tags has all these parts."""
    lemmas = {lemma for lemma, _ in entries(form)}
    forms = {form[: len(form) - cut] + ending for cut in range(4) for ending in ENDINGS} - {form}
    fits = (
        other
        for other in forms
        if any(lemma in lemmas and all(part in tag for part in wanted) for lemma, tag in entries(other))
    )
    return sorted(fits)


def changes(node: Node, children: set[str]) -> Iterator[tuple[str, list[str]]]:
    features = dict(feature.split("=") for feature in node.features.split("|") if "=" in feature)
    case = {"Nom": "c1", "Gen": "c2", "Dat": "c3", "Acc": "c4", "Voc": "c5", "Loc": "c6", "Ins": "c7"}.get(
        features.get("Case")
    )
    number = "nP" if features.get("Number") == "Plur" else "nS"
    gender = "gI" if "Fem" in features.get("Gender", "") else "gF"
    if node.part in ("NOUN", "PROPN") and "case" in children and case != "c1":
        yield "nominative after a preposition", relatives(node.form, "k1", "c1", number)
    if node.relation == "amod" and case:
        yield "modifier's gender", relatives(node.form, gender, case, number)
    if features.get("Tense") == "Past" and node.part == "VERB" and "nsubj" in children and number == "nS":
        yield "past verb's gender", relatives(node.form, "mA", gender, number)
    if node.part == "ADJ" and {"cop", "nsubj"} <= children and number == "nS":
        yield "predicate's gender", relatives(node.form, gender, "c1", number)
    if case == "c5" and node.part in ("NOUN", "PROPN"):
        yield "vocative", relatives(node.form, "k1", "c1", number)


def changed_sentences(path: Path) -> Iterator[Fault]:
    chance = random.Random(1)
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines() if line.partition("\t")[0].isdecimal()]
        nodes = [
            Node(r[1], r[3], r[5], int(r[6]) - 1, r[7], "" if "SpaceAfter=No" in r[9] else " ") for r in rows
        ]
        pieces = [node.form + node.gap for node in nodes]
        for place, node in enumerate(nodes):
            children = {other.relation for other in nodes if other.head == place}
            for kind, forms in changes(node, children):
                if forms:
                    before, form = "".join(pieces[:place]), chance.choice(forms)
                    text = before + form + node.gap + "".join(pieces[place + 1 :])
                    yield Fault(kind, text, len(before), len(before) + len(form), "".join(pieces))


def written_faults(path: Path) -> Iterator[Fault]:
    for row in map(json.loads, path.read_bytes().splitlines()):
        start = row["text"].index(row["wrong"])
        yield Fault(row["kind"], row["text"], start, start + len(row["wrong"]), row["right"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    if not asyncio.run(fetch_dictionary()):
        parser.error("the dictionary could not be fetched")
    checker, cases, found, alarms = Checker(), Counter(), Counter(), Counter()
    for fault in (changed_sentences if options.file.suffix == ".conllu" else written_faults)(options.file):
        wrong, right = (
            [f for f in checker.check(text).findings if f.kind == "grammar"]
            for text in (fault.text, fault.right)
        )
        is_found = any(each.start < fault.end and fault.start < each.end for each in wrong)
        cases[fault.kind] += 1
        found[fault.kind] += is_found
        alarms[fault.kind] += bool(right)
        if options.misses and not is_found:
            before = fault.text[max(0, fault.start - 45) : fault.start]
            print(f"{fault.kind}: {before}>{fault.text[fault.start : fault.end + 30]}")
    for kind, count in cases.items():
        print(
            f"{kind:32}{count:6} cases{found[kind] / count:7.0%} found{alarms[kind]:4} alarms on the right "
            "sentence"
        )


if __name__ == "__main__":
    main()
