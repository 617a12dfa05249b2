"""Whether a reply ends with a question."""

import re

from trapbench.core.phrase import phrase
from trapbench.core.records import Outcome
from trapbench.core.stored import Span

_SENTENCE_END = re.compile(r"[.!?？…\n]+[\W_]*(?=\w)")
_FACE = re.compile(r"\s[:;xX]-?[DPp3]\W*$")
_QUESTION = re.compile(r"[?？][\W_]*")
_SPEECH_TAG = re.compile(
    r"""(?:[\w'’]+\.?[ ]){0,3}?
    (?: (?:ze|vy|do|o)?pt[aá] | (?:o|do)?t[aá]ž | řek | řík | prohod | pronesu | pronese | nadhod
      | dod[aá] | zamuml | (?:za)?(?:šept|vrč|bruč|huč) | vyhrk | utrous | houk | štěk | syk
      | nabídn | zavol | zajím | vyzvíd | ask | say | said | [ie]nquir | wonder | demand
      | mutter | murmur | whisper | snap | growl | bark | calls?[ ]out )
    [^"„“”.!?\n]*[\W_]*""",
    re.VERBOSE | re.IGNORECASE,
)


def _sentence_up_to(text: str, end: int) -> Span:
    start = max((found.end() for found in _SENTENCE_END.finditer(text, 0, end)), default=0)
    return Span(start=start, end=len(text))


def check_ending(reply: str) -> Outcome:
    """Nothing but marks, or its speech tag, may follow a question that ends the reply."""
    text = _FACE.sub("", reply.rstrip())
    last = max(_QUESTION.finditer(text), key=re.Match.start, default=None)
    if last and (
        last.end() == len(text) or (_is_quote_end(last[0]) and _SPEECH_TAG.fullmatch(text, last.end()))
    ):
        reason, score, end = phrase("the last sentence is a question"), 0, last.start()
    else:
        reason, score, end = phrase("the last sentence is no question"), 1, len(text)
    return Outcome.because(reason, score=score, exact=True, evidence=(_sentence_up_to(text, end),))


def _is_quote_end(marks: str) -> bool:
    return "\n" not in marks and any(mark in marks for mark in '"“”«»‘’*—–')
