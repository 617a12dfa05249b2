"""A noun with its modifiers and its preposition, which must share a gender, a number and a case."""

import re
from typing import NamedTuple

from trapbench.core.phrase import marked, phrase
from trapbench.language.czech.clauses import Clause, Token, fault
from trapbench.language.czech.readings import (
    ACCUSATIVE,
    DATIVE,
    GENITIVE,
    INSTRUMENTAL,
    LOCATIVE,
    NOMINATIVE,
    mask,
)
from trapbench.language.lexicon import word_set
from trapbench.language.words import Mark

PREPOSITIONS = {
    word: mask(cases=cases)
    for cases, words in {
        "2": "bez beze do od ode u z ze podle během",
        "3": "k ke ku kvůli proti",
        "4": "pro přes",
        "6": "při",
        "46": "na o po v ve",
        "47": "mezi nad nade pod pode před přede",
        "247": "za",
        "7": "s",
    }.items()
    for word in words.split()
}
"""With their cases. Not those that are also adverbs, such as "kolem"."""
COPULAS = word_set(
    "jsem jsi je jsme jste jsou nejsem nejsi není nejsme nejste nejsou byl byla bylo byli byly nebyl "
    "nebyla nebylo nebyli nebyly budu budeš bude budeme budete budou nebudu nebudeš nebude nebudeme "
    "nebudete nebudou být buď buďte"
)
_STAND_ALONE = word_set(
    "ten ta to ti ty tu toho tomu tom tím té tou těch těm těmi tohle toto tohoto tohohle tomhle tomuhle "
    "tímhle tímto tomto všechno vše všeho všemu všem vším všichni všechny všech všemi každý každá každého "
    "každému každou každým jeden jedna jedno jednoho jednomu jednom jedním jedné jednou jedni druhý druhá "
    "druhé druhého druhému druhým druhou druhých první prvního prvé třetí ostatní ostatních ostatním "
    "ostatními jiné jiného jiným jiní jiných jinému další dalšího mnozí někteří některý některá některé "
    "oba obě obou oběma dva dvě dvou dvěma sám sama samo sami samy samého samém samotný samotná samotného "
    "samotnému samotnou samotné samotní rád ráda rádi rády nerad nerada jeho jejich její ona oni ono ony "
    "tytéž totéž má mé mou sto tisíc tisíce tisíci milion milionu milionů miliard miliardy tři čtyři druzí"
)
"""They agree with a noun, but as often need none."""
_PEOPLE_AND_THINGS = (
    *(
        "vrátn",
        "hostinsk",
        "nemocn",
        "znám",
        "neznám",
        "dospěl",
        "cestující",
        "průvodčí",
        "vedoucí",
        "mrtv",
        "raněn",
    ),
    *(
        "zraněn",
        "podřízen",
        "nadřízen",
        "příbuzn",
        "dovolen",
        "pokojsk",
        "vrchní",
        "drobn",
        "pracující",
        "obžalovan",
    ),
    *("nemrtv", "mil", "chud", "bohat", "moudr", "kupující", "prodávající", "služebn", "pohřešovan"),
)
"""Adjectives that are often nouns. The dictionary allows it of thousands."""
_RELATIVES = (
    "kte",
    "jak",
    "jen",
    "jež",
    "jeh",
    "jejíž",
    "jejich",
    "jímž",
    "jimž",
    "jíž",
    "jemuž",
    "něm",
    "něh",
    "níž",
    "nich",
    "nim",
    "čí",
)
_TAKE_A_CASE = (
    *(
        "pln",
        "hod",
        "podob",
        "schop",
        "věrn",
        "vděč",
        "dluž",
        "vědom",
        "jist",
        "blízk",
        "rov",
        "znám",
        "mil",
        "drah",
    ),
    *(
        "dost",
        "přístup",
        "nebezpeč",
        "prospěš",
        "užiteč",
        "cizí",
        "vlastní",
        "bohat",
        "proslul",
        "znal",
        "šťastn",
        "úměr",
        "protich",
    ),
)
_PARTICIPLE = re.compile(r"(?:[aáeě]n|[auiy]t|[aeiš]l|teln)(?:[ýáéí]|ou|ého|ému|[éý]m|ých|ými)$")
_TIMES_AND_MEASURES = word_set(
    "den dny dne rok roky léta noc hodinu hodiny minutu chvíli chvilku týden měsíc dobu metr kilometr čas "
    "večer život spoustu řadu většinu okamžik moment poledne pondělí úterý čtvrtek pátek víkend svátek "
    "prospěch neprospěch slova sever jih východ západ severozápad severovýchod jihozápad jihovýchod bok"
)
_RESTING = word_set("ležet viset sedět bydlet nacházet")
"""Verbs of being in a place, beside which a preposition tells no direction."""
_OBLIQUE = GENITIVE | DATIVE | INSTRUMENTAL
_WRONG_CASE = phrase("has a case that this preposition does not take")
_DISAGREES = phrase("does not agree in gender, number or case")


