"""Ty for vy or vy for ty, and a wrong gender for the character or the player. Czech only."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from trapbench.core.kind import Address
from trapbench.core.scene import Gender
from trapbench.language.czech.phrases import PREPOSITIONS
from trapbench.language.lexicon import word_set
from trapbench.scoring.habits.actors import mentions_bystander
from trapbench.scoring.habits.cast import Cast
from trapbench.scoring.habits.clauses import Clause, lines_of, runs_of
from trapbench.scoring.habits.heard import Heard
from trapbench.scoring.habits.speakers import calls
from trapbench.scoring.rules.passage import Word

_PRONOUNS: dict[Address, frozenset[str]] = {
    "ty": word_set(
        "tě tebe tobě tebou tvůj tvoje tvoji tvojí tvá tvé tvou tvého tvému tvém tvým tvých tvými"
    ),
    "vy": word_set("vy vás vám vámi váš vaše vaši vaší vašeho vašemu vašem vaším vašich vašim vašimi"),
}
_PERSONS: dict[Address, str] = {"ty": "2S", "vy": "2P"}
_SAID_TO_NOBODY = word_set("bůh pánbůh bože čert ďas hele heleď viď")
"""A command among them is an idiom, as in "chraň bůh"."""
_BEFORE_THOSE = word_set("a i ale jen všichni") | frozenset(PREPOSITIONS)
_SEVERAL = word_set("všichni oba obě lidi lidé dva")
_SHORT_PREDICATES = word_set("rád ráda nerad nerada sám sama")


class Slip(NamedTuple):
    name: Literal["address_switch", "own_gender", "players_gender"]
    word: Word
    sure: bool = True


def _is_own(clause: Clause) -> bool:
    """The character's own words: narration, or speech that is not shown to be another's."""
    is_anothers = clause.who == "other" or (clause.who == "player" and clause.is_shown)
    return not clause.is_speech or not (is_anothers or clause.is_cited)


def _is_to_thee(clause: Clause, place: int) -> bool:
    """ "Ti" is also "those", which opens a clause or has its noun after it."""
    is_those = place == 0 or clause.texts[place - 1] in _BEFORE_THOSE
    is_those |= clause.texts[place + 1 : place + 2] in (["druzí"], ["ostatní"], ["dva"], ["samí"])
    is_those |= any(form.is_man for form in clause.forms[place + 1 : place + 3])
    return not is_those and not any("3P" in form.persons for form in clause.forms)


def _address_in(clause: Clause) -> Iterator[tuple[Address, Word, bool]]:
    """Each word that shows one, and whether it surely does."""
    is_idiom = not _SAID_TO_NOBODY.isdisjoint(clause.texts)
    for place, (word, form) in enumerate(zip(clause.words, clause.forms, strict=True)):
        # With no accents, "sestra bydli" looks like a command.
        has_subject = any(each.is_subject and not each.is_object for each in clause.forms[:place])
        for address, person in _PERSONS.items():
            is_verb = form.persons == {person} and not (form.is_command and (is_idiom or has_subject))
            if is_verb or word.text in _PRONOUNS[address]:
                yield address, word, not form.is_guess
        if word.text == "ti" and _is_to_thee(clause, place):
            yield "ty", word, True


def usual_address(clauses: list[Clause]) -> Address | None:
    """The first that the character uses."""
    shown = (found for each in clauses if each.is_speech and _is_own(each) for found in _address_in(each))
    return next((address for address, _, sure in shown if sure), None)


def _speech_to_player(clauses: list[Clause], cast: Cast, has_company: bool) -> Iterator[Clause]:
    """Where somebody else is about, speech is to whoever was named last."""
    is_to_other = has_company
    for line in lines_of(clauses):
        for run in runs_of(line):
            for clause in run if not run[0].is_speech else ():
                if clause.is_bystanders or (has_company and mentions_bystander(clause, cast)):
                    is_to_other = has_company = True
                elif any(cast.called(word) == "player" for word in clause.words):
                    is_to_other = False
            called = calls(run, cast, has_company) if run[0].is_speech else {"other"}
            if called == {"player"} or not (called or is_to_other):
                yield from run


def _is_said_of_subject(clause: Clause, place: int) -> bool:
    """Of an adjective: it stands with "být", and has no noun of its own."""
    if clause.texts[place] in _SHORT_PREDICATES:
        return True
    is_copula = all(form.lemmas == {"být"} for form in clause.forms if form.past or form.persons)
    has_noun = any(form.is_subject for form in clause.forms[max(place - 1, 0) : place + 4])
    return is_copula and not has_noun and not (place and clause.texts[place - 1] in PREPOSITIONS)


def _wrong_genders(clause: Clause, persons: set[str], right: Gender | None) -> Iterator[tuple[Word, bool]]:
    """The words that show another gender for that person, and whether they surely do."""
    verbs = [form for form in clause.forms if form.persons and form.persons <= persons]
    is_bare_i = "1S" in persons and clause.texts[0] == "já" and not any(form.persons for form in clause.forms)
    if not right or not (verbs or is_bare_i):
        return
    has_own_past = is_bare_i or any(form.lemmas == {"být"} for form in verbs)
    for place, (word, form) in enumerate(zip(clause.words, clause.forms, strict=True)):
        is_past = form.past not in (None, right) and has_own_past
        if is_past or (form.predicate not in (None, right) and _is_said_of_subject(clause, place)):
            yield word, not form.is_guess


def _slips_to_player(clause: Clause, cast: Cast, address: Address | None) -> Iterator[Slip]:
    is_to_several = any(text in _SEVERAL or text.endswith(("li", "ly")) for text in clause.texts)
    for used, word, sure in _address_in(clause):
        if address not in (used, None) and not (used == "vy" and is_to_several):
            yield Slip("address_switch", word, sure)
    if gender := cast.genders["player"]:
        yield from (Slip("players_gender", *found) for found in _wrong_genders(clause, {"2S", "2P"}, gender))
        first, *rest = clause.words
        is_called = all(cast.called(word) == "player" for word in rest)
        if is_called and first.text in cast.lists["to_a_man" if gender == "female" else "to_a_woman"]:
            yield Slip("players_gender", first)


def find_slips(clauses: list[Clause], cast: Cast, address: Address | None, heard: Heard) -> Iterator[Slip]:
    """`address` is the right one."""

    def is_new(clause: Clause) -> bool:
        return _is_own(clause) and not heard.is_echoed_by(clause)

    for clause in filter(is_new, clauses):
        for word, sure in _wrong_genders(clause, {"1S"}, cast.genders["character"]):
            yield Slip("own_gender", word, sure and clause.who != "player")
    for line in lines_of(list(filter(is_new, _speech_to_player(clauses, cast, heard.has_company)))):
        shown = [(used, word.text) for clause in line for used, word, _ in _address_in(clause)]
        # Beside vy, verbs alone may be about anyone, as in "člověk si zvykne, sedíš a čekáš".
        is_general = "vy" in dict(shown) and any("člověk" in clause.texts for clause in line)
        is_general &= not any(text in _PRONOUNS["ty"] for _, text in shown)
        for clause in line:
            slips = _slips_to_player(clause, cast, address)
            yield from (slip for slip in slips if not (is_general and slip.name == "address_switch"))
