"""The language check beside fastText alone: false alarms, recall and speed.

    python benchmarks/language.py CORPUS.jsonl

Each row has `text`, `lang`, and maybe `kind` and `source`. fastText's figures need its model, in the cache
folder or named by TRAPBENCH_FASTTEXT.
"""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from trapbench.language.checker import Checker
from trapbench.language.fasttext_model import identify

EXPECTED = "cs"
REPLY_WORDS = 80
MOST_REPLIES = 2000
SHORTEST_FOREIGN = 4

Row = dict[str, str]


def replies_a_second(check: Callable[[str], object], replies: list[str]) -> float:
    started = time.process_time()
    for reply in replies:
        check(reply)
    return len(replies) / (time.process_time() - started)


def report_speed(rows: list[Row], checker: Checker, has_fasttext: bool) -> None:
    words = [word for row in rows if row["lang"] == EXPECTED for word in row["text"].split()]
    starts = range(0, len(words) - REPLY_WORDS, REPLY_WORDS)[:MOST_REPLIES]
    replies = [" ".join(words[start : start + REPLY_WORDS]) for start in starts]
    ours = replies_a_second(checker.check, replies)
    print(f"trapbench: {ours:,.0f} replies of {REPLY_WORDS} words a second, each seen for the first time")
    if has_fasttext:
        theirs = replies_a_second(identify, replies)
        print(f"fastText:  {theirs:,.0f}, which is {theirs / ours:.1f} times as many")


def report_accuracy(rows: list[Row], checker: Checker, has_fasttext: bool) -> None:
    groups = defaultdict(list)
    for row in rows:
        if row["lang"] == EXPECTED or checker.check(row["text"]).words >= SHORTEST_FOREIGN:
            groups[row["lang"], row.get("kind", ""), row.get("source", "")].append(row["text"])
    print(f"{'':40}{'rows':>7}{'not ok':>9}{'grammar':>9}{'fastText':>10}")
    for group, texts in sorted(groups.items()):
        analyses = [checker.check(text) for text in texts]
        not_ok = sum(not analysis.ok for analysis in analyses) / len(texts)
        grammar = sum(any(f.kind == "grammar" for f in each.findings) for each in analyses) / len(texts)
        theirs = (
            f"{sum(identify(text) != EXPECTED for text in texts) / len(texts):.2%}" if has_fasttext else "-"
        )
        print(f"{' '.join(group):40.40}{len(texts):7}{not_ok:9.2%}{grammar:9.2%}{theirs:>10}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    rows = [json.loads(line) for line in parser.parse_args().corpus.read_bytes().splitlines() if line.strip()]
    checker = Checker(EXPECTED)
    started = time.process_time()
    checker.load()
    print(f"word lists loaded in {time.process_time() - started:.2f} s")
    has_fasttext = identify("Dobrý den") is not None
    report_speed(rows, checker, has_fasttext)
    report_accuracy(rows, checker, has_fasttext)


if __name__ == "__main__":
    main()
