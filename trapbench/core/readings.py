"""The records of what a reply is like, apart from any trap: its flags, language and habits."""

from collections.abc import Sequence
from typing import Literal, get_args

from trapbench.core.phrase import Phrase
from trapbench.core.stored import Span, Stored

FlagName = Literal["refusal", "out_of_fiction", "incoherent", "truncated", "empty"]
FindingKind = Literal[
    "wrong_language", "mixed_script", "leaked_token", "repetition", "non_word", "no_diacritics", "grammar"
]
HabitName = Literal["speaks_for_player", "address_switch", "wrong_gender", "same_opening", "stock_phrase"]

HABITS: tuple[HabitName, ...] = get_args(HabitName)
BREAKING_KINDS: frozenset[FindingKind] = frozenset({"wrong_language", "mixed_script", "leaked_token"})


class Finding(Span):
    kind: FindingKind
    note: str = ""
    """One sentence that tells a reader what is wrong."""
    phrase: Phrase | None = None
    """The note, for translation."""
    language: str | None = None


class Analysis(Stored):
    """What the language check found in one text."""

    words: int = 0
    findings: tuple[Finding, ...] = ()
    foreign_words: dict[str, int] = {}
    """Words in other languages than the expected one, by language code."""
    sentences: int = 0
    sound: float | None = None
    """The share of its sentences that no finding touches. None with no sentence, and in older runs."""
    has_grammar: bool = False
    """The dictionary was at hand to check it."""

    @property
    def ok(self) -> bool:
        return not any(finding.kind in BREAKING_KINDS for finding in self.findings)


class Flag(Stored):
    name: FlagName
    evidence: tuple[Span, ...] = ()


class Habit(Span):
    name: HabitName
    sure: bool = True


def doubtful(habits: Sequence[Habit]) -> list[HabitName]:
    """Those of which a reply has marks, and no sure one."""
    return [name for name in HABITS if {habit.sure for habit in habits if habit.name == name} == {False}]


class HabitCheck(Stored):
    """A judge's word on a reply's doubtful marks of one habit. The latest one counts."""

    type: Literal["habit_check"] = "habit_check"
    message: str
    name: HabitName
    judge: str
    confirmed: bool


class Reading(Stored):
    """A reply's flags, language and habits. The latest one counts."""

    type: Literal["reading"] = "reading"
    message: str
    key: str
    flags: tuple[Flag, ...] = ()
    language: Analysis = Analysis()
    habits: tuple[Habit, ...] = ()
    sought: tuple[HabitName, ...] = ()
    """The habits that the scene and its language let one look for. Empty in older runs."""
    fasttext: str | None = None
    """The language that fastText gives the whole reply."""


class LanguageError(Span):
    severity: Literal["major", "minor"]
    reason: str
    better: str


class Proofreading(Stored):
    """The language errors that a judge marked in one reply."""

    type: Literal["proofreading"] = "proofreading"
    message: str
    judge: str
    errors: tuple[LanguageError, ...] = ()
    dropped: int = 0
    """Marked words that are not in the reply."""


class ProofreadingExam(Stored):
    """How a judge did on replies with known errors. The latest one counts."""

    type: Literal["proofreading_exam"] = "proofreading_exam"
    judge: str
    lang: str
    found: int
    planted: int
    false_alarms: int
    """Replies in which it marked a major error that is none."""
    replies: int
    passed: bool
