"""Faults of Czech grammar that two or three neighbouring words prove. Each rule is nearly never wrong."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from trapbench.language.czech_forms import Frequency, is_neuter_in_o, is_only_nominative
from trapbench.language.words import Mark, Sentence, Word, quoted


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CLASHING_SOUNDS = {"s": ("s", "z"), "z": ("s", "z"), "v": ("v", "f"), "k": ("k", "g")}
_NEED_A_VOWEL = _words("mnou mně mne mě všem všemi vším všeho všech všemu dne dvou čtvrtek")
_CONDITIONALS = _words("by aby kdyby")
_CONDITIONAL_ENDINGS = {"jsem": "ch", "jsi": "s", "jsme": "chom", "jste": "ste"}
_AUXILIARIES = _words("jsem jsi jsme jste bych bys bychom byste")
_SHORT_PRONOUNS = _words("se si ho mu mi")
_CLAUSE_OPENERS = _words("že když protože proč jak kde co já my vy pak potom")
_GENITIVE = _words("bez beze do od ode u z ze")
_DATIVE = _words("k ke kvůli")
_PREPOSITIONS = _GENITIVE | _DATIVE | _words("v ve na o po pro při před přes s")
_NEVER_AFTER_PREPOSITION = _words("já on my vy ho mu jemu")
_NOMINATIVE_OR_ACCUSATIVE = _words("můj tvůj svůj náš váš moje tvoje svoje ten tento tato toto")
_SUBJECT_VERBS = {"já": "jsem", "my": "jsme", "vy": "jste"}
_FIVE_AND_MORE = _words("pět šest sedm osm devět deset dvacet třicet několik")
_SMALL_PLURALS = _words("roky dny týdny měsíce hodiny minuty koruny")
_VERBS_BEFORE_CLAUSE = _words("myslím doufám vím nevím věřím vidím chápu rozumím víte myslíte slibuji")


class _Pair(NamedTuple):
    """Two words with only a space between them, in lower case, and their neighbours in the clause."""

    before: str
    first: str
    second: str
    after: str
    frequency: Frequency
    is_in_name: bool
    """The second word is an abbreviation or starts a longer name, which may not decline."""


def _vocalisation(pair: _Pair) -> str | None:
    if pair.first not in _CLASHING_SOUNDS or pair.second == "sebou":
        return None
    if pair.second.startswith(_CLASHING_SOUNDS[pair.first]) or pair.second in _NEED_A_VOWEL:
        return None if pair.is_in_name else f'needs the preposition with its vowel, "{pair.first}e"'
    return None


def _conditional(pair: _Pair) -> str | None:
    if pair.first in _CONDITIONALS and pair.second in _CONDITIONAL_ENDINGS:
        return f'should be one word, "{pair.first}{_CONDITIONAL_ENDINGS[pair.second]}"'
    return None


def _clitic_order(pair: _Pair) -> str | None:
    follows_first_place = pair.before in _CLAUSE_OPENERS or pair.before.endswith(("al", "il", "ala", "ila"))
    is_copula = pair.after.startswith(("jist", "vědom")) or pair.first in ("mu", "mi")
    if (
        pair.first in _SHORT_PRONOUNS
        and pair.second in _AUXILIARIES
        and follows_first_place
        and not is_copula
    ):
        return f'should be in the order "{pair.second} {pair.first}"'
    return None


def _case_after_preposition(pair: _Pair) -> str | None:
    if pair.first not in _PREPOSITIONS or pair.is_in_name:
        return None
    takes_no_accusative = pair.first in _GENITIVE or pair.first in _DATIVE
    is_wrong = (
        (pair.second in _NEVER_AFTER_PREPOSITION and pair.after != "line")
        or (takes_no_accusative and pair.second in _NOMINATIVE_OR_ACCUSATIVE)
        or (pair.second == "mně" and (pair.first in _GENITIVE or pair.first == "pro"))
        or (pair.second == "mě" and pair.first in _DATIVE)
        or is_only_nominative(pair.second, pair.frequency)
        or (takes_no_accusative and pair.second != "málo" and is_neuter_in_o(pair.second, pair.frequency))
    )
    return "has a case that this preposition does not take" if is_wrong else None


def _person(pair: _Pair) -> str | None:
    expected = _SUBJECT_VERBS.get(pair.first)
    if expected and not pair.before and pair.second in _CONDITIONAL_ENDINGS and pair.second != expected:
        return f'does not agree in person, and should be "{pair.first} {expected}"'
    return None


def _counted_noun(pair: _Pair) -> str | None:
    if pair.first in _FIVE_AND_MORE and pair.second in _SMALL_PLURALS:
        return "needs the genitive plural after this numeral"
    return None


def _comma(pair: _Pair) -> str | None:
    if pair.first in _VERBS_BEFORE_CLAUSE and pair.second in ("že", "jestli"):
        return "needs a comma before the subordinate clause"
    return None


_RULES: dict[str, Callable[[_Pair], str | None]] = {
    "vocalisation": _vocalisation,
    "conditional": _conditional,
    "clitic order": _clitic_order,
    "case": _case_after_preposition,
    "person": _person,
    "numeral": _counted_noun,
    "comma": _comma,
}
_FIRST_WORDS = frozenset().union(
    _PREPOSITIONS, _CONDITIONALS, _SHORT_PRONOUNS, _SUBJECT_VERBS, _FIVE_AND_MORE, _VERBS_BEFORE_CLAUSE
)


def find_grammar(sentences: list[Sentence], frequency: Frequency) -> Iterator[Mark]:
    for sentence in sentences:
        for at, first in enumerate(sentence[:-1]):
            if first.entry.folded in _FIRST_WORDS and (pair := _pair_at(sentence, at, frequency)):
                yield from _first_fault(pair, first, sentence[at + 1])


def _pair_at(sentence: Sentence, at: int, frequency: Frequency) -> _Pair | None:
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
        frequency,
        bool(starts_name) or second.text.isupper() or not second.entry.is_lexical,
    )


def _first_fault(pair: _Pair, first: Word, second: Word) -> Iterator[Mark]:
    for name, rule in _RULES.items():
        if fault := rule(pair):
            note = f"{quoted(f'{first.text} {second.text}')} {fault} (rule: {name})."
            yield Mark(first.start, second.end, "grammar", note)
            return
