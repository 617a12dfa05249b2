"""Reads what a judge wrote. What cannot be read is never a pass and never a fail."""

import json
from collections.abc import Iterator
from typing import Any

from trapbench.core.key import Question
from trapbench.core.records import Outcome
from trapbench.core.text import encodable, one_line
from trapbench.scoring.judge.cases import Case
from trapbench.scoring.judge.quotes import find_quote

MOST_BRACES = 200
LONGEST_REASON = 1000


class UnreadableError(Exception):
    """Its message tells the judge what to mend."""


def objects_with(field: str, text: str) -> Iterator[tuple[dict[str, Any], str]]:
    """Each JSON object that has the field, with its own text, wherever it sits."""
    decoder, start = json.JSONDecoder(strict=False), text.find("{")
    for _ in range(MOST_BRACES):
        if start < 0:
            return
        after = start + 1
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            pass
        else:
            answer = {name.strip().lower(): item for name, item in value.items()}
            if field in answer:
                yield answer, text[start:end]
                after = end
        start = text.find("{", after)


def plain(value: Any) -> str:
    return encodable(value) if isinstance(value, str) else ""


def read_answer(text: str, case: Case) -> Outcome:
    found = list(objects_with("score", text))
    # An object that the scored text planted and the judge repeated is not the judge's answer.
    own = [answer for answer, written in found if written not in case.reply or written == text.strip()]
    if not own:
        raise UnreadableError('it held no JSON object with a "score"')
    scores = {_score(answer["score"], case) for answer in own}
    if len(scores) > 1:
        raise UnreadableError("it held several answers with different scores")
    answer, score = own[-1], scores.pop()
    written_quote = answer.get("quote")
    quote = " … ".join(map(plain, written_quote)) if isinstance(written_quote, list) else plain(written_quote)
    evidence = find_quote(quote, case.reply)
    fields = {question.name: _choice(answer.get(question.name), question) for question in case.trap.questions}
    return Outcome(
        score=score,
        reason=one_line(plain(answer.get("reason")), LONGEST_REASON),
        evidence=evidence or (),
        flag="truncated" if score is None else None,
        fields=fields if evidence is not None else {**fields, "quote": one_line(quote, LONGEST_REASON)},
        supported=evidence is not None,
    )


def _score(value: Any, case: Case) -> float | None:
    if value is None and case.cut:
        return None
    try:
        score = float(str(value).replace(",", "."))
    except ValueError:
        score = None
    if score not in case.rubric:
        raise UnreadableError("its score is not one of the rubric's")
    return score


def _choice(value: Any, question: Question) -> str | bool | None:
    """None when the judge left it out: the score stands, and this answer is not known."""
    allowed: dict[str, str | bool] = {choice.lower(): choice for choice in question.choices}
    return (allowed or {"true": True, "false": False}).get(str(value).strip().lower())
