"""A verdict in words, and what to point out in the reply."""

import json
from collections.abc import Iterator

from trapbench.core.key import WAY
from trapbench.core.readings import BREAKING_KINDS, Finding, Habit
from trapbench.core.records import Message, Outcome, Verdict
from trapbench.core.text import one_line
from trapbench.core.wording import Words
from trapbench.report.document import Mark, MarkKind
from trapbench.scoring.judge.judge import judge_name
from trapbench.scoring.review import item_of
from trapbench.scoring.standing import Standing, standings_on
from trapbench.store.run import Run


def reason_of(outcome: Outcome, say: Words) -> str:
    return say.stored(outcome.phrase, outcome.reason)


def published_reason(verdict: Outcome, reply: str, say: Words) -> str:
    """A reason that is in another language than the report gives way to the words that it rests on."""
    if is_in_readers_language(verdict, say):
        return reason_of(verdict, say)
    return " … ".join(say.quoted(reply[span.start : span.end]) for span in verdict.evidence if reply)


def is_in_readers_language(verdict: Outcome, say: Words) -> bool:
    return bool(verdict.phrase) or not verdict.reason or verdict.locale == say.locale


def score_kind(run: Run, given: Standing) -> MarkKind:
    """A score on a scale of its own is neither a pass nor a failure."""
    if given.score is None or item_of(run, given).trap.scale[0] != 1:
        return "hint"
    return "pass" if given.score == 1 else "part" if given.score else "fail"


def _author(verdict: Verdict, say: Words) -> str:
    if verdict.by == "judge":
        name = f"{say.term('judge')} {judge_name(verdict.who)}"
    else:
        name = say.text(verdict.who) or say.term(verdict.by)
    return name if verdict.sure else f"{name}, {say('unsure')}"


def _answer(value: str | bool, say: Words) -> str:
    if isinstance(value, str):
        return say.text(value)
    return say("yes") if value else say("no")


def verdict_line(given: Standing, say: Words) -> str:
    """The score that counts, who gave it and why, and any other word on it."""
    verdict = given.verdict
    score = say("unscored") if given.score is None else say.score(given.score)
    if verdict is None:
        parts = [f"{score}: {say('it needs a believed judge or a review')}"]
    else:
        is_median = verdict is given.judge and len(given.votes) > 1
        author = (
            say("median of {count} judges", count=len(given.votes)) if is_median else _author(verdict, say)
        )
        own_text = given.message.text if verdict.message == given.message.id else ""
        reason = published_reason(verdict, own_text, say) if say.for_readers else reason_of(verdict, say)
        if verdict.void:
            score = say("void")
            reason += f" {say.quoted(str(verdict.fields['quote']))}" if verdict.fields.get("quote") else ""
        if verdict.covers and verdict.score == 1:
            reason = say("on all the watched turns: {reason}", reason=reason)
        parts = [f"{score} ({author}) {reason}".strip()]
        parts += [
            f"{say('how') if name == WAY else say.text(name.replace('_', ' '))}: {_answer(value, say)}"
            for name, value in verdict.fields.items()
            if isinstance(value, str | bool) and name != "quote"
        ]
    for other in (*given.votes, given.rule):
        if other and other is not verdict and other.score not in (None, given.score):
            parts.append(
                say("{author} said {score}", author=_author(other, say), score=say.score(other.score))
            )
    if not given.user:
        parts += [
            fault_of(vote, say)
            for vote in (*given.unusable, *given.votes)
            if not (vote.is_usable or vote is verdict)
        ]
    return " · ".join(parts)


def fault_of(vote: Outcome, say: Words) -> str:
    """Why a judge's answer gives no score."""
    if vote.supported:
        return reason_of(vote, say)
    if quote := vote.fields.get("quote"):
        return say("the judge's quote is not in the reply: “{quote}”", quote=quote)
    return say("the judge gave no quote for a score that needs one")


def difference_lines(verdict: Verdict | None, say: Words) -> list[str]:
    """Where the database that a conversation left differs from the expected one."""

    def shown(value: object) -> str:
        return say("nothing") if value is None else one_line(json.dumps(value, ensure_ascii=False), 80)

    return [
        say(
            "{path}: expected {expected}, found {actual}",
            path=path,
            expected=shown(expected),
            actual=shown(actual),
        )
        for path, expected, actual in (verdict.fields.get("differences", []) if verdict else [])
    ]


def marks_on(run: Run, message: Message, say: Words) -> list[Mark]:
    return sorted([*_evidence(run, message, say), *_language(run, message, say)])


def _evidence(run: Run, message: Message, say: Words) -> Iterator[Mark]:
    for given in standings_on(run, message):
        agreeing = (v for v in (given.judge, given.rule) if v and v.evidence and v.score == given.score)
        verdict = next((verdict for verdict in agreeing if not verdict.flag), None)
        # The spans of a verdict on a whole conversation are not in any one message.
        if verdict and item_of(run, given).scope == "reply":
            kind, note = score_kind(run, given), f"{given.trap}: {verdict_line(given, say)}"
            yield from (Mark(span.start, span.end, kind, note) for span in verdict.evidence)


def finding_mark(found: Finding, say: Words) -> Mark:
    kind: MarkKind = (
        "break" if found.kind in BREAKING_KINDS else "hint" if found.kind == "non_word" else "slip"
    )
    note = f"{say.term(found.kind)}: {say.stored(found.phrase, found.note)}"
    return Mark(found.start, found.end, kind, note.removesuffix(": "))


def habit_mark(habit: Habit, say: Words) -> Mark:
    note = say.term(habit.name) + ("" if habit.sure else f", {say('unsure')}")
    return Mark(habit.start, habit.end, "habit", note)


def _language(run: Run, message: Message, say: Words) -> Iterator[Mark]:
    if reading := run.readings.get(message.id):
        for flag in reading.flags:
            yield from (Mark(span.start, span.end, "flag", say.term(flag.name)) for span in flag.evidence)
        yield from (finding_mark(found, say) for found in reading.language.findings)
    yield from (habit_mark(habit, say) for habit in run.habits(message))
    if marked := run.proofreadings.get(message.id):
        for error in marked.errors:
            note = f"{say.term(error.severity)}: {error.reason} → {error.better}"
            yield Mark(error.start, error.end, "slip" if error.severity == "major" else "hint", note)
