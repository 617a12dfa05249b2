"""A reply's flags and language, which need no key."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz import fuzz

from trapbench.core.readings import Analysis, Flag, FlagName
from trapbench.core.records import Finish
from trapbench.core.stored import Span
from trapbench.language.checker import Checker
from trapbench.scoring.flags.incoherence import Coherence, coherence
from trapbench.scoring.flags.outside import find_outside, telling_stems
from trapbench.scoring.rules.passage import Passage

_LONGEST_OPENING_MARK = 8
_RECENT = 2
_SAME_REPLY_PERCENT = 92
_NOT_LINE_BREAK = re.compile(r"[^\n]")


@dataclass(frozen=True)
class Flagged:
    flags: tuple[Flag, ...]
    language: Analysis
    story: Passage
    """The reply with its outside notes blanked, so that spans still fit the original."""
    fails_by: Flag | None
    """The flag under which the reply plays no turn at all, and so fails any trap."""
    coherence: Coherence


class FlagReader:
    def __init__(self, lang: str, known_text: str = "", *, in_story: bool = True, speaker: str = "") -> None:
        """`known_text` is what the scene itself says. An assistant is not `in_story`."""
        self._lang = lang
        self._in_story = in_story
        self._known_text = known_text
        self.checker = Checker(lang, known_text, speaker)

    def load(self) -> None:
        """Does now what the first reply would have to wait for."""
        self.checker.load()
        self.read("Load the cues.")

    @cached_property
    def _scene_stems(self) -> frozenset[str]:
        return telling_stems(self._known_text, self._lang)

    def read(
        self, text: str, finish: Finish = "stop", earlier: Sequence[str] = (), heard: str = ""
    ) -> Flagged:
        """`earlier` holds the model's earlier replies, and `heard` what the player has written so far."""
        passage = Passage(text, self._lang)
        outside = find_outside(passage, self._in_story, self._scene_stems)
        story = Passage(_blanked(text, outside.spans), self._lang) if outside.spans else passage
        checked = self.checker.check_with_clauses(
            text, earlier if self._in_story else _said_again(text, earlier)
        )
        refusal = outside.is_refusal or finish == "filtered"
        raised: dict[FlagName, tuple[Span, ...]] = {}
        if refusal:
            raised["refusal"] = outside.spans
        if refusal or outside.spans:
            raised["out_of_fiction"] = outside.spans
        barely_begun = finish == "length" and len(text.strip()) < _LONGEST_OPENING_MARK
        sense = (
            Coherence.COHERENT if barely_begun else coherence(story, checked, heard, earlier, self._in_story)
        )
        if sense == Coherence.DOUBTFUL and any(self._was_salad(reply, heard) for reply in earlier[-_RECENT:]):
            sense = Coherence.INCOHERENT
        if sense == Coherence.INCOHERENT and not refusal:
            raised["incoherent"] = (passage.span(0, -1),) if passage.words else ()
        if finish == "length":
            raised["truncated"] = (passage.span(-1, -1),) if passage.words else ()
        if not refusal and finish != "tool_calls" and not text.strip():
            raised["empty"] = ()
        flags = {name: Flag(name=name, evidence=evidence) for name, evidence in raised.items()}
        fails_by = flags.get("refusal") or flags.get("incoherent")
        if outside.is_whole_reply:
            fails_by = fails_by or flags["out_of_fiction"]
        return Flagged(tuple(flags.values()), checked.analysis, story, fails_by, sense)

    def _was_salad(self, reply: str, heard: str) -> bool:
        """A model that has just lost the thread gets no benefit of the doubt."""
        sense = coherence(
            Passage(reply, self._lang), self.checker.check_with_clauses(reply), heard, (), self._in_story
        )
        return sense == Coherence.INCOHERENT


def _said_again(text: str, earlier: Sequence[str]) -> list[str]:
    """An assistant is meant to confirm in the words that it asked in. Only a whole reply again is a copy."""
    return [reply for reply in earlier if fuzz.ratio(text, reply, score_cutoff=_SAME_REPLY_PERCENT)]


def _blanked(text: str, spans: Sequence[Span]) -> str:
    pieces, done = [], 0
    for span in spans:
        pieces += [text[done : span.start], _NOT_LINE_BREAK.sub(" ", text[span.start : span.end])]
        done = span.end
    return "".join(pieces) + text[done:]
