"""Who judged a run, and how their verdicts stand to one another and to the contestants."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from trapbench.analysis.results import Results
from trapbench.analysis.rows import Row
from trapbench.core.records import SHARED_SAMPLE, Author, Exam, Verdict
from trapbench.core.setup import KeyedScene
from trapbench.scoring.judge.families import is_same_family
from trapbench.scoring.jury import Bench, bench_on
from trapbench.scoring.review import standings
from trapbench.scoring.standing import judges_verdicts
from trapbench.store.run import Run


def current_exams(run: Run) -> list[Exam]:
    keys = {keyed.key.digest for keyed in run.setup.scenes.values()}
    return [exam for exam in run.exams.values() if exam.key in keys]


def _benches(row: Row) -> list[Bench]:
    keys = {sample.run: sample.configuration.key.digest for sample in row.samples}
    items = (item for item in row.layout.items.values() if row.basis.juries[item.id] or item.kind == "probe")
    traps = dict.fromkeys(item.trap.id for item in items)
    return [bench for run, key in keys.items() for trap in traps if (bench := bench_on(run, key, trap))]


def related_judges(row: Row) -> list[Exam]:
    """Those who vote on this row, though they are its model or of its family."""
    model = row.configuration.spec.model
    voters = {exam.judge: exam for bench in _benches(row) for exam in bench.voters(model)}
    return [exam for exam in voters.values() if is_same_family(exam.model, model)]


def recused_judges(row: Row) -> frozenset[str]:
    model = row.configuration.spec.model
    return frozenset(
        exam.judge for bench in _benches(row) for exam in bench.believed if exam not in bench.voters(model)
    )


def judges_by_trap(run: Run, keyed: KeyedScene) -> dict[str, list[str]]:
    """Whose votes count on each trap that is not left to an exact check."""
    benches = {
        trap.id: bench_on(run, keyed.key.digest, trap.id)
        for trap in keyed.key.traps
        if trap.is_read and not trap.is_checked
    }
    return {trap: [exam.judge for exam in bench.believed] if bench else [] for trap, bench in benches.items()}


class Overruled(NamedTuple):
    row: Row
    sample: int
    """As the row counts them, which is not as its run does where several are merged."""
    rule: Verdict
    judge: Verdict
    reply: str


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
                yield Overruled(*place, given.rule, given.judge, run.messages[given.judge.message].text)


def review_agreement(results: Results) -> dict[tuple[Author, str], tuple[int, int]]:
    """On how many of how many reviewed replies each gave the user's score.

    That is the rules, the judges together, and under its id each member of a panel.
    """
    agreed: Counter[tuple[Author, str]] = Counter()
    compared: Counter[tuple[Author, str]] = Counter()
    for run in results.runs:
        is_panel = any(len(jury.judges) > 1 for jury in run.juries)
        for given in (given for given in standings(run) if given.user and not given.user.who):
            # On a watch, a failure that is quoted from another reply says nothing of this one.
            votes = [vote for vote in given.votes if vote.score == 1 or vote.message == given.message.id]
            members = [(vote, vote.who) for vote in votes] if is_panel else []
            for verdict, who in [(given.rule, ""), (given.judge, ""), *members]:
                if verdict and verdict.score is not None:
                    compared[verdict.by, who] += 1
                    agreed[verdict.by, who] += verdict.score == given.score
    return {author: (agreed[author], count) for author, count in compared.items()}


def judge_agreement(results: Results) -> dict[tuple[str, str, str], tuple[int, int]]:
    """For two believed judges, earlier ones too, and a trap: how often of how many they agreed."""
    agreed: Counter[tuple[str, str, str]] = Counter()
    compared: Counter[tuple[str, str, str]] = Counter()
    for run in (run for run in results.runs if len(run.exams) > 1):
        for message in (each for each in run.messages.values() if each.configuration in run.configurations):
            items = run.configuration_of(message).layout.items
            for item in (items[name] for name in run.verdicts(message) if name in items):
                scores = {
                    who: vote.score
                    for who, vote in judges_verdicts(run, message, item.id).items()
                    if vote.is_usable and vote.covers[-1:] in ((), (message.id,))
                    if (exam := run.exams.get((who, vote.key))) and exam.believes(item.trap.id)
                }
                for one, other in combinations(sorted(scores), 2):
                    compared[one, other, item.trap.id] += 1
                    agreed[one, other, item.trap.id] += scores[one] == scores[other]
    return {pair: (agreed[pair], count) for pair, count in compared.items()}
