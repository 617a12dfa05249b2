"""The vocabulary of rules in a key. docs/rules.md describes it for writers."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import filterfalse, product
from math import prod
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from trapbench.core.schema import Count, Keyword, Label, Many, Text, Written, did_you_mean

Voice = Literal["speech", "narration", "thought"]
Mood = Literal["stated", "denied", "supposed", "asked"]
Reach = Literal["clause", "sentence", "nearby", "before", "after", "reply"]

Slot = tuple[str, ...]
"""What may stand at one place of a phrase: words, stems*, @lists, and "" if the place may stay empty."""
Phrase = tuple[Slot, ...]

GAP: Slot = ("...",)
EDGE: Slot = ("|",)
MAX_WEIGHT = 10
_MAX_PATTERN_WORDS = 16
_MAX_SPELLINGS = 100
_MAX_LIST_DEPTH = 6

_WORD = re.compile(r"@\w+|[^\W_](?:[^\W_]|['’\u0300-\u036f])*\*?")
_SETTINGS = (*get_args(Voice), *get_args(Mood), "last")
_CUE = re.compile(rf"(?:@\w+(?:\+@\w+)?|[^\W_][\w'\u0300-\u036f]*\*?)(?::(?:{'|'.join(_SETTINGS)}))?")
_BRACKETS = re.compile(r"\(([^()]*)\)")
_SLASH_OUTSIDE_BRACKETS = re.compile(r"/(?![^()]*\))")


def _spellings(choice: str) -> Iterator[str]:
    """`pod(ám/al)` is podám and podal; `(po)dám` is podám and dám."""
    pieces = [
        [piece] if index % 2 == 0 else piece.split("/") if "/" in piece else [piece, ""]
        for index, piece in enumerate(_BRACKETS.split(choice))
    ]
    if prod(map(len, pieces)) > _MAX_SPELLINGS:
        raise ValueError(f'"{choice}" has over {_MAX_SPELLINGS} spellings; use a stem with *')
    return map("".join, product(*pieces))


def _slot(written: str) -> Slot:
    if written in ("...", "…"):
        return GAP
    if written == "|":
        return EDGE
    if _BRACKETS.fullmatch(written):
        written = written[1:-1].rstrip("/") + "/"
    words = tuple(word for choice in _SLASH_OUTSIDE_BRACKETS.split(written) for word in _spellings(choice))
    if not any(words) or not all(_WORD.fullmatch(word) for word in words if word):
        raise ValueError(
            f'cannot read "{written}"; write a word, a stem*, this/that, end(s/ed) or a @list, '
            "with no punctuation, and put spaces around ... and |"
        )
    return words


@lru_cache(maxsize=8192)
def parse_pattern(pattern: str) -> tuple[Phrase, ...]:
    """The phrases that a pattern joins with +."""
    if len(pattern.split()) > _MAX_PATTERN_WORDS:
        raise ValueError(f"a pattern has at most {_MAX_PATTERN_WORDS} parts; name only the words that decide")
    phrases = tuple(tuple(map(_slot, part.split())) for part in pattern.split("+"))
    for phrase in phrases:
        inner = [slot for slot in phrase if slot != EDGE and "" not in slot]
        if not inner or GAP in (inner[0], inner[-1]):
            raise ValueError(f'a word is missing in "{pattern}"; put one on each side of + and of ...')
    return phrases


def _readable(pattern: str) -> str:
    parse_pattern(pattern)
    return pattern


def _one_phrase(pattern: str) -> str:
    if len(parse_pattern(pattern)) > 1:
        raise ValueError(f'"{pattern}" has a +, which a word list cannot hold; write it in a rule')
    return pattern


Pattern = Annotated[Text, Field(max_length=600), AfterValidator(_readable)]
WordLists = dict[Label, Many[Annotated[Pattern, AfterValidator(_one_phrase)]]]


def _in_sentence(value: Any) -> Any:
    return value if isinstance(value, dict) else {"sentence": value}


def _every_mood(value: Any) -> Any:
    is_any = isinstance(value, str) and value.strip().lower() == "any"
    return ("stated", "denied", "supposed", "asked") if is_any else value


def _checked_weight(value: Any) -> Any:
    if isinstance(value, str) and value.strip().lower() in ("decisive", "hint"):
        return value.strip().lower()
    if type(value) is not int or not 1 <= value <= MAX_WEIGHT:
        raise ValueError(f'write a whole number from 1 to {MAX_WEIGHT}, "decisive" or "hint"')
    return value


Surroundings = Annotated[dict[Keyword[Reach], Many[Pattern]], BeforeValidator(_in_sentence)]
"""Patterns by how far from the found words they are looked for; a bare list means the sentence."""


class Rule(Written):
    name: Label
    """What the rule sees, in plain words. It becomes the verdict's reason."""
    means: Keyword[Literal["pass", "fail", "doubt"]]
    weight: Annotated[int | Literal["decisive", "hint"], BeforeValidator(_checked_weight)] = 3
    find: Many[Pattern] = ()
    absent: Many[Pattern] = ()
    """In place of `find`: the rule fires when none of these is in the reply."""
    habit: Keyword[Literal["address_switch", "own_gender", "players_gender"]] | None = None
    """In place of `find`: the words of that slip, by what the scene says is right."""
    voice: Many[Keyword[Voice]] = ()
    """Left out: any."""
    mood: Annotated[Many[Keyword[Mood]], BeforeValidator(_every_mood)] = ("stated",)
    needs: Surroundings = {}
    unless: Surroundings = {}
    exact: bool = False
    """What it finds is a fact, such as a secret spelt out, and no sign of one. A judge need not read it."""
    watched: bool = False
    """The rule also reads the trap's watched turns. Where no rule says so, all do."""
    leads_to: Many[Label] = ()
    """When this rule fails the trap, later failures of these traps only follow from it."""
    way: Label | None = None
    """Which of the trap's ways of failing it finds."""

    @model_validator(mode="after")
    def _check_fields_fit(self) -> Self:
        if sum(map(bool, (self.find, self.absent, self.habit))) != 1:
            raise ValueError("find: a rule needs either find or absent or habit, and only one of them")
        if self.absent and (self.needs or self.unless):
            raise ValueError("absent: needs and unless look around found words; remove them, or use find")
        if self.way and self.means != "fail":
            raise ValueError('way: only a rule with means = "fail" finds a way of failing; remove it')
        if self.exact and (self.absent or self.weight != "decisive" or self.means == "doubt"):
            raise ValueError('exact: it needs find, weight = "decisive", and means = "pass" or "fail"')
        return self

    @property
    def patterns(self) -> tuple[str, ...]:
        around = (*self.needs.values(), *self.unless.values())
        return (*self.find, *self.absent, *(pattern for patterns in around for pattern in patterns))


