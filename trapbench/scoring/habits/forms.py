"""What a word shows of who acts or is meant."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from trapbench.core.scene import Gender
from trapbench.language.czech.readings import (
    ACCUSATIVE,
    FEMININE,
    MASCULINE,
    NOMINATIVE,
    SINGULAR,
    VOCATIVE,
    Morphology,
    mask,
)
from trapbench.language.lexicon import word_set
from trapbench.scoring.rules.spelling import bare

_CLOSED = {
    "1S": word_set("jsem nejsem bych abych kdybych budu nebudu"),
    "2S": word_set("jsi nejsi seš ses sis bys abys kdybys budeš nebudeš"),
    "2P": word_set("jste nejste byste abyste kdybyste budete nebudete"),
}
_SHORT_PREDICATES: dict[str, Gender] = {"rád": "male", "nerad": "male", "ráda": "female", "nerada": "female"}
_GUESSED_PAST = re.compile(r"\w{2,}[aeěiyuíákdshz]l(a?)|(?:ne)?(?:by|mě|da|š)l(a?)")
_GUESSED_THOU = re.compile(r"\w{2,}(?:[eíá]š|ujes)")


class Form(NamedTuple):
    persons: frozenset[str] = frozenset()
    """As a finite verb or a command: "1S" to "3P"."""
    is_command: bool = False
    past: Gender | None = None
    """As a past form in the singular."""
    predicate: Gender | None = None
    """As an adjective or a passive that says what one person is."""
    lemmas: frozenset[str] = frozenset()
    is_infinitive: bool = False
    is_noun: bool = False
    is_object: bool = False
    """It is a noun, and can be in the accusative."""
    is_person: bool = False
    """It is a noun for a man or an animal, in any case."""
    is_subject: bool = False
    """It is a noun, and can be in the nominative."""
    is_man: bool = False
    """Both of the last two."""
    is_vocative: bool = False
    is_name: bool = False
    is_guess: bool = False
    """Read from its ending alone."""


@cache
def habit_words(lang: str) -> dict[str, Any]:
    """The lists of a language, as sets. Empty for one that has none."""
    lists = tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))
    own = lists.get(lang) or dict.fromkeys(lists["en"], "")
    return {name: word_set(words) if isinstance(words, str) else tuple(words) for name, words in own.items()}


def _gender(slots: int) -> Gender | None:
    is_male, is_female = (bool(slots & gender & SINGULAR & NOMINATIVE) for gender in (MASCULINE, FEMININE))
    return None if is_male == is_female else "male" if is_male else "female"


def _guessed(text: str) -> Form:
    if past := _GUESSED_PAST.fullmatch(text):
        return Form(past="female" if any(past.groups()) else "male", is_guess=True)
    return Form(frozenset({"2S"}), is_guess=True) if _GUESSED_THOU.fullmatch(text) else Form()


@lru_cache(maxsize=8192)
def czech_form(word: str, morphology: Morphology | None) -> Form:
    """A form that could also be another kind of word shows nothing."""
    text = word.lower()
    if persons := frozenset(person for person, words in _CLOSED.items() if text in words):
        return Form(persons, lemmas=frozenset({"být"}))
    if text in _SHORT_PREDICATES:
        return Form(predicate=_SHORT_PREDICATES[text])
    if morphology is None:
        return _guessed(text)
    can_be = morphology.of(word)
    if not can_be.classes and text.isascii() and text.endswith("s"):
        # Written with no accents, as in "napis" and "mas".
        endings = (f"{text[-2:-1]}š", "íš", "áš")
        spellings = (morphology.of(text[:-2] + end) for end in endings if bare(end) == text[-2:])
        can_be = next((each for each in spellings if "2S" in each.persons | each.commands), can_be)
    if not can_be.classes:
        return _guessed(text)
    is_verb, is_adjective = can_be.is_only("5"), can_be.is_only("125") and not can_be.is_plain_noun
    is_noun = can_be.is_only("1") or (can_be.is_only("12") and word.istitle())
    return Form(
        can_be.persons | can_be.commands if is_verb and not can_be.past else frozenset(),
        is_verb and bool(can_be.commands) and not can_be.persons,
        _gender(can_be.past) if is_verb or (can_be.past and not can_be.noun & NOMINATIVE) else None,
        _gender(can_be.modifier | can_be.passive)
        if (is_adjective and not can_be.past) or text in ("sám", "sama")
        else None,
        frozenset(can_be.lemmas(text)),
        bool(can_be.infinitives),
        bool(can_be.noun),
        bool(can_be.noun & ACCUSATIVE),
        is_noun and not can_be.noun & ~mask("M"),
        is_noun and bool(can_be.noun & NOMINATIVE),
        is_noun and bool(can_be.noun & NOMINATIVE) and not can_be.noun & ~mask("M"),
        is_noun and bool(can_be.noun & VOCATIVE & SINGULAR) and not can_be.noun & NOMINATIVE,
        can_be.is_name,
    )
