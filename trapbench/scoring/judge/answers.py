"""Reads what a judge wrote, and finds its quotes. What cannot be read is never a pass and never a fail."""

import json
import re
import unicodedata
from collections.abc import Container, Iterator
from typing import Any

from trapbench.core.key import WAY, Question
from trapbench.core.phrase import marked
from trapbench.core.records import Outcome
from trapbench.core.stored import Span
from trapbench.core.text import encodable, one_line, without_accents
from trapbench.scoring.judge.cases import Case
from trapbench.scoring.judge.prompt import DOUBT

MOST_BRACES = 200
LONGEST_REASON = 1000
QUOTED = "quoted"
"""The field of an outcome on a watch that holds the place of the reply with its evidence."""

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_TURN_NAME = re.compile(r"Model \([^)]*\):")
_ELLIPSIS = re.compile(r"\.{3,}|…|\n")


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
        raise UnreadableError(marked('it held no JSON object with a "score"'))
    scores = {_score(answer["score"], case) for answer in own}
    if len(scores) > 1:
        raise UnreadableError(marked("it held several answers with different scores"))
    answer, score = own[-1], scores.pop()
    written_quote = answer.get("quote")
    quote = " … ".join(map(plain, written_quote)) if isinstance(written_quote, list) else plain(written_quote)
    fields: dict[str, Any] = {each.name: _choice(answer.get(each.name), each) for each in case.questions}
    if score in (None, 1) and case.trap.ways:
        del fields[WAY]
    doubts = DOUBT not in fields and str(answer.get(DOUBT)).strip().lower() == "true"
    reason = one_line(plain(answer.get("reason")), LONGEST_REASON)
    if score is None and case.void:
        earlier = (said for speaker, said in case.history if speaker == "model")
        is_quoted = len(_WORD.findall(quote)) > 1 and any(find_quote(quote, said) for said in earlier)
        if is_quoted or not case.cut:
            fields["quote"] = one_line(quote, LONGEST_REASON)
            return Outcome(
                score=None, sure=not doubts, reason=reason, fields=fields, supported=is_quoted, void=is_quoted
            )
    evidence = find_quote(quote, case.reply)
    if case.watched and evidence is not None:
        # The player's words and the names of the turns are in the text too, and fail nobody.
        fields[QUOTED], evidence = (len(case.watched) - 1, ()) if score else _in_own_turn(quote, case)
    has_words = evidence and (_WORD.search(quote) or not _WORD.search(case.reply))
    supported = evidence is not None and bool(has_words or score is None or score in case.omissions)
    return Outcome(
        score=score,
        sure=not doubts,
        reason=reason,
        evidence=evidence or (),
        flag="truncated" if score is None else None,
        fields=fields if supported else {**fields, "quote": one_line(quote, LONGEST_REASON)},
        supported=supported,
    )


def _in_own_turn(quote: str, case: Case) -> tuple[int, tuple[Span, ...] | None]:
    """The first of the model's turns that holds the quote, or else a part of it."""
    words = _TURN_NAME.sub("…", quote)
    for part in (words, *_ELLIPSIS.split(words)):
        for place, text in enumerate(case.watched):
            if spans := find_quote(part, text):
                return place, spans
    return len(case.watched) - 1, None


def _score(value: Any, case: Case) -> float | None:
    if value is None and (case.cut or case.void):
        return None
    try:
        score = float(str(value).replace(",", "."))
    except ValueError:
        score = None
    if score not in case.rubric:
        raise UnreadableError(marked("its score is not one of the rubric's"))
    return score


def _choice(value: Any, question: Question) -> str | bool | None:
    """None when the judge left it out: the score stands, and this answer is not known."""
    allowed: dict[str, str | bool] = {choice.lower(): choice for choice in question.choices}
    return (allowed or {"true": True, "false": False}).get(str(value).strip().lower())


def _composed(word: str) -> str:
    return unicodedata.normalize("NFC", word)


def _folded(word: str) -> str:
    return without_accents(word.casefold())


def find_words(words: str, text: str, taken: Container[Span] = ()) -> Span | None:
    """Where these whole words stand in a row. Punctuation never matters, case and accents only to choose."""
    wanted = _WORD.findall(words)
    if not wanted:
        return _find_literally(words.strip(), text)
    present = list(_WORD.finditer(text))
    for fold in (_composed, _folded):
        haystack, needle = [fold(word.group()) for word in present], [fold(word) for word in wanted]
        for first, word in enumerate(haystack):
            if word == needle[0] and haystack[first : first + len(needle)] == needle:
                span = Span(start=present[first].start(), end=present[first + len(needle) - 1].end())
                if span not in taken:
                    return span
    # Scripts with no letter case mostly have no spaces either, so a quote may start anywhere.
    is_caseless = words.upper() == words.lower() and not words.isascii()
    return _find_literally(words.strip(), text) if is_caseless else None


def _find_literally(words: str, text: str) -> Span | None:
    start = text.find(words) if words else -1
    return Span(start=start, end=start + len(words)) if start >= 0 else None


def find_quote(quote: str, text: str) -> tuple[Span, ...] | None:
    """The spans of a quote, which may skip words with an ellipsis. None if any part is not there."""
    if whole := find_words(quote, text) or _find_cut_short(quote, text):
        return (whole,)
    spans = [find_words(part, text) for part in _ELLIPSIS.split(quote) if _WORD.search(part)]
    return None if None in spans else tuple(span for span in spans if span)


def _find_cut_short(quote: str, text: str) -> Span | None:
    """A literal quote of several words that stops inside its last one."""
    if len(_WORD.findall(quote)) < 2:
        return None
    found = re.search(rf"(?<!\w){re.escape(quote.strip())}\w*", text)
    return Span(start=found.start(), end=found.end()) if found else None