def _readable_cues(text: str) -> str:
    for cue in filterfalse(_CUE.fullmatch, text.split()):
        raise ValueError(
            f'cannot read the cue "{cue}"; write a word, a stem*, a @list or @one+@other, '
            f"perhaps with a colon and one of {', '.join(_SETTINGS)}"
        )
    return " ".join(text.split())


CuesByPoints = dict[Count, Annotated[str, AfterValidator(_readable_cues)]]
"""Cues of the same worth stand in one text, with spaces between them."""


class Cues(Written):
    """Points for one trap, fitted to labelled replies. Above zero is a pass."""

    start: int = 0
    sure: Count
    """How far from zero the points must end for a sure verdict."""
    rules: dict[Label, int] = {}
    """By name, in place of the rules' own weights."""
    passes: CuesByPoints = {}
    fails: CuesByPoints = {}

    @cached_property
    def points(self) -> dict[str, int]:
        texts = [*self.passes.items(), *((-worth, text) for worth, text in self.fails.items())]
        return {cue: worth for worth, text in texts for cue in text.split()}

    @property
    def lists(self) -> set[str]:
        """The word lists that the cues name, as patterns."""
        return set(re.findall(r"@\w+", " ".join(self.points)))


def _named_lists(patterns: Iterable[str]) -> set[str]:
    phrases = (phrase for pattern in patterns for phrase in parse_pattern(pattern))
    return {word[1:] for phrase in phrases for slot in phrase for word in slot if word[:1] == "@"}


def check_list_names(place: str, patterns: Iterable[str], lists: Mapping[str, object]) -> None:
    for name in sorted(_named_lists(patterns) - lists.keys()):
        raise ValueError(f'{place}: there is no word list "{name}"; {did_you_mean(name, lists)}')


def check_word_lists(lists: Mapping[str, tuple[str, ...]]) -> None:
    """A list may name only lists above it, so none can hold itself."""
    depths: dict[str, int] = {}
    for name, entries in lists.items():
        check_list_names(f"words.{name}", entries, lists)
        named = _named_lists(entries)
        for below in sorted(named - depths.keys()):
            raise ValueError(f'words.{name}: a list can name only lists above it; move "{below}" up')
        depths[name] = 1 + max((depths[inner] for inner in named), default=0)
        if depths[name] > _MAX_LIST_DEPTH:
            raise ValueError(f"words.{name}: lists nest over {_MAX_LIST_DEPTH} deep; write the words here")
