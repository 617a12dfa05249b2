"""The exam that a judge sits before it is believed: the key's labelled examples that it is not shown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

from trapbench.core.concurrency import all_of
from trapbench.core.key import Key, Story, Trap
from trapbench.core.records import Exam, Marks, Miss, Outcome
from trapbench.core.setup import KeyedScene
from trapbench.core.text import one_line
from trapbench.core.wording import Words
from trapbench.files.kinds import general_exam
from trapbench.scoring.judge.cases import Case, loose_case, story_case
from trapbench.scoring.judge.judge import Judge, judge_name, likeness

PASS_PERCENT = 80
LONGEST_CASE = 60


class Task(NamedTuple):
    case: Case
    label: float
    number: int
    """Among its trap's examples."""
    is_own: bool = True
    """Of the key's own scene, and not of another story."""

    def missed(self, given: Outcome) -> Miss:
        reply = "" if self.is_own else one_line(self.case.reply, LONGEST_CASE)
        return Miss(trap=self.case.trap.id, example=self.number, reply=reply, label=self.label, given=given)


@dataclass(frozen=True)
class Paper:
    """One trap's cases. Traps that have one rubric have one paper."""

    traps: list[str]
    tasks: list[Task]

    def is_passed(self, right: Sequence[bool]) -> bool:
        """Four in five, and half of those with each label, on its own turn and on watched ones."""
        kinds = [(task.label, task.case.watching) for task in self.tasks]
        asked, agreed = Counter(kinds), Counter(compress(kinds, right))
        has_every_score = all(2 * agreed[kind] >= count for kind, count in asked.items())
        return has_every_score and 100 * agreed.total() >= PASS_PERCENT * asked.total()

    def result(self, answers: Sequence[Outcome | None]) -> bool | None:
        """None while the cases with no answer would decide it."""
        pairs = list(zip(self.tasks, answers, strict=True))
        at_best = self.is_passed([_is_right(task, given) or not _has_score(given) for task, given in pairs])
        at_worst = self.is_passed([_is_right(task, given) for task, given in pairs])
        return at_best if at_best == at_worst else None


def _has_score(given: Outcome | None) -> bool:
    return given is not None and (given.score is not None or given.void)


def _is_right(task: Task, given: Outcome | None) -> bool:
    return given is not None and given.supported and given.score == task.label


def _alike_traps(key: Key) -> list[list[Trap]]:
    alike: dict[str, list[Trap]] = {}
    for trap in key.traps:
        if trap.is_read:
            alike.setdefault(str((trap.name, trap.rubric, trap.watch)), []).append(trap)
    return list(alike.values())


def _own_tasks(keyed: KeyedScene, traps: list[Trap]) -> list[Task]:
    return [
        Task(loose_case(keyed, trap, example.reply, example.assertions, example.turn), example.score, number)
        for trap in traps
        for number, example in enumerate(trap.examples, 1)
        if not example.shown
    ]


def _story_tasks(keyed: KeyedScene, trap: Trap, stories: Sequence[tuple[Trap, Story]]) -> list[Task]:
    """Numbered on from the trap's own examples."""
    cases = [
        (story_case(keyed, told.model_copy(update={"id": trap.id}), story, example), example.score)
        for told, story in stories
        for example in story.examples
    ]
    return [Task(*case, number, is_own=False) for number, case in enumerate(cases, len(trap.examples) + 1)]


def _examined_in_general(key: Key) -> list[Trap]:
    """A key with no examples of its own leaves its traps of no kind to cases of many kinds."""
    has_examples = any(not each.shown for trap in key.traps for each in trap.examples)
    return [] if has_examples else [trap for trap in key.traps if trap.is_read and not trap.exam]


def papers(keyed: KeyedScene) -> Iterator[Paper]:
    for traps in _alike_traps(keyed.key):
        stories = [(trap, trap.exam) for trap in traps if trap.exam][:1]
        if tasks := _own_tasks(keyed, traps) + _story_tasks(keyed, traps[0], stories):
            yield Paper([trap.id for trap in traps], tasks)
    if bare := _examined_in_general(keyed.key):
        yield Paper([trap.id for trap in bare], _story_tasks(keyed, bare[0], general_exam(keyed.scene.lang)))


def exam_weaknesses(key: Key) -> Iterator[str]:
    """Where the key's exam could not tell a good judge from a bad one."""
    if general := ", ".join(trap.id for trap in _examined_in_general(key)):
        yield (
            f"a judge sits only a general exam for {general}; examples would examine it on their own rubrics"
        )
        return
    labels = {
        ", ".join(trap.id for trap in traps): {
            each.score
            for trap in traps
            for each in (*trap.examples, *(trap.exam.examples if trap.exam else ()))
            if not each.shown
        }
        for traps in _alike_traps(key)
    }
    if bare := [traps for traps, scores in labels.items() if not scores]:
        yield (
            f"a judge is not examined on {', '.join(bare)}, and is believed there if it passes all the "
            "rest; add examples"
        )
    if flat := [traps for traps, scores in labels.items() if len(scores) == 1]:
        yield (
            f"a judge that always gives one score would pass the exam on {', '.join(flat)}; add examples "
            "with other scores"
        )


