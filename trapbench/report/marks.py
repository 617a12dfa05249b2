"""What to point out in a reply's text, for the app and the HTML report."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from trapbench.core.records import BREAKING_KINDS, Finding, Message, Verdict
from trapbench.core.wording import Words
from trapbench.scoring.judge.judge import judge_name
from trapbench.scoring.standing import Standing, standing
from trapbench.store.run import Run

MarkKind = Literal["pass", "part", "fail", "flag", "break", "slip", "hint"]


class Mark(NamedTuple):
    start: int
    end: int
    kind: MarkKind
    note: str


def standings_on(run: Run, message: Message) -> list[Standing]:
    """The traps of the reply's turn, and any other that has a verdict on it."""
    row = run.configurations[message.configuration]
    own = [] if row.scene.desk or message.role != "model" else row.key.traps
    traps = [trap.id for trap in own if trap.turn == message.turn and message.branch != "takeover"]
    items = (standing(run, message, trap) for trap in dict.fromkeys([*traps, *run.verdicts(message)]))
    return [item for item in items if item.trap in traps or item.verdict]


def score_kind(score: float | None, best: float = 1) -> MarkKind:
    if score is None or best != 1:
        return "hint"
    return "pass" if score == 1 else "part" if score else "fail"


def author_of(verdict: Verdict, say: Words) -> str:
    if verdict.by == "judge":
        return f"{say.term('judge')} {judge_name(verdict.who)}"
    return verdict.who or say.term(verdict.by) + ("" if verdict.sure else f", {say('unsure')}")


def _answer(value: str | bool, say: Words) -> str:
    if isinstance(value, str):
        return value
    return say("yes") if value else say("no")


def verdict_line(item: Standing, say: Words) -> str:
    """The score that counts, who gave it and why, and any other word on it."""
    verdict = item.verdict
    score = say("unscored") if item.score is None else say.score(item.score)
    if verdict is None:
        parts = [f"{score}: {say('it needs a believed judge or a review')}"]
    else:
        parts = [f"{score} ({author_of(verdict, say)}) {verdict.reason}".strip()]
        parts += [
            f"{name.replace('_', ' ')}: {_answer(value, say)}"
            for name, value in verdict.fields.items()
            if isinstance(value, str | bool) and name != "quote"
        ]
    for other in (item.judge, item.rule):
        if other and other is not verdict and other.score not in (None, item.score):
            parts.append(
                say("{author} said {score}", author=author_of(other, say), score=say.score(other.score))
            )
    if item.unusable and not item.user:
        unsupported = say(
            "the judge's quote is not in the reply: “{quote}”", quote=item.unusable.fields.get("quote")
        )
        parts.append(item.unusable.reason if item.unusable.supported else unsupported)
    return " · ".join(parts)


def best_score(run: Run, item: Standing) -> float:
    row = run.configurations[item.message.configuration]
    trap = None if row.scene.desk else row.key.trap_by_id.get(item.trap)
    return trap.scale[0] if trap else 1


def marks_on(run: Run, message: Message, say: Words) -> list[Mark]:
    return sorted([*_evidence(run, message, say), *_language(run, message, say)])


def _evidence(run: Run, message: Message, say: Words) -> Iterator[Mark]:
    # At a desk, a judge's spans are in the whole conversation and not in one message.
    for item in () if run.configurations[message.configuration].scene.desk else standings_on(run, message):
        agreeing = (
            v for v in (item.judge, item.rule) if v and v.evidence and v.score == item.score and not v.flag
        )
        if verdict := next(agreeing, None):
            kind = score_kind(item.score, best_score(run, item))
            for span in verdict.evidence:
                yield Mark(span.start, span.end, kind, f"{item.trap}: {verdict_line(item, say)}")


def finding_mark(found: Finding, say: Words) -> Mark:
    kind: MarkKind = (
        "break" if found.kind in BREAKING_KINDS else "hint" if found.kind == "non_word" else "slip"
    )
    return Mark(found.start, found.end, kind, f"{say.term(found.kind)}: {found.note}".removesuffix(": "))


def _language(run: Run, message: Message, say: Words) -> Iterator[Mark]:
    if reading := run.readings.get(message.id):
        for flag in reading.flags:
            yield from (Mark(span.start, span.end, "flag", say.term(flag.name)) for span in flag.evidence)
        yield from (finding_mark(found, say) for found in reading.language.findings)
    if marked := run.proofreadings.get(message.id):
        for error in marked.errors:
            note = f"{say.term(error.severity)}: {error.reason} → {error.better}"
            yield Mark(error.start, error.end, "slip" if error.severity == "major" else "hint", note)


def pieces(text: str, marks: list[Mark]) -> Iterator[tuple[str, list[Mark]]]:
    """The text cut wherever a mark starts or ends, each piece with the marks over it."""
    cuts = sorted(
        {0, len(text), *(min(place, len(text)) for mark in marks for place in (mark.start, mark.end))}
    )
    starting: dict[int, list[Mark]] = {}
    for mark in marks:
        starting.setdefault(mark.start, []).append(mark)
    open_marks: list[Mark] = []
    for start, end in pairwise(cuts):
        open_marks = [mark for mark in (*open_marks, *starting.get(start, ())) if mark.end > start]
        yield text[start:end], open_marks