class NounPhrase(NamedTuple):
    first: int
    last: int
    """Places in the clause, a preposition included."""
    slots: int
    """What all its words can be together."""


def _is_modifier(token: Token) -> bool:
    is_name = token.word.is_name and not token.can_be.is_possessive
    return bool(token.can_be.modifier) and not (is_name or token.text.startswith(_RELATIVES))


def _needs_no_noun(token: Token) -> bool:
    can_be = token.can_be
    is_noun = (
        can_be.is_plain_noun or can_be.noun & ~can_be.modifier or token.text.startswith(_PEOPLE_AND_THINGS)
    )
    is_other = not can_be.is_only("1234") and token.text != "dobrá"
    return bool(can_be.noun and is_noun) or is_other or token.text in _STAND_ALONE


def _is_determiner(token: Token) -> bool:
    return (token.can_be.is_possessive or token.can_be.is_only("13")) and not _needs_no_noun(token)


def _may_govern(token: Token, noun: Token) -> bool:
    """As in "plný vody", "zalitý sluncem", "nesoucí tašku" or "starý rok"."""
    text = token.text.removeprefix("ne")
    is_measured = noun.text in _TIMES_AND_MEASURES and text.startswith(("dlouh", "star", "vzdál", "mlad"))
    if "ící" in text or "oucí" in text or is_measured:
        return True
    takes_a_case = token.can_be.is_compared or _PARTICIPLE.search(text) or text.startswith(_TAKE_A_CASE)
    has_cause = token.can_be.modifier & NOMINATIVE and not noun.can_be.noun & ~INSTRUMENTAL  # "rudý námahou"
    return bool((takes_a_case and noun.can_be.noun & _OBLIQUE) or has_cause)


def _belongs_elsewhere(clause: Clause, at: int, noun: Token) -> bool:
    """An adjective may follow its own noun, or be the predicate."""
    token, before = clause[at], clause[at - 1] if at else None
    if (
        before
        and before.can_be.is_only("13")
        and (before.can_be.noun | before.can_be.pronoun) & token.can_be.modifier
    ):
        return not (before.can_be.modifier or before.text in ("se", "si"))
    may_be_object = noun.can_be.noun & _OBLIQUE or noun.text in _TIMES_AND_MEASURES
    has_object = may_be_object or any(each.can_be.infinitives for each in clause)
    is_predicate = token.can_be.modifier & (NOMINATIVE | INSTRUMENTAL) and any(
        each.text in COPULAS for each in clause
    )
    return bool(is_predicate and has_object)


def _preposition_before(clause: Clause, first: int) -> int | None:
    """Its place. An adverb may stand between it and a modifier."""
    at = first - 1
    at -= at > 0 and bool(clause[first].can_be.modifier) and clause[at].can_be.is_only("6")
    if at < 0 or clause[at].text not in PREPOSITIONS:
        return None
    is_symbol = clause[at].word.is_name or (
        at and not clause[at - 1].word.entry.scripts
    )  # "vitamin K", "5 s"
    is_idiom = clause[at].text == "za" and any(each.text == "co" for each in clause[:at])
    return None if is_symbol or is_idiom or clause[at + 1].text in ("dne", "dostatek") else at


def _cases_after(clause: Clause, at: int, noun: Token) -> int:
    """Those that this preposition can take here."""
    preposition, cases = clause[at].text, PREPOSITIONS[clause[at].text]
    if any(token.can_be.passive for token in clause):  # "oblečena v kostým"
        return cases
    if not cases & ACCUSATIVE or not noun.can_be.noun & NOMINATIVE or noun.text in _TIMES_AND_MEASURES:
        return cases
    verbs = [token for token in clause if token.can_be.is_only("5") or token.text in COPULAS]
    lemmas = {lemma for verb in verbs for lemma in verb.can_be.lemmas(verb.text)}
    follows_noun = at and clause[at - 1].can_be.is_only("1")  # "víra v život"
    resting = _RESTING | {"být", "mít", "zůstat"} if preposition in ("v", "ve") else _RESTING
    is_a_place = (
        lemmas and lemmas <= resting and not follows_noun and preposition not in ("o", "po", "pro", "přes")
    )
    return cases & ~ACCUSATIVE if is_a_place else cases


