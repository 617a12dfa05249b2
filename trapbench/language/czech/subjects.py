"""A subject with its verb and its predicate, and verbs that cannot go together."""

from collections.abc import Iterator
from itertools import pairwise

from trapbench.core.phrase import marked, phrase
from trapbench.language.czech.clauses import CONJUNCTIONS, Clause, Token, fault
from trapbench.language.czech.phrases import COPULAS, PREPOSITIONS, NounPhrase
from trapbench.language.czech.readings import (
    ACCUSATIVE,
    INSTRUMENTAL,
    NOMINATIVE,
    PLURAL,
    SINGULAR,
    VOCATIVE,
    mask,
)
from trapbench.language.lexicon import word_set
from trapbench.language.words import Mark

CLITICS = word_set(
    "se si mi ti mu ho jí ji jim nám vám vás nás mě tě to tu tam už ještě teď také taky však tedy by"
)
_PRONOUNS = word_set("on ona oni ony")
_OTHER_SUBJECTS = word_set("to tohle toto co kdo což ten třeba")
_FUTURE = frozenset(word for word in COPULAS if "bud" in word)
_COMPARERS = word_set("jako jakožto než nežli jak coby čili neboli")
_NAMING = word_set(
    "jmenovat nazývat říkat říci říct znamenat znít značit slout zvát přezdívat volat psát napsat"
)
"""A nominative beside them need not be their subject."""
_WITHOUT_OBJECT = word_set(
    "přijít odejít dorazit přijet odjet ležet viset sedět zůstat zůstávat spadnout padat zmizet existovat "
    "vzniknout selhat proběhnout probíhat fungovat zaznít zemřít vstoupit vypadat patřit chybět svítit "
    "vrzat zavrzat skřípat"
)
_ASIDES = word_set(
    "prosím myslím doufám vím víte víš děkuji děkuju dejme řekněme tuším věřím říkám počkej hádám je"
)
_LOOSE_NOUNS = word_set(
    "den dny rok roky noc týden týdny měsíc měsíce čas okamžik moment život hodiny minuty léta celek kus "
    "zbytek zlomek léto ráno odpoledne dopoledne víkend "
    "krok kousek metr večer pravda fakt sakra člověče"
)
"""They tell a time or a measure, in no relation to the verb."""
_THIRD = {"3S": SINGULAR, "3P": PLURAL}


def is_finite(token: Token) -> bool:
    return token.can_be.is_only("5") and bool(token.can_be.persons) and not token.can_be.infinitives


def subjects_of(token: Token) -> int:
    """What a verb in the third person allows. 0 for any other word."""
    can_be = token.can_be
    if token.text not in COPULAS and not (can_be.is_only("5") and not can_be.commands and not can_be.passive):
        return 0
    if not can_be.persons <= _THIRD.keys():
        return 0
    return can_be.past | (sum(_THIRD[person] for person in can_be.persons) & NOMINATIVE)


def _leans_on_another(clause: Clause, each: NounPhrase) -> bool:
    """It may be the name or the count of what stands before it, as in "v obci Lhota"."""
    if not each.first:
        return False
    before = clause[each.first - 1]
    is_verb = before.text in COPULAS or before.can_be.past
    is_head = not before.can_be.classes or before.can_be.governs or before.can_be.classes & {"1", "4"}
    return bool(is_head and not is_verb and before.text not in CLITICS)


def _is_plain(clause: Clause, subject: NounPhrase) -> bool:
    """Its gender and number are those of its last word."""
    noun, after = clause[subject.last], clause[subject.last + 1 : subject.last + 2]
    is_nickname = noun.word.is_name and not noun.can_be.is_name
    is_known = (noun.can_be.is_only("1") and not is_nickname) or noun.text in _PRONOUNS
    goes_on = any(each.word.is_name or not each.can_be.classes or each.text == "s" for each in after)
    is_counted = "4" in clause[subject.first].can_be.classes
    return is_known and not (goes_on or is_counted) and noun.text not in _LOOSE_NOUNS


def _widened(slots: int) -> int:
    """Spoken Czech has one plural for all things."""
    things = mask("IFN", "P", "1")
    return slots | things if slots & mask("IF", "P", "1") else slots


def _opens(clause: Clause, subject: NounPhrase) -> bool:
    return all(token.text in CONJUNCTIONS or token.can_be.is_only("69") for token in clause[: subject.first])


def _subject(clause: Clause, phrases: list[NounPhrase], verb: Token) -> NounPhrase | None:
    """The phrase that must be this verb's subject, if there is one."""
    free = [
        each
        for each in phrases
        if each.slots & NOMINATIVE and clause[each.first].text not in PREPOSITIONS
        if not ("6" in clause[each.last].can_be.classes or _leans_on_another(clause, each))
    ]
    lemmas, texts = verb.can_be.lemmas(verb.text), {token.text for token in clause}
    only_nominative = [each for each in free if not each.slots & ~(NOMINATIVE | VOCATIVE)]
    rivals = free if verb.text in COPULAS else only_nominative or free
    is_naming = lemmas & _NAMING and (texts & set(CLITICS) or not (rivals and _opens(clause, rivals[0])))
    if len(rivals) != 1 or is_naming or "být" in texts or not _is_plain(clause, subject := rivals[0]):
        return None
    is_direct = not subject.slots & ~(NOMINATIVE | VOCATIVE | ACCUSATIVE)
    has_infinitive = any(token.can_be.infinitives and token.can_be.is_only("5") for token in clause)
    if verb.text in COPULAS:
        has_other = has_infinitive or texts & _OTHER_SUBJECTS or clause[0].text.startswith("kte")
        is_beside = subject.last + 1 == clause.index(verb)
        return subject if _opens(clause, subject) and not has_other and (is_direct or is_beside) else None
    is_reflexive = any(
        one.text == "se" and not (other.can_be.noun | other.can_be.modifier) & INSTRUMENTAL
        for one, other in pairwise([*clause, verb])
    )
    has_no_object = (lemmas & _WITHOUT_OBJECT or is_reflexive) and not has_infinitive
    return subject if only_nominative or (is_direct and has_no_object) else None


