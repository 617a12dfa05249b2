"""Who acts in each clause of narration."""

import re

from trapbench.language.czech.phrases import PREPOSITIONS
from trapbench.language.lexicon import word_set
from trapbench.scoring.habits.cast import Cast, Who
from trapbench.scoring.habits.clauses import Clause, sentences_of

_THINGS = word_set("to nic něco co všechno vše cosi")
_ENGLISH_FILLER = re.compile(r"\w+ly|then|just|still|and|but|the|at|last|before|after")
_ENGLISH_PRONOUNS: dict[str, Who] = {"i": "character", "you": "player"}
_NO_ENGLISH_VERBS = word_set("a an my her his its it your their there this that with in on like for of to")
_LONGEST_ENGLISH_OPENING = 2


def _czech_verb(clause: Clause, cast: Cast) -> int | None:
    """That of "začne vysvětlovat" is the second."""
    finite = [place for place, form in enumerate(clause.forms) if form.past or form.persons]
    telling = (
        place
        for place, form in enumerate(clause.forms)
        if (place in finite or form.is_infinitive)
        and (cast.has_verb(form, "says") or cast.has_verb(form, "decides"))
    )
    main = (place for place in finite if clause.forms[place].past or clause.forms[place].lemmas != {"být"})
    return next(telling, next(main, finite[0])) if finite else None


def _has_thing_for_subject(clause: Clause, verb: int) -> bool:
    """A noun before the verb is its subject. One after it may be its object, unless the verb has "se"."""
    texts, is_governed = clause.texts, False
    for place, form in enumerate(clause.forms):
        is_subject = (form.is_subject or (texts[place] in _THINGS and place < verb)) and not is_governed
        if is_subject and (place < verb or "se" in texts or not form.is_object):
            return True
        is_governed = texts[place] in PREPOSITIONS or (is_governed and not form.is_noun)
    return False


def _named_in(clause: Clause, cast: Cast) -> Who | None:
    """Less what it is only compared to."""
    end = clause.texts.index("jako") if "jako" in clause.texts else None
    return cast.subject(clause.texts[:end], clause.forms[:end])


def _give_czech_subject(clause: Clause, cast: Cast, last: Who | None, tells_itself: bool) -> None:
    """`last` is who acted before it."""
    persons = frozenset().union(*(form.persons for form in clause.forms if not form.is_command))
    clause.verb = _czech_verb(clause, cast)
    by_person: Who | None = (
        "character" if persons & {"1S", "1P"} else "player" if persons & {"2S", "2P"} else None
    )
    shown = by_person or _named_in(clause, cast)
    if shown or clause.verb is None or persons == {"3P"} or clause.forms[clause.verb].is_command:
        clause.who, clause.is_shown = shown, bool(shown)
        return
    speaks = clause.verb_is(cast, "says") or (
        clause.is_tag and not {"mi", "mě", "mu", "jí"} & set(clause.texts)
    )
    speaks &= clause.texts[:2] != ["říká", "se"]
    if not speaks and _has_thing_for_subject(clause, clause.verb):
        return
    past = next((form.past for form in clause.forms if form.past), None)
    # "Řekli" and "říkával" recall what others have said.
    if clause.is_tag and clause.texts[clause.verb].endswith(("li", "ly", "ával", "ávala")):
        clause.who = "other"
    elif last == "other" or (last and clause.texts[0] == "a"):
        clause.who = last
    elif by_gender := past and cast.by_gender(past):
        clause.who, clause.is_shown = "player" if tells_itself and last == "player" else by_gender, True
    elif tells_itself and (speaks or clause.verb_is(cast, "decides")):
        clause.who, clause.is_shown = "player", True
    else:
        clause.who = last


def _give_english_subject(clause: Clause, cast: Cast, last: Who | None, goes_on: bool) -> None:
    """With `goes_on`, it is not the first clause of its sentence."""
    places = [place for place, text in enumerate(clause.texts) if not _ENGLISH_FILLER.fullmatch(text)]
    for order, place in enumerate(places[:_LONGEST_ENGLISH_OPENING]):
        text = clause.texts[place]
        named = cast.subject([text], clause.forms[:1])
        if who := (None if order else _ENGLISH_PRONOUNS.get(text)) or named:
            clause.who, clause.is_shown = who, True
            clause.verb = next(iter(places[order + 1 :] or places[:order]), None)
            break
    else:
        # A lone word after "and" is the end of a list more often than a deed.
        if (
            goes_on
            and len(places) > 1
            and not {"the", *_NO_ENGLISH_VERBS} & set(clause.texts[: places[0] + 1])
        ):
            clause.who, clause.verb = last, places[0]
    reports = (
        place - 1
        for place, text in enumerate(clause.texts)
        if place and text in ("that", "whether") and cast.has_verb(clause.forms[place - 1], "says")
    )
    clause.verb = next(reports, clause.verb)


def _goes_on(thing: Clause, clause: Clause, cast: Cast) -> bool:
    """It has no subject of its own, and its verb has the gender of that thing's."""
    genders = [{form.past for form in each.forms if form.past} for each in (thing, clause)]
    has_person = _named_in(clause, cast) or any(form.persons for form in clause.forms)
    return bool(genders[0]) and genders[0] == genders[1] and not (has_person or clause.is_tag)


def give_actors(clauses: list[Clause], cast: Cast, has_company: bool) -> None:
    """With `has_company`, the player's turn has just brought in a third person."""
    narration = [clause for clause in clauses if not clause.is_speech]
    tells_itself = any("1S" in form.persons for clause in narration for form in clause.forms)
    # With no "I" and no hero in it, "ty" is the hero.
    is_told_to_self = not tells_itself and all(_named_in(each, cast) != "character" for each in narration)
    last: Who | None = "other" if has_company else None
    line = 0
    for sentence in sentences_of(narration):
        # A story in the third person comes back to its hero with each paragraph.
        last = "character" if last == "player" and not tells_itself and sentence[0].line != line else last
        near, line, thing = last, sentence[0].line, None
        for place, clause in enumerate(sentence):
            if cast.lang == "cs":
                _give_czech_subject(clause, cast, near, tells_itself)
                if thing and _goes_on(thing, clause, cast):
                    clause.who, clause.is_shown = None, False
            else:
                _give_english_subject(clause, cast, near, place > 0)
            if is_told_to_self and any("2S" in form.persons for form in clause.forms):
                clause.who = "character"
            # In the first person, a later "he" or "she" never means the teller.
            if clause.who and not (clause.who == "character" and tells_itself):
                near, last, thing = clause.who, clause.who, None
            elif not clause.who and clause.verb is not None and not clause.is_subordinate:
                near, thing = None, thing or clause
            if clause.who == "character" and not clause.is_subordinate and mentions_bystander(clause, cast):
                near = last = "other" if tells_itself else last


def mentions_bystander(clause: Clause, cast: Cast) -> bool:
    is_compared = clause.texts[0] in ("jako", "like", "as")
    return not is_compared and any(map(cast.is_bystander, clause.words, clause.forms))