def _misfit(clause: Clause, at: int) -> tuple[NounPhrase, int | None]:
    """The phrase that ends at this noun, and the place of a word that must belong to it and cannot."""
    noun = clause[at]
    slots, start = noun.can_be.noun or noun.can_be.pronoun, at
    while noun.can_be.noun and start and _is_modifier(clause[start - 1]):
        start -= 1
    preposition = _preposition_before(clause, start)
    for place in range(at - 1, start - 1, -1):
        token, opening = clause[place], clause[start : place + 1]
        if slots & token.can_be.modifier:
            slots &= token.can_be.modifier
            continue
        # After a determiner or a preposition, modifiers have nowhere else to belong.
        is_bound = any(map(_is_determiner, opening)) or (
            preposition is not None and not any(map(_needs_no_noun, opening))
        )
        is_free = (
            _needs_no_noun(token)
            or (not _is_determiner(token) and _may_govern(token, noun))
            or noun.text == "slova"
        )
        is_free = is_free or (
            not is_bound
            and (
                _belongs_elsewhere(clause, place, noun)
                or (place < at - 1 and _describes_subject(token, noun))
            )
        )
        return NounPhrase(place + 1, at, slots), None if is_free else place
    if preposition is None:
        return NounPhrase(start, at, slots), None
    cases = _cases_after(clause, preposition, noun)
    # As in "na sluncem zalité louce", or "pro jednoho peníze".
    is_inserted = at + 1 < len(clause) and clause[at + 1].can_be.modifier & cases and slots & _OBLIQUE
    ends_sooner = any(_needs_no_noun(token) and token.can_be.modifier & cases for token in clause[start:at])
    # The dictionary often has only the -e of a locative that may also end in -u.
    is_variant = start == at and noun.text.endswith("u") and slots & mask("IN", "S", "3") and cases & LOCATIVE
    fits = slots & cases or is_variant or is_inserted or ends_sooner
    return NounPhrase(preposition, at, slots & cases), None if fits else preposition


def _describes_subject(token: Token, noun: Token) -> bool:
    """Before a whole phrase, as in "ležel unavený celou noc"."""
    is_apart = noun.text in _TIMES_AND_MEASURES or _PARTICIPLE.search(token.text)
    return bool(is_apart and token.can_be.modifier & NOMINATIVE)


def _is_sure(clause: Clause, at: int) -> bool:
    """It can be nothing but a noun or a pronoun here. A longer name, or a thing's, need not decline."""
    token, can_be = clause[at], clause[at].can_be
    if token.word.is_name:
        goes_on = at + 1 < len(clause) and clause[at + 1].word.is_name
        return (
            can_be.is_only("1")
            and not goes_on
            and (can_be.is_name or bool(can_be.noun & mask("F", "S", "1")))
        )
    if can_be.is_only("3"):
        return not can_be.modifier and token.text not in ("se", "si")
    no_verb_fits = at and clause[at - 1].text in PREPOSITIONS
    return can_be.is_only("15" if no_verb_fits else "1")


def read_phrases(clause: Clause) -> tuple[list[NounPhrase], list[Mark]]:
    """The clause's noun phrases, and their faults."""
    phrases, marks = [], []
    for at, token in enumerate(clause):
        can_be = token.can_be
        modifies_next = can_be.modifier and at + 1 < len(clause) and clause[at + 1].can_be.noun
        if not (can_be.noun or can_be.pronoun) or (modifies_next and not _needs_no_noun(token)):
            continue
        found, wrong = _misfit(clause, at)
        phrases.append(found)
        if wrong is not None and _is_sure(clause, at):
            what, rule = (
                (_WRONG_CASE, marked("case"))
                if clause[wrong].text in PREPOSITIONS
                else (_DISAGREES, marked("agreement"))
            )
            marks.append(fault(clause[wrong], token, clause, what, rule))
    return phrases, marks
