"""Who judged a run, and how their verdicts stand to one another and to the contestants."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from trapbench.analysis.results import Results
from trapbench.analysis.rows import Row
from trapbench.core.records import SHARED_SAMPLE, Exam, Verdict
from trapbench.scoring.review import agreement_with_user, item_of, standings
from trapbench.scoring.standing import is_believed
from trapbench.store.run import Run

_FAMILIES = (
    "claude|sonnet|opus|haiku|fable|mythos",
    "deepseek",
    r"gpt|chatgpt|o\d",
    "gemini|gemma",
    "qwen|qwq",
    "mistral|ministral|mixtral|magistral|devstral|codestral",
    *("llama", "phi", "smollm", "glm", "kimi", "grok", "command|aya", "granite", "olmo", "minimax"),
)


def _bare_name(model: str) -> str:
    """Without the provider, owner, quantisation and punctuation by which one model goes in several places."""
    name = re.split(r"[/\\]", model.partition(":")[2].lower())[-1]
    return re.sub(r"[-_.:](gguf|latest|free|i?q\d\w*|b?f16)(?![a-z\d])", "", name)


def is_same_model(one: str, other: str) -> bool:
    return re.sub(r"\W|_", "", _bare_name(one)) == re.sub(r"\W|_", "", _bare_name(other))


def is_same_family(one: str, other: str) -> bool:
    def family(model: str) -> str | None:
        name = _bare_name(model)
        return next((names for names in _FAMILIES if re.search(rf"(?<![a-z])({names})(?![a-z])", name)), None)

    return is_same_model(one, other) or (family(one) is not None and family(one) == family(other))


def current_exams(run: Run) -> list[Exam]:
    keys = {keyed.key.digest for keyed in run.setup.scenes.values()}
    return [exam for exam in run.exams.values() if exam.key in keys]


def related_judges(row: Row) -> list[Exam]:
    """Believed judges that are this row's model, or of its family."""
    row_key, model = row.configuration.key.digest, row.configuration.spec.model
    exams = (exam for run in row.runs for exam in run.exams.values())
    return [
        exam for exam in exams if exam.key == row_key and exam.believed and is_same_family(exam.model, model)
    ]


class Overruled(NamedTuple):
    row: Row
    sample: int
    """As the row counts them, which is not as its run does where several are merged."""
    rule: Verdict
    judge: Verdict


def overruled(results: Results) -> Iterator[Overruled]:
    """Replies to which the judge gave another score than the rules."""
    places = {
        (sample.run, sample.configuration.id, number): (row, place)
        for row in results.rows
        for place, sample in reversed(list(enumerate(row.samples, 1)))
        for number in (sample.number, SHARED_SAMPLE)
    }
    for run in (run for run in results.runs if run.exams):
        for given in standings(run):
            place = places.get((run, given.message.configuration, given.message.sample))
            if place and given.judge and given.rule and given.rule.score not in (None, given.judge.score):
                yield Overruled(*place, given.rule, given.judge)


def review_agreement(results: Results) -> dict[str, tuple[int, int]]:
    """For the rules and the judge: on how many of how many reviewed replies they gave the user's score."""
    counts: dict[str, tuple[int, int]] = {}
    for run in results.runs:
        for author, (agreed, compared) in agreement_with_user(run).items():
            before = counts.get(author, (0, 0))
            counts[author] = before[0] + agreed, before[1] + compared
    return counts


def judge_agreement(results: Results) -> dict[tuple[str, str, str], tuple[int, int]]:
    """For two judges and a trap: on how many of how many replies they gave one score."""
    agreed: Counter[tuple[str, str, str]] = Counter()
    compared: Counter[tuple[str, str, str]] = Counter()
    for run in (run for run in results.runs if len(run.exams) > 1):
        for given in standings(run):
            key = run.configuration_of(given.message).key.digest
            scores = {
                verdict.who: verdict.score
                for verdict in run.verdicts(given.message).get(given.trap, ())
                if verdict.by == "judge" and verdict.key == key
                if verdict.is_usable and is_believed(run, verdict.who, key)
            }
            for one, other in combinations(sorted(scores), 2):
                pair = one, other, item_of(run, given).trap.id
                compared[pair] += 1
                agreed[pair] += scores[one] == scores[other]
    return {pair: (agreed[pair], count) for pair, count in compared.items()}
