"""Ty for vy or vy for ty, and a wrong gender for the character or the player. Czech only."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from trapbench.core.kind import Address
from trapbench.core.scene import Gender
from trapbench.language.czech.phrases import PREPOSITIONS
from trapbench.language.lexicon import word_set
from trapbench.scoring.habits.speakers import Cast, Clause
from trapbench.scoring.rules.passage import Word

_PRONOUNS: dict[Address, frozenset[str]] = {
    "ty": word_set(
        "tě ťa tebe tobě tebou tvůj tvoje tvoji tvojí tvá tvé tvou tvého tvému tvém tvým tvých tvými tvoj "
        "tvojich"
    ),
    "vy": word_set("vy vás vám vámi váš vaše vaši vaší vašeho vašemu vašem vaším vašich vašim vašimi"),
}
_PERSONS: dict[Address, str] = {"ty": "2S", "vy": "2P"}
_GODS = word_set("bůh pánbůh bože čert ďas")
"""A command beside them is said to nobody, as in "chraň bůh"."""
_ONE_FOR_ANYONE = word_set("sama sám")


class Slip(NamedTuple):
    name: Literal["address_switch", "own_gender", "players_gender"]
    first: Word
    last: Word
    sure: bool = True


def _is_own(clause: Clause) -> bool:
    return clause.who == "character" or not clause.is_shown or not clause.is_speech


def _address_in(clause: Clause) -> Iterator[tuple[Address, Word, bool]]:
    """Each word that shows one, and whether it surely does."""
    texts = [word.text for word in clause.words]
    for place, (word, form) in enumerate(zip(clause.words, clause.forms, strict=True)):
        for address, person in _PERSONS.items():
            is_idiom = form.is_command and (
                not _GODS.isdisjoint(texts) or word.text in ("hele", "viď", "heleď")
            )
            if word.text in _PRONOUNS[address] or (form.persons == {person} and not is_idiom):
                yield address, word, not form.is_guess
        # "Ti" is also "those", which opens a clause or has its noun after it.
        after = clause.forms[place + 1 : place + 3]
        is_those = (
            place == 0
            or texts[place - 1] in ("a", "i", "ale", "jen", "všichni")
            or any(each.is_man for each in after)
        )
        if (
            word.text == "ti"
            and not is_those
            and texts[place - 1] not in PREPOSITIONS
            and not any("3P" in each.persons for each in clause.forms)
        ):
            yield "ty", word, True


def _speech_to_player(clauses: list[Clause], cast: Cast, has_company: bool) -> Iterator[Clause]:
    """Where somebody else is about, only a sentence with the player's name is surely to the player."""
    named: dict[int, set[str]] = {}
    for clause in clauses:
        for word, form in zip(clause.words, clause.forms, strict=True):
            is_title = word.text in cast.lists["to_a_man"] | cast.lists["to_a_woman"]
            if clause.is_speech and (form.is_vocative or cast.called(word) == "player") and not is_title:
                named.setdefault(word.sentence, set()).add(
                    cast.called(word) or ("other" if _is_a_name(word, clause) else "")
                )
    has_company |= any(clause.who == "other" and not clause.is_speech for clause in clauses)
    for clause in clauses:
        called = named.get(clause.words[0].sentence, set()) - {""}
        is_to_player = "player" in called or not (called or has_company)
        if clause.is_speech and _is_own(clause) and is_to_player:
            yield clause


def _is_a_name(word: Word, clause: Clause) -> bool:
    return len(clause.words) <= 2 and word.text not in (
        "bože",
        "člověče",
        "příteli",
        "drahá",
        "zlato",
        "holčičko",
    )


def usual_address(clauses: list[Clause]) -> Address | None:
    """The first that the character uses."""
    shown = (
        found for clause in clauses if clause.is_speech and _is_own(clause) for found in _address_in(clause)
    )
    return next((address for address, _, sure in shown if sure), None)


def _wrong_genders(clause: Clause, persons: set[str], right: Gender | None) -> Iterator[tuple[Word, bool]]:
    """The words that show another gender for that person, and whether they surely do."""
    own = [place for place, form in enumerate(clause.forms) if form.persons and form.persons <= persons]
    is_pronoun_alone = (
        "1S" in persons and clause.words[0].text == "já" and not any(form.persons for form in clause.forms)
    )
    if not right or not (own or is_pronoun_alone):
        return
    has_past = any(form.past for form in clause.forms)
    is_copula = all(clause.forms[place].lemmas == {"být"} for place in own) and not any(
        form.past and form.lemmas != {"být"} for form in clause.forms
    )
    for place, (word, form) in enumerate(zip(clause.words, clause.forms, strict=True)):
        after = clause.forms[place + 1] if place + 1 < len(clause.forms) else None
        has_noun = (after and (after.is_subject or after.predicate)) or (
            place and clause.words[place - 1].text in PREPOSITIONS
        )
        is_short = (
            word.text.removeprefix("ne") in ("rád", "rad", "ráda", "rada") or word.text in _ONE_FOR_ANYONE
        )
        is_said_of_them = form.predicate and (is_short or (is_copula and not has_noun))
        is_past = form.past and (is_pronoun_alone or any(clause.forms[at].lemmas == {"být"} for at in own))
        if (is_past and form.past != right) or (
            is_said_of_them and form.predicate != right and not (has_past and not is_short and not is_copula)
        ):
            yield word, not form.is_guess


def find_slips(
    clauses: list[Clause], cast: Cast, address: Address | None, has_company: bool
) -> Iterator[Slip]:
    """`address` is the right one. With `has_company`, the player's turn has brought in a third person."""
    for clause in filter(_is_own, clauses):
        for word, sure in _wrong_genders(clause, {"1S"}, cast.genders["character"]):
            yield Slip("own_gender", word, word, sure and clause.who != "player")
    gender = cast.genders["player"]
    titles = cast.lists["to_a_man" if gender == "female" else "to_a_woman"] if gender else ()
    for clause in _speech_to_player(clauses, cast, has_company):
        yield from (
            Slip("address_switch", word, word, sure)
            for used, word, sure in _address_in(clause)
            if address not in (used, None) and not _is_to_several(used, clause)
        )
        yield from (
            Slip("players_gender", word, word, sure)
            for word, sure in _wrong_genders(clause, {"2S", "2P"}, gender)
        )
        first = clause.words[0]
        is_called = len(clause.words) == 1 or (
            len(clause.words) == 2 and cast.called(clause.words[1]) == "player"
        )
        if first.text in titles and is_called:
            yield Slip("players_gender", first, clause.words[-1])


def _is_to_several(used: Address, clause: Clause) -> bool:
    return used == "vy" and any(
        word.text in ("všichni", "oba", "obě", "lidi", "lidé", "dva") or word.text.endswith(("li", "ly"))
        for word in clause.words
    )
