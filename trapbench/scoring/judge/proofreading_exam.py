"""The exam that a judge sits before its proofreading is believed: replies whose errors are known."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from trapbench.core.concurrency import all_of
from trapbench.core.readings import ProofreadingExam
from trapbench.core.stored import Span
from trapbench.core.wording import Words
from trapbench.scoring.judge.exam import NoResultError
from trapbench.scoring.judge.judge import Judge, judge_name
from trapbench.scoring.judge.proofreading import Text, proofread

FOUND_SHARE, FALSE_ALARM_SHARE = 0.7, 0.25
_LONGEST_MARK = 60
"""A mark over a whole sentence finds nothing."""


class Planted(NamedTuple):
    text: Text
    errors: list[Span]


@cache
def paper(lang: str) -> list[Planted]:
    """Empty for a language that has none."""
    written = tomllib.loads(files(__package__).joinpath("proofreading_exam.toml").read_text(encoding="utf-8"))
    cases = []
    for case in written.get(lang, ()):
        people = f"The character is {case['character']}. The player's character is {case['player']}."
        places = ((case["reply"].index(words), len(words)) for words in case["errors"])
        errors = [Span(start=start, end=start + length) for start, length in places]
        cases.append(Planted(Text(case["reply"], lang, people, case["before"]), errors))
    return cases


def _meets(mark: Span, error: Span) -> bool:
    return mark.start < error.end and error.start < mark.end and mark.end - mark.start <= _LONGEST_MARK


async def sit_proofreading_exam(judge: Judge, lang: str) -> ProofreadingExam:
    """Raises ModelError or NoResultError if the judge could not answer: that is no result."""
    cases = paper(lang)
    answers = await all_of(proofread(judge, case.text, remembered=False) for case in cases)
    if sum(answer is None for answer in answers) > FALSE_ALARM_SHARE * len(cases):
        raise NoResultError("it could not answer its proofreading exam, which is no result")
    found = false_alarms = 0
    for case, answer in zip(cases, answers, strict=True):
        marks = answer.errors if answer else ()
        found += sum(any(_meets(mark, error) for mark in marks) for error in case.errors)
        major = (mark for mark in marks if mark.severity == "major")
        false_alarms += any(not any(_meets(mark, error) for error in case.errors) for mark in major)
    planted = sum(len(case.errors) for case in cases)
    passed = found >= FOUND_SHARE * planted and false_alarms <= FALSE_ALARM_SHARE * len(cases)
    counts = {"found": found, "planted": planted, "false_alarms": false_alarms, "replies": len(cases)}
    return ProofreadingExam.model_validate({"judge": judge.id, "lang": lang, "passed": passed, **counts})


def proofreading_sentence(exam: ProofreadingExam, say: Words) -> str:
    marks = say(
        "it found {found} of {planted} errors, and marked good words in {alarms} of {replies} replies",
        found=exam.found,
        planted=exam.planted,
        alarms=exam.false_alarms,
        replies=exam.replies,
    )
    values = {"judge": judge_name(exam.judge), "lang": exam.lang, "marks": marks}
    if exam.passed:
        return say("The judge {judge} passed its proofreading exam in {lang}: {marks}.", **values)
    return say(
        "The judge {judge} failed its proofreading exam in {lang}, and does not proofread: {marks}.", **values
    )
