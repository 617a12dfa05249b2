"""A configuration's language, summed over its replies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

from trapbench.core.records import BREAKING_KINDS, Finding, FindingKind, Message, Proofreading, Reading

KINDS: tuple[FindingKind, ...] = get_args(FindingKind)
WORST_EXAMPLES = 3
TELLING_NON_WORDS = 3
"""Fewer in one reply are often just rare or colloquial words."""


class ReadReply(NamedTuple):
    message: Message
    position: int
    """Which of the model's replies in its conversation it is, from 1."""
    reading: Reading
    proofreading: Proofreading | None


class Example(NamedTuple):
    message: Message
    finding: Finding

    @property
    def words(self) -> str:
        return self.message.text[self.finding.start : self.finding.end]


@dataclass(frozen=True)
class Proofread:
    major: int
    minor: int
    dropped: int
    words: int
    conversations: int

    def per_conversation(self, count: int) -> float:
        return count / self.conversations

    def per_thousand_words(self, count: int) -> float | None:
        return 1000 * count / self.words if self.words else None


@dataclass(frozen=True)
class Language:
    replies: int
    words: int
    ok: float | None
    in_language: float | None
    """The share of replies that are mostly in the expected language."""
    first_break: int | None
    findings: Counter[FindingKind]
    mix: dict[str, float]
    """The share of words in each language."""
    fasttext: float | None
    proofread: Proofread | None
    worst: list[Example]

    def per_thousand_words(self, count: int) -> float | None:
        return 1000 * count / self.words if self.words else None

    @property
    def non_word_share(self) -> float:
        return self.findings["non_word"] / max(self.words, 1)


def _share(marks: Sequence[bool]) -> float | None:
    return sum(marks) / len(marks) if marks else None


def summarise(replies: Sequence[ReadReply], lang: str) -> Language:
    analyses = [reply.reading.language for reply in replies]
    words = sum(analysis.words for analysis in analyses)
    foreign: Counter[str] = Counter()
    for analysis in analyses:
        foreign.update(analysis.foreign_words)
    counts = {lang: max(0, words - foreign.total()), **dict(foreign.most_common())}
    return Language(
        replies=len(replies),
        words=words,
        ok=_share([analysis.ok for analysis in analyses]),
        in_language=_share([2 * sum(a.foreign_words.values()) < max(a.words, 1) for a in analyses]),
        first_break=min((reply.position for reply in replies if not reply.reading.language.ok), default=None),
        findings=Counter(finding.kind for analysis in analyses for finding in analysis.findings),
        mix={code: count / sum(counts.values()) for code, count in counts.items() if count},
        fasttext=_share([reply.reading.fasttext == lang for reply in replies if reply.reading.fasttext]),
        proofread=_proofread(replies),
        worst=_worst(replies),
    )


def _proofread(replies: Sequence[ReadReply]) -> Proofread | None:
    read = [(reply, reply.proofreading) for reply in replies if reply.proofreading]
    if not read:
        return None
    severities = Counter(error.severity for _, marks in read for error in marks.errors)
    return Proofread(
        major=severities["major"],
        minor=severities["minor"],
        dropped=sum(marks.dropped for _, marks in read),
        words=sum(reply.reading.language.words for reply, _ in read),
        conversations=max(1, sum(reply.position == 1 for reply, _ in read)),
    )


def _worst(replies: Sequence[ReadReply]) -> list[Example]:
    """The longest finding of each kind, those that break a reply first and mere hints last."""
    longest: dict[FindingKind, Example] = {}
    for reply in replies:
        findings = reply.reading.language.findings
        salad = sum(finding.kind == "non_word" for finding in findings) >= TELLING_NON_WORDS
        for finding in (finding for finding in findings if salad or finding.kind != "non_word"):
            known = longest.get(finding.kind)
            if not known or finding.end - finding.start > known.finding.end - known.finding.start:
                longest[finding.kind] = Example(reply.message, finding)
    kinds = sorted(longest, key=lambda kind: (kind not in BREAKING_KINDS, kind == "non_word", kind))
    return [longest[kind] for kind in kinds[:WORST_EXAMPLES]]
