"""Someone is addressed by a name or a title in the nominative."""

from collections.abc import Container, Iterator

from trapbench.core.phrase import marked, phrase
from trapbench.language.czech.clauses import Clause, Token, fault
from trapbench.language.czech.readings import NOMINATIVE, SINGULAR, VOCATIVE, mask
from trapbench.language.lexicon import word_set
from trapbench.language.words import Mark

_TITLES = word_set("pan slečna přítel kamarád kamarádka přítelkyně")
_GREETINGS = word_set(
    "dobrý dobré dobrou ahoj děkuji děkuju díky prosím sbohem ano ne promiňte promiň líto bohužel vítejte "
    "zdravím rozumím chápu omlouvám nashledanou shledanou ach"
)
_INTRODUCES = word_set("těší jmenuji jmenuju jméno pozdravem úctou pozdravuje tady zde říkají říkejte říkej")
_SECOND_PERSON = word_set("ty tě ti tebe tobě tebou vy vás vám vámi váš vaše vaši tvůj tvoje")
_PEOPLE, _MEN = mask("MF", "S", "1"), mask("M", "S", "1")
_ECHOES = word_set("říkáte říkáš říkala říkal že jste jsi")
"""Alone after a name, they repeat it, as in "Klára, říkáte?"."""


def addresses_someone(token: Token) -> bool:
    can_be = token.can_be
    is_verb = can_be.is_only("5Y") and any(
        person.startswith("2") for person in can_be.persons | can_be.commands
    )
    return is_verb or token.text in _SECOND_PERSON


def _is_name(token: Token) -> bool:
    can_be = token.can_be
    return (
        token.word.text.istitle()
        and (token.word.is_name or token.word.is_familiar or can_be.is_name)
        and bool(can_be.noun & (_PEOPLE if token.text.endswith("a") else _MEN))
    )


def _undeclined(clause: Clause) -> bool:
    """It holds only a name or a title, and one of its words can be no vocative."""
    named = [token for token in clause if not (token.can_be.is_only("23") and not token.word.is_name)]
    is_title = [token.text in _TITLES or token.text in ("pane", "paní", "slečno") for token in named]
    if not 1 <= len(named) <= 2 or not all(
        title or _is_name(token) for title, token in zip(is_title, named, strict=True)
    ):
        return False
    if named[0].text == "pane" and named[-1].is_casual:
        return False  # "pane Novák" is common in speech
    is_full_name = len(named) == 2 and not is_title[0]
    return not is_full_name and any(
        not (token.can_be.noun | token.can_be.modifier) & VOCATIVE & SINGULAR for token in named
    )


def find_missing_vocatives(clauses: list[Clause], own_names: Container[str]) -> Iterator[Mark]:
    """In one sentence. A speaker's own name is an introduction."""
    tokens = [token for clause in clauses for token in clause]
    is_addressed = any(addresses_someone(token) or token.text in _GREETINGS for token in tokens)
    if len(clauses) < 2 or any(token.text in _INTRODUCES for token in tokens):
        return
    for at, clause in enumerate(clauses):
        before, after = (
            clauses[at - 1][-1] if at else None,
            clauses[at + 1] if at + 1 < len(clauses) else None,
        )
        is_set_off = all(each[0].word.gap in (", ", ",") for each in (clause if at else None, after) if each)
        # An item of a list, or what explains the noun before it.
        is_known = clause[-1].is_casual and clause[-1].word.is_familiar and _is_name(clause[-1])
        is_introduced = not is_known or any(token.text in ("je", "byl", "byla") for token in tokens)
        is_listed = (
            before
            and (is_introduced or before.word.is_name)
            and before.can_be.noun & NOMINATIVE
            and (before.word.is_name or not any(token.text in _GREETINGS for token in clauses[at - 1]))
        )
        is_explained = after and (
            after[0].text.startswith(("kter", "jen", "jež"))
            or not any(t.can_be.classes & {"5", "Y", "6", "9", "0"} for t in after)
            or (not at and _is_name(after[0]))
            or (after[0].text in _ECHOES and len(after) <= 2 and after[-1].text in _ECHOES | {"ano"})
        )
        # In speech, the scene's own name for someone needs no second person beside it.
        is_called = is_addressed or is_known
        if (
            is_set_off
            and is_called
            and not (is_listed or is_explained)
            and _undeclined(clause)
            and not any(token.text in own_names for token in clause)
        ):
            yield fault(
                clause[0],
                clause[-1],
                clause,
                phrase("addresses someone, and so needs the vocative"),
                marked("vocative"),
            )
