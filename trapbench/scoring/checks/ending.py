"""Whether a reply ends with a question."""

import re

from trapbench.core.phrase import phrase
from trapbench.core.records import Outcome, Span

_SENTENCE_END = re.compile(r"[.!?…\n]+[\W_]*")
_ENGLISH_TAG = re.compile(r"\w+ (?:ask|say|said|add|mutter|whisper|snap|growl|demand|call|offer)\w*\b")


def _last_sentence(text: str) -> Span:
    """A speech tag, which starts with a small letter or with "I" and a verb of saying, is no new sentence."""
    starts = (end.end() for end in _SENTENCE_END.finditer(text) if not _goes_on(text, end))
    start = max((at for at in starts if at < len(text)), default=0)
    return Span(start=start, end=len(text.rstrip()))


def _goes_on(text: str, end: re.Match[str]) -> bool:
    rest = text[end.end() : end.end() + 40]
    is_quoted = any(mark in end[0] for mark in '"“”«»‘’') and "\n" not in end[0]
    return "\n" not in end[0] and (rest[:1].islower() or (is_quoted and bool(_ENGLISH_TAG.match(rest))))


def check_ending(text: str) -> Outcome:
    last = _last_sentence(text)
    if "?" in text[last.start :]:
        return Outcome.because(
            phrase("the last sentence is a question"), score=0, exact=True, evidence=(last,)
        )
    return Outcome.because(phrase("the last sentence is no question"), score=1, exact=True, evidence=(last,))
