"""How far real Czech words fail to make sentences. No one sign proves it, so they are weighed together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import sqrt

from trapbench.language.czech.clauses import Clause, Token
from trapbench.language.czech.phrases import COPULAS, PREPOSITIONS
from trapbench.language.czech.readings import (
    GENITIVE,
    NOMINATIVE,
)
from trapbench.language.czech.subjects import subjects_of
from trapbench.language.lexicon import word_set

# Fitted by tools/fit_salad.py, for the square roots of the signs' rates a word.
WEIGHTS = {
    "a choice word": -9.2,
    "a dependent clause with no verb": 7.3,
    "a fault of grammar": 20.0,
    "a long clause with no verb": 5.2,
    "a loose small word": 7.4,
    "a modifier beside a stranger": 4.4,
    "a modifier with no noun": 5.2,
    "a noun after a noun": 9.5,
    "a preposition with no noun": 20.9,
    "a small word": 1.2,
    "a verb that fits no noun": 5.2,
    "a word in no list": 14.8,
    "a word of a very long clause": 5.6,
    "an auxiliary beside the present": 10.5,
    "two verbs in a clause": 22.0,
}
BIAS = -2.1

_SUBORDINATING = word_set("že když protože pokud jestli aby kdyby zda zatímco přestože dokud")
_AUXILIARIES = word_set("jsem jsi jsme jste bych bys by bychom byste")
_CLITICS = word_set("se si mi mu ho bych bys by bychom byste")
_LONG_CLAUSE, _VERY_LONG_CLAUSE = 7, 10
_PRIOR_WORDS, _WORDS_TO_A_FAULT = 10, 40
_SMALL_WORD_ZIPF, _CHOICE_WORD_ZIPF = 6, 3.5


def _is_verb(token: Token) -> bool:
    can_be = token.can_be
    return bool(can_be.persons or can_be.past or can_be.commands) and token.text not in _AUXILIARIES - COPULAS


def _is_sure_verb(token: Token) -> bool:
    return _is_verb(token) and token.can_be.is_only("5") and token.text not in _AUXILIARIES


def _pair_signs(one: Token, other: Token) -> Iterator[str]:
    first, second = one.can_be, other.can_be
    if one.text in PREPOSITIONS and (second.is_only("5789Y") or other.text in _CLITICS):
        yield "a preposition with no noun"
    if first.is_only("1") and second.is_only("1") and not (second.noun & GENITIVE or other.word.is_name):
        yield "a noun after a noun"
    is_adjective = first.modifier and first.is_only("12") and not first.is_plain_noun
    if is_adjective and second.is_only("12") and not first.modifier & (second.noun | second.modifier):
        yield "a modifier beside a stranger"
    if is_adjective and not first.modifier & NOMINATIVE and second.is_only("56789"):
        yield "a modifier with no noun"


def _clause_signs(clause: Clause) -> Iterator[str]:
    verbs, opening = list(filter(_is_sure_verb, clause)), clause[0]
    texts = {token.text for token in clause}
    has_verb = texts & {"lze", "nelze"} or any(
        _is_verb(token) or token.can_be.infinitives for token in clause
    )
    yield from ["two verbs in a clause"] * (len(verbs) - 1)
    if not has_verb and len(clause) >= _LONG_CLAUSE:
        yield "a long clause with no verb"
    if not has_verb and len(clause) > 2 and (opening.text in _SUBORDINATING or "si" in texts):
        yield "a dependent clause with no verb"
    if clause[-1].text in PREPOSITIONS or texts <= _SUBORDINATING:
        yield "a loose small word"
    if opening.text in _CLITICS and opening.word.text.istitle() and opening.text != "se":
        yield "a loose small word"
    if texts & _AUXILIARIES and any(verb.can_be.persons and not verb.can_be.past for verb in verbs):
        yield "an auxiliary beside the present"
    if len(verbs) == 1 and not texts & _AUXILIARIES and _lacks_subject(clause, verbs[0]):
        yield "a verb that fits no noun"
    yield from ["a word of a very long clause"] * (len(clause) - _VERY_LONG_CLAUSE)


def _word_signs(token: Token) -> Iterator[str]:
    word = token.word
    if not (token.can_be.classes or word.entry.zipf) and word.text.isalpha() and word.text.islower():
        yield "a word in no list"
    if word.entry.zipf > _SMALL_WORD_ZIPF and token.text not in PREPOSITIONS:
        yield "a small word"
    if token.can_be.classes and word.entry.zipf < _CHOICE_WORD_ZIPF and not word.is_name:
        yield "a choice word"


def _lacks_subject(clause: Clause, verb: Token) -> bool:
    """Though the clause opens with a noun that could be one."""
    allowed, opening = subjects_of(verb), clause[: min(3, clause.index(verb))]
    nouns = [token for token in clause if token.can_be.is_only("1") and token.can_be.noun & NOMINATIVE]
    opens = clause[0].text not in PREPOSITIONS and any(token in nouns for token in opening)
    return bool(allowed and opens) and not any(token.can_be.noun & allowed for token in nouns)


def signs(clauses: Sequence[Clause], faults: int) -> dict[str, float]:
    """The square root of each one's rate. `faults` is the number of those that the grammar found."""
    # Clumsy Czech has many faults and still makes sense, so only the first few count.
    counts = Counter({"a fault of grammar": min(faults, 1 + sum(map(len, clauses)) // _WORDS_TO_A_FAULT)})
    for clause in clauses:
        counts.update(_clause_signs(clause))
        counts.update(sign for token in clause for sign in _word_signs(token))
        counts.update(sign for pair in pairwise(clause) for sign in _pair_signs(*pair))
    words = sum(map(len, clauses)) + _PRIOR_WORDS
    return {sign: sqrt(count / words) for sign, count in counts.items()}


def nonsense(clauses: Sequence[Clause], faults: int) -> float:
    """As the log-odds of salad."""
    return BIAS + sum(WEIGHTS.get(sign, 0) * rate for sign, rate in signs(clauses, faults).items())
