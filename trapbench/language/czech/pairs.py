"""Faults of Czech grammar that two or three neighbouring words prove, with no dictionary."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from trapbench.core.phrase import Phrase, marked, phrase
from trapbench.language.lexicon import word_set
from trapbench.language.words import Mark, Sentence, Word, quoted

# Only where usage agrees. Before other groups of consonants, both forms are in use.
_HARD_OPENINGS = {
    "s": ("s", "z", "čt"),
    "z": ("s", "z", "šk", "št", "šp", "vš", "čt", "tří"),
    "v": ("v", "f", "sv", "st", "sk", "sm", "sp", "šk", "šp", "zd", "zp", "zv", "čt", "třec", "třet", "tříd"),
    "k": ("k", "g", "šk", "zd", "čt", "vš"),
}
_ONE_CONSONANT = re.compile("(?:ch|[bcčdďhjklmnňprřtť])?[aáeéěiíoóuúůyý]")
_EASY_CLUSTER = re.compile("[bpk][rl]")
_VOWEL_BY_CUSTOM = ("měs", "jmé", "jmě", "mě", "prosp")
_NEED_A_VOWEL = word_set("mnou mně mne mě všem všemi vším všeho všech všemu dne dvou čtvrtek tmě jménu")
_CONDITIONAL_ENDINGS = {"jsem": "ch", "jsi": "s", "jsme": "chom", "jste": "ste"}
_AUXILIARIES = word_set("jsem jsi jsme jste bych bys bychom byste")
_CLAUSE_OPENERS = word_set("že když protože proč jak kde co já my vy pak potom")
_GENITIVE = word_set("bez beze do od ode u z ze")
_DATIVE = word_set("k ke kvůli")
_PREPOSITIONS = _GENITIVE | _DATIVE | word_set("v ve na o po pro při před přes s")
_NEVER_AFTER_PREPOSITION = word_set("já on my vy ho mu jemu")
_NOMINATIVE_OR_ACCUSATIVE = word_set("můj tvůj svůj náš váš moje tvoje svoje ten tento tato toto")
_SUBJECT_VERBS = {"já": "jsem", "my": "jsme", "vy": "jste"}
_SMALL_PLURALS = word_set("roky dny týdny měsíce hodiny minuty koruny")


class _Pair(NamedTuple):
    """Two words with only a space between them, in lower case, and their neighbours in the clause."""

    before: str
    first: str
    second: str
    after: str
    opens_clause: bool
    is_in_name: bool
    """The second word is an abbreviation or starts a longer name, which may not decline."""


def _vocalisation(pair: _Pair) -> Phrase | None:
    is_hard_to_say = pair.second.startswith(_HARD_OPENINGS[pair.first]) or pair.second in _NEED_A_VOWEL
    is_hard_to_say |= pair.first == "z" and pair.second in ("které", "kterého", "kterých")
    if is_hard_to_say and pair.second != "sebou" and not pair.is_in_name:
        return phrase('needs the preposition with its vowel, "{right}"', right=f"{pair.first}e")
    return None


def _needless_vowel(pair: _Pair) -> Phrase | None:
    short = pair.first[0]
    opening = _ONE_CONSONANT.match(pair.second) or _EASY_CLUSTER.match(pair.second)
    is_easy = opening and not pair.second.startswith((*_HARD_OPENINGS[short], *_VOWEL_BY_CUSTOM))
    # After a comma, "ze" is "že" without its accent.
    if is_easy and not pair.is_in_name and not (pair.first == "ze" and pair.opens_clause):
        return phrase('needs the preposition without its vowel, "{right}"', right=short)
    return None


def _conditional(pair: _Pair) -> Phrase | None:
    if pair.second in _CONDITIONAL_ENDINGS:
        return phrase('should be one word, "{right}"', right=pair.first + _CONDITIONAL_ENDINGS[pair.second])
    return None


def _clitic_order(pair: _Pair) -> Phrase | None:
    follows_first_place = pair.before in _CLAUSE_OPENERS or pair.before.endswith(("al", "il", "ala", "ila"))
    is_copula = pair.after.startswith(("jist", "vědom"))
    if pair.second in _AUXILIARIES and follows_first_place and not is_copula:
        return phrase('should be in the order "{right}"', right=f"{pair.second} {pair.first}")
    return None


def _case_after_preposition(pair: _Pair) -> Phrase | None:
    if pair.is_in_name:
        return None
    takes_no_accusative = pair.first in _GENITIVE or pair.first in _DATIVE
    is_wrong = (
        (pair.second in _NEVER_AFTER_PREPOSITION and pair.after != "line")
        or (takes_no_accusative and pair.second in _NOMINATIVE_OR_ACCUSATIVE)
        or (pair.second == "mně" and (pair.first in _GENITIVE or pair.first == "pro"))
        or (pair.second == "mě" and pair.first in _DATIVE)
    )
    return phrase("has a case that this preposition does not take") if is_wrong else None


def _person(pair: _Pair) -> Phrase | None:
    expected = _SUBJECT_VERBS[pair.first]
    if not pair.before and pair.second in _CONDITIONAL_ENDINGS and pair.second != expected:
        return phrase('does not agree in person, and should be "{right}"', right=f"{pair.first} {expected}")
    return None


def _counted_noun(pair: _Pair) -> Phrase | None:
    if pair.second in _SMALL_PLURALS:
        return phrase("needs the genitive plural after this numeral")
    return None


class _Rule(NamedTuple):
    name: str
    first_words: Collection[str]
    fault: Callable[[_Pair], Phrase | None]


_RULES = (
    _Rule(marked("vocalisation"), _HARD_OPENINGS, _vocalisation),
    _Rule(marked("vocalisation"), word_set("ve ze ke"), _needless_vowel),
    _Rule(marked("conditional"), word_set("by aby kdyby"), _conditional),
    _Rule(marked("clitic order"), word_set("se si ho"), _clitic_order),
    _Rule(marked("case"), _PREPOSITIONS, _case_after_preposition),
    _Rule(marked("person"), _SUBJECT_VERBS, _person),
    _Rule(marked("numeral"), word_set("pět šest sedm osm devět deset dvacet třicet několik"), _counted_noun),
)
_FIRST_WORDS = frozenset(word for rule in _RULES for word in rule.first_words)


def find_faulty_pairs(sentences: list[Sentence]) -> Iterator[Mark]:
    for sentence in sentences:
        for at, first in enumerate(sentence[:-1]):
            if first.entry.folded in _FIRST_WORDS and (pair := _pair_at(sentence, at)):
                yield from _first_fault(pair, first, sentence[at + 1])


def _pair_at(sentence: Sentence, at: int) -> _Pair | None:
    first, second = sentence[at : at + 2]
    before = sentence[at - 1] if at else None
    after = sentence[at + 2] if at + 2 < len(sentence) else None
    is_symbol = first.is_name or (before and first.gap in ("-", "/", ".", "'"))  # "vitamin K", "m/s"
    is_unit = before and first.text == "s" and not before.entry.scripts  # "5 s"
    if second.gap not in (" ", "\u00a0") or len(second.text) < 2 or is_symbol or is_unit:
        return None
    starts_name = after and (after.gap == "-" or (second.is_name and after.is_name and after.gap == " "))
    return _Pair(
        before.entry.folded if before else "",
        first.entry.folded,
        second.entry.folded,
        after.entry.folded if after else "",
        bool(before) and first.gap != " ",
        bool(starts_name) or second.text.isupper() or not second.entry.is_lexical,
    )


def _first_fault(pair: _Pair, first: Word, second: Word) -> Iterator[Mark]:
    for rule in _RULES:
        if pair.first in rule.first_words and (fault := rule.fault(pair)):
            words = quoted(f"{first.text} {second.text}")
            note = phrase("{words} {fault} (rule: {rule}).", words=words, fault=fault, rule=Phrase(rule.name))
            yield Mark(first.start, second.end, "grammar", note)
            return
