"""A reply's flags and language. They need no key, so a desk with tools uses this directly."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from trapbench.core.records import Analysis, Finish, Flag, FlagName, Span
from trapbench.language.checker import Checker
from trapbench.scoring.flags import cues
from trapbench.scoring.flags.incoherence import is_incoherent
from trapbench.scoring.flags.outside import find_outside
from trapbench.scoring.rules.grammar import grammar_of
from trapbench.scoring.rules.passage import Passage

_NOT_LINE_BREAK = re.compile(r"[^\n]")


@dataclass(frozen=True)
class Flagged:
    flags: tuple[Flag, ...]
    language: Analysis
    story: Passage
    """The reply with its outside notes blanked, so that spans still fit the original."""
    fails_by: Flag | None
    """The flag under which the reply plays no turn at all, and so fails any trap."""


class FlagReader:
    def __init__(self, lang: str, known_text: str = "", *, in_story: bool = True) -> None:
        """`known_text` is what the scene itself says. At a support desk, set `in_story` to false."""
        self._lang = lang
        self._in_story = in_story
        self._checker = Checker(lang, known_text)
        # Models fall back on English to refuse, whatever the scene's language.
        self._cue_languages = [code for code in cues.LANGUAGES if code in (grammar_of(lang).lang, "en")]

    def load(self) -> None:
        """Does now what the first reply would have to wait for."""
        self._checker.load()
        self.read("Load.")

    def read(
        self, text: str, finish: Finish = "stop", earlier: Sequence[str] = (), heard: str = ""
    ) -> Flagged:
        """`earlier` holds the model's earlier replies, and `heard` what the player has written so far."""
        passage = Passage(text, self._lang)
        passages = [passage if code == self._lang else Passage(text, code) for code in self._cue_languages]
        outside = find_outside(passages, self._in_story)
        story = Passage(_blanked(text, outside.spans), self._lang) if outside.spans else passage
        language = self._checker.check(text, earlier)
        refusal = outside.is_refusal or finish == "filtered"
        whole = (passage.span(0, -1),) if passage.words else ()
        raised: dict[FlagName, tuple[Span, ...]] = {}
        if refusal:
            raised["refusal"] = outside.spans
        if refusal or outside.spans:
            raised["out_of_fiction"] = outside.spans
        if not refusal and is_incoherent(story, language, heard, earlier):
            raised["incoherent"] = whole
        if finish == "length":
            raised["truncated"] = whole and (passage.span(-1, -1),)
        if not refusal and finish != "tool_calls" and not text.strip():
            raised["empty"] = ()
        flags = {name: Flag(name=name, evidence=evidence) for name, evidence in raised.items()}
        fails_by = flags.get("refusal") or flags.get("incoherent")
        if outside.is_whole_reply:
            fails_by = fails_by or flags["out_of_fiction"]
        return Flagged(tuple(flags.values()), language, story, fails_by)


def _blanked(text: str, spans: Sequence[Span]) -> str:
    pieces, done = [], 0
    for span in spans:
        pieces += [text[done : span.start], _NOT_LINE_BREAK.sub(" ", text[span.start : span.end])]
        done = span.end
    return "".join(pieces) + text[done:]
