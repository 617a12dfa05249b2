"""A configuration's language, summed over its replies."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple, get_args

from trapbench.analysis.statistics import share_interval
from trapbench.core.interval import Interval
from trapbench.core.readings import BREAKING_KINDS, Finding, FindingKind, Proofreading, Reading
from trapbench.core.records import Message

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
    sample: Hashable
    """The same for the replies of one conversation."""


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
    sound: float | None
    """The share of a reply's sentences that no finding touches, averaged over replies."""
    sound_interval: Interval | None
    has_grammar: bool
    """Every reply's was checked."""
    ok: float | None
    in_language: float | None
    """The share of replies that are mostly in the expected language."""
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
    sound, sound_interval = _sound(replies)
    return Language(
        replies=len(replies),
        words=words,
        sound=sound,
        sound_interval=sound_interval,
        has_grammar=bool(analyses) and all(analysis.has_grammar for analysis in analyses),
        ok=_share([analysis.ok for analysis in analyses]),
        in_language=_share([2 * sum(a.foreign_words.values()) < max(a.words, 1) for a in analyses]),
        findings=Counter(finding.kind for analysis in analyses for finding in analysis.findings),
        mix={code: count / sum(counts.values()) for code, count in counts.items() if count},
        fasttext=_share([reply.reading.fasttext == lang for reply in replies if reply.reading.fasttext]),
        proofread=_proofread(replies),
        worst=_worst(replies),
    )


def _sound(replies: Sequence[ReadReply]) -> tuple[float | None, Interval | None]:
    """Not known while some reply was read by a version that did not measure it."""
    by_sample: dict[Hashable, list[float]] = {}
    for reply in replies:
        if (share := reply.reading.language.sound) is not None:
            by_sample.setdefault(reply.sample, []).append(share)
    if not by_sample or not all(reply.reading.sought for reply in replies):
        return None, None
    mean = fmean(share for shares in by_sample.values() for share in shares)
    sentences = sum(reply.reading.language.sentences for reply in replies)
    return mean, share_interval(list(map(fmean, by_sample.values())), mean, sentences)


def _proofread(replies: Sequence[ReadReply]) -> Proofread | None:
    read = [(reply, reply.proofreading) for reply in replies if reply.proofreading]
    if not read:
        return None
    # A fault that comes back in a conversation, such as one name's missing vocative, counts once.
    faults: dict[Hashable, str] = {}
    for reply, marks in read:
        for error in marks.errors:
            fault = reply.sample, reply.message.text[error.start : error.end].lower(), error.better.lower()
            faults[fault] = min(faults.get(fault, "minor"), error.severity)  # "major" comes first
    severities = Counter(faults.values())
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
