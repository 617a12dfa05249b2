"""The exam that a judge sits before it is believed: the key's labelled examples that it is not shown."""

from collections import Counter
from itertools import zip_longest

from trapbench.core.concurrency import all_of
from trapbench.core.folders import cache_folder
from trapbench.core.key import Key
from trapbench.core.records import Exam
from trapbench.core.setup import KeyedScene
from trapbench.core.wording import Words
from trapbench.scoring.judge.cases import Case, loose_case
from trapbench.scoring.judge.judge import Judge, digest, judge_name
from trapbench.store.judge_cache import JudgeCache

PASS_PERCENT = 80
LOCAL_AT_ONCE = 4


def exam_cases(keyed: KeyedScene) -> list[tuple[Case, float]]:
    """The traps take turns, so that an exam which ends early has still been a fair one."""
    by_trap = [
        [
            (loose_case(keyed, trap, example.reply, example.assertions), example.score)
            for example in trap.examples
            if not example.shown
        ]
        for trap in keyed.key.traps
    ]
    return [item for items in zip_longest(*by_trap) for item in items if item]


def exam_weakness(key: Key) -> str | None:
    """Why the key's exam could not tell a good judge from a bad one."""
    scores = Counter(example.score for trap in key.traps for example in trap.examples if not example.shown)
    if not scores:
        return "the key has no examples for a judge's exam, so only a judge with trust = true is believed"
    if max(scores.values()) * 100 >= PASS_PERCENT * scores.total():
        return (
            "a judge that always gives one score would pass this key's exam; add examples with other scores"
        )
    return None


async def sit_exam(judge: Judge, keyed: KeyedScene) -> Exam:
    """Raises ModelError if the judge cannot be reached: that is no result, and is not remembered."""
    blank = Exam(judge=judge.id, model=judge.spec.model, key=keyed.key.digest)
    if judge.spec.trust:
        return blank.model_copy(update={"trusted": True})
    cases = exam_cases(keyed)
    marks = await _mark(judge, cases)
    passed = bool(cases) and sum(marks) * 100 >= PASS_PERCENT * len(cases)
    return blank.model_copy(update={"agreed": sum(marks), "asked": len(marks), "passed": passed})


async def _mark(judge: Judge, cases: list[tuple[Case, float]]) -> list[bool]:
    """Each mark is remembered by itself, so that after an edit of the key only new examples are asked."""
    remembered = JudgeCache(cache_folder() / "exams.jsonl")
    paper = [(digest(judge.question_id(case), label), case, label) for case, label in cases]
    marks = [mark for question, _, _ in paper if isinstance(mark := remembered.recall(question), bool)]
    waiting = iter([item for item in paper if not isinstance(remembered.recall(item[0]), bool)])

    async def work() -> None:
        for question, case, label in waiting:
            # A local judge is slow, so its exam ends as soon as it can no longer pass.
            if judge.spec.is_local and marks.count(False) * 100 > (100 - PASS_PERCENT) * len(cases):
                return
            outcome = await judge.decide(case)
            marks.append(outcome.supported and outcome.score == label)
            remembered.remember(question, marks[-1])

    await all_of(work() for _ in range(LOCAL_AT_ONCE if judge.spec.is_local else len(cases)))
    return marks


def exam_sentence(exam: Exam, say: Words) -> str:
    judge = judge_name(exam.judge)
    if exam.trusted:
        return say("The judge {judge} is trusted with no exam, as the plan asks.", judge=judge)
    if not exam.asked:
        return say(
            "The judge {judge} is not believed: the key has no examples for its exam. "
            "Add some, or set trust = true.",
            judge=judge,
        )
    values = {"judge": judge, "agreed": exam.agreed, "asked": exam.asked}
    if exam.passed:
        return say(
            "The judge {judge} passed its exam: it agreed with {agreed} of {asked} labelled examples.",
            **values,
        )
    return say(
        "The judge {judge} failed its exam and is not believed: it agreed with {agreed} of {asked} labelled "
        "examples, and needs {needed}.",
        **values,
        needed=say.percent(PASS_PERCENT / 100),
    )