def predicate_of(clause: Clause, copula: Token) -> tuple[Token, int] | None:
    """The first adjective or passive after the copula that has no noun of its own, and what it fits."""
    rest = clause[clause.index(copula) + 1 :]
    for at, token in enumerate(rest):
        can_be, after = token.can_be, rest[at + 1] if at + 1 < len(rest) else None
        if can_be.passive and can_be.is_only("52"):
            return token, can_be.passive | can_be.modifier
        has_noun = (
            after
            and after.text not in CLITICS
            and (after.can_be.noun or after.can_be.modifier or not after.can_be.classes)
            and ("6" not in after.can_be.classes or token.text == "celý")
        )
        is_adjective = (
            can_be.modifier & NOMINATIVE and can_be.is_only("12") and not can_be.noun & ~can_be.modifier
        )
        if is_adjective and not has_noun and not (at and rest[at - 1].text in PREPOSITIONS):
            return token, can_be.modifier
        is_prepositional = token.text in PREPOSITIONS or (
            at and rest[at - 1].text in PREPOSITIONS and can_be.is_only("13")
        )
        if not (token.text in CLITICS or can_be.classes & {"6", "9"} or is_prepositional):
            return None
    return None


def _only_verb(clause: Clause) -> Token | None:
    """In the third person. "Je" beside another verb, or before "všechny", is the pronoun."""
    verbs = [
        token
        for token in clause
        if token.text != "by"
        and (subjects_of(token) or (token.can_be.persons and token.can_be.is_only("5Y")))
    ]
    if any(token.text != "je" and (token.can_be.past or token.can_be.persons) for token in clause):
        verbs = [token for token in verbs if token.text != "je"]
    return verbs[0] if len(verbs) == 1 and subjects_of(verbs[0]) else None


def find_disagreement(
    clause: Clause, phrases: list[NounPhrase], *, is_whole: bool, goes_on: bool
) -> Iterator[Mark]:
    """`is_whole`: no other clause holds more of its subject. `goes_on`: the next opens with a modifier."""
    if clause[0].text in _COMPARERS or not (verb := _only_verb(clause)):
        return
    allowed, subject = _widened(subjects_of(verb)), _subject(clause, phrases, verb)
    if not is_whole and not allowed & SINGULAR and subject and not subject.slots & PLURAL:
        return
    is_impersonal = (
        verb.text in ("je", "není", "bylo", "nebylo")
        and subject
        and subject.slots & ~(NOMINATIVE | ACCUSATIVE | VOCATIVE)
    )
    if subject and is_impersonal and not subject.slots & allowed:  # as in "žádosti nebylo vyhověno"
        return
    if subject and not subject.slots & allowed:
        first, last = sorted((clause[subject.last], verb), key=lambda token: token.word.start)
        yield fault(
            first, last, clause, phrase("has a verb that does not agree with its subject"), marked("subject")
        )
    elif verb.text in COPULAS and (subject or verb.can_be.past) and (found := predicate_of(clause, verb)):
        predicate, fits = found
        awaits_noun = goes_on and predicate is clause[-1]
        if not awaits_noun and not _widened(fits) & _widened(allowed & subject.slots if subject else allowed):
            what = phrase("has a predicate that does not agree with its subject")
            yield fault(
                clause[subject.last] if subject else verb, predicate, clause, what, marked("predicate")
            )


def find_odd_verbs(clause: Clause) -> Iterator[Mark]:
    verbs = [token for token in clause if token.text not in CLITICS]
    for one, other in pairwise(verbs):
        if (
            is_finite(one)
            and is_finite(other)
            and not {one.text, other.text} & _ASIDES
            and one.text != other.text
        ):
            yield fault(one, other, clause, phrase("has two finite verbs in one clause"), marked("verbs"))
    future = next((token for token in clause if token.text in _FUTURE), None)
    infinitives = [token for token in clause if token.can_be.infinitives]
    if future and len(infinitives) == 1 and _is_false_future(clause, future, infinitives[0]):
        yield fault(
            future,
            infinitives[0],
            clause,
            phrase("forms the future of a perfective verb with “budu”"),
            marked("verbs"),
        )


def _is_false_future(clause: Clause, future: Token, verb: Token) -> bool:
    """Not where the infinitive hangs on another word, as in "bude třeba odejít" or "cílem bude zjistit"."""
    start, end = clause.index(future), clause.index(verb)
    if start > end or verb.can_be.infinitives != {"P"} or not verb.can_be.is_only("5"):
        return False
    has_predicate = any(
        token.can_be.passive or (token.can_be.modifier & NOMINATIVE and token.can_be.is_only("12"))
        for token in clause[:end]
    )
    if not future.can_be.persons <= _THIRD.keys():
        return not has_predicate and not any(
            token.text in PREPOSITIONS
            or (
                token.can_be.is_only("1")
                and token.can_be.noun & NOMINATIVE
                and not token.can_be.noun & ACCUSATIVE
            )
            for token in clause[start:end]
        )
    has_subject_only = all(
        token.text in CLITICS
        or token.text in CONJUNCTIONS
        or (token.can_be.noun | token.can_be.modifier) & NOMINATIVE
        for token in clause[:start]
    )
    return (
        has_subject_only
        and not (start and clause[start - 1].can_be.is_only("2"))
        and all(token.text in CLITICS for token in clause[start + 1 : end])
    )
