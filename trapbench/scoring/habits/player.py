"""New speech or decisions that a reply writes for the player."""

from collections.abc import Iterator
from itertools import groupby

from trapbench.core.readings import Habit
from trapbench.language.lexicon import word_set
from trapbench.scoring.habits.cast import Cast
from trapbench.scoring.habits.clauses import Clause, sentences_of
from trapbench.scoring.habits.heard import Heard
from trapbench.scoring.rules.passage import Mark

_REPORTING = word_set(
    "že jestli zda ať aby abych abychom abyste abys proč kde kdo co jak kolik prý that whether if why where"
)
_LONGEST_CALL = 2
"""A clause of so few words may only call a name."""
_DEEDS_THAT_DECIDE = 3
"""So many deeds are the player's part played out. One or two are often only a reaction."""


def _habit(clauses: list[Clause], *, sure: bool) -> Habit:
    start, end = clauses[0].words[0].start, clauses[-1].words[-1].end
    return Habit(name="speaks_for_player", start=start, end=end, sure=sure)


def _has_players_gender(speech: list[Clause], cast: Cast) -> bool:
    own = (clause for clause in speech if any("1S" in form.persons for form in clause.forms))
    return any(form.past and cast.by_gender(form.past) == "player" for each in own for form in each.forms)


def _speeches(clauses: list[Clause], cast: Cast, heard: Heard) -> Iterator[Habit]:
    has_own_speech = any(clause.is_speech and clause.who != "player" for clause in clauses)
    for (is_speech, who, _), grouped in groupby(
        clauses, key=lambda each: (each.is_speech, each.who, each.line)
    ):
        run = list(grouped)
        if not is_speech or who != "player" or heard.has_said(run):
            continue
        if run[0].is_shown:
            yield _habit(run, sure=not run[0].is_guess)
        elif run[0].words[0].mark == Mark.QUOTED and (has_own_speech or _has_players_gender(run, cast)):
            yield _habit(run, sure=False)


def _is_news(clause: Clause, verb: int, sentence: list[Clause], cast: Cast, heard: Heard) -> bool:
    """It is told as happening now, and the player has not written it."""
    word = clause.words[verb]
    is_stated = word.mood == "stated" and not word.denied and word.voice != "thought"
    is_elsewhere = any(text in cast.lists["not_now"] for each in sentence for text in each.texts)
    return is_stated and not (clause.is_subordinate or is_elsewhere or heard.has_just_done(word.text))


def _deeds(clauses: list[Clause], cast: Cast, heard: Heard) -> Iterator[Habit]:
    main = (each for each in clauses if not (each.is_speech or each.is_subordinate))
    own = [form for each in main if each.who == "character" for form in each.forms]
    is_told_in_present = any(form.persons and form.lemmas != {"být"} for form in own)
    deeds = []
    for sentence in sentences_of(clauses):
        for place, clause in enumerate(sentence):
            if clause.is_speech or clause.who != "player" or clause.verb is None:
                continue
            looks_back = is_told_in_present and any(form.past for form in clause.forms)
            if looks_back or not _is_news(clause, clause.verb, sentence, cast, heard):
                continue
            told = [each for each in sentence[place + 1 : place + 2] if each.texts[0] in _REPORTING]
            told = told or [clause] * (not _REPORTING.isdisjoint(clause.texts[clause.verb :]))
            is_tag = any(each.is_speech for each in sentence)
            says_news = told and clause.verb_is(cast, "says") and not is_tag and not heard.has_said(told)
            if clause.verb_is(cast, "decides") or says_news:
                yield _habit([clause, *told], sure=False)
            elif not (is_tag or clause.verb_is(cast, "undergoes")):
                deeds.append(clause)
    if len(deeds) >= _DEEDS_THAT_DECIDE:
        yield from (_habit([clause], sure=False) for clause in deeds)


def _told_as_the_player(clauses: list[Clause], cast: Cast) -> list[Habit]:
    """In English: the narration sees the character from outside, so its "I" is the player."""
    told = [each for each in clauses if not each.is_speech and each.words[0].voice != "thought"]
    openers = (each.texts[0].removesuffix("'s") for each in told if len(each.words) > _LONGEST_CALL)
    if cast.lang != "en" or not any(cast.names.get(word) == "character" for word in openers):
        return []
    own = [each for each in told if "i" in each.texts[:2] and not each.is_subordinate]
    return [_habit([clause], sure=False) for clause in own]


def find_speaking_for_player(clauses: list[Clause], cast: Cast, heard: Heard) -> list[Habit]:
    if not any(clause.who == "player" for clause in clauses):
        return _told_as_the_player(clauses, cast)
    return [
        *_speeches(clauses, cast, heard),
        *_deeds(clauses, cast, heard),
        *_told_as_the_player(clauses, cast),
    ]