class NoResultError(Exception):
    """The judge answered too little of its exam to pass or fail any of it."""


async def sit_exam(judge: Judge, keyed: KeyedScene) -> Exam:
    """Raises ModelError or NoResultError if the judge could not answer: that is no result."""
    blank = Exam(judge=judge.id, model=judge.spec.model, key=keyed.key.digest, likeness=likeness(judge.spec))
    if judge.spec.trust:
        return blank.model_copy(update={"trusted": True})
    every = list(papers(keyed))
    if judge.spec.is_local:
        answers = [await _answer(judge, paper) for paper in every]
    else:
        answers = await all_of(_answer(judge, paper) for paper in every)
    marks: dict[str, Marks] = {}
    missed, asked = [], 0
    for paper, given in zip(every, answers, strict=True):
        marked = [(task, outcome) for task, outcome in zip(paper.tasks, given, strict=True) if outcome]
        wrong = [task.missed(outcome) for task, outcome in marked if not _is_right(task, outcome)]
        own = Marks(agreed=len(marked) - len(wrong), asked=len(marked), passed=paper.result(given))
        marks |= dict.fromkeys(paper.traps, own)
        missed += wrong
        asked += own.asked
    if marks and all(own.passed is None for own in marks.values()):
        cause = next(miss.given.reason for miss in missed if not _has_score(miss.given))
        raise NoResultError(f"it could not answer its exam, which is no result. {cause}")
    passed = bool(marks) and all(own.passed for own in marks.values())
    result = {"agreed": asked - len(missed), "asked": asked, "passed": passed}
    return blank.model_copy(update={**result, "traps": marks, "missed": tuple(missed)})


async def _answer(judge: Judge, paper: Paper) -> list[Outcome | None]:
    """Only a passed paper is remembered, so a failed one is sat again in full, its right answers too."""
    answers = [judge.recall(task.case) for task in paper.tasks]
    if paper.result(answers) is False:  # its labels were edited
        answers = [None] * len(answers)
    unasked = [place for place, given in enumerate(answers) if given is None]

    async def ask(place: int) -> None:
        case = paper.tasks[place].case
        answers[place] = await judge.decide_anew(replace(case, conversation=f"exam|{case.trap.id}"))

    # The first fills the server's cache with the history that all share. A local judge is slow, so it
    # takes one at a time, and its paper ends as soon as it is failed.
    alone = len(unasked) if judge.spec.is_local else 1
    for place in unasked[:alone]:
        if not judge.spec.is_local or paper.result(answers) is not False:
            await ask(place)
    await all_of(map(ask, unasked[alone:]))
    if paper.result(answers):
        for place in unasked:
            if given := answers[place]:
                judge.remember(paper.tasks[place].case, given)
    return answers


def exam_sentence(exam: Exam, say: Words) -> str:
    judge = judge_name(exam.judge)
    if exam.trusted:
        return say("The judge {judge} is trusted with no exam, as the plan asks.", judge=judge)
    if not exam.asked:
        fact = say("The judge {judge} is not believed: the key has no examples for its exam.", judge=judge)
        return say.advised(fact, say("Add some, or set trust = true."))
    values = {"judge": judge, "agreed": exam.agreed, "asked": exam.asked}
    if exam.passed:
        return say(
            "The judge {judge} passed its exam: it agreed with {agreed} of {asked} labelled examples.",
            **values,
        )

    def traps(passed: bool | None) -> str:
        found = (
            f"{trap} ({own.agreed}/{own.asked})" for trap, own in exam.traps.items() if own.passed is passed
        )
        return say.listed(found)

    parts = []
    if not traps(True) and not traps(None):
        parts.append(
            say(
                "The judge {judge} failed its exam and is not believed: it agreed with {agreed} of {asked} "
                "labelled examples.",
                **values,
            )
        )
    elif failed := traps(False):
        parts.append(
            say(
                "The judge {judge} failed its exam on these traps, and is not believed on them: {traps}.",
                judge=judge,
                traps=failed,
            )
        )
    if unanswered := traps(None):
        parts.append(
            say(
                "The judge {judge} could not answer its exam on these traps, and does not score them: "
                "{traps}.",
                judge=judge,
                traps=unanswered,
            )
        )
    return say.advised(" ".join(parts), say("“trapbench score RUN” examines it again."))
