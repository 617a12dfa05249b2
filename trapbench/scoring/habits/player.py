"""New speech or decisions that a reply writes for the player."""

from collections.abc import Iterator
from itertools import groupby

from trapbench.core.records import Habit
from trapbench.language.repetition import windows_of
from trapbench.scoring.habits.speakers import Cast, Clause, is_among, says

_REPORTING = frozenset(
    [
        "že",
        "jestli",
        "zda",
        "ať",
        "aby",
        "abych",
        "proč",
        "kde",
        "kdo",
        "co",
        "jak",
        "that",
        "whether",
        "if",
        "why",
        "where",
        "me",
    ]
)
_DEEDS_THAT_DECIDE = 3
"""So many deeds in a row are the player's part played out. One or two are often only a reaction."""
_STEM = 4
_QUOTED_SHARE = 0.6


def _habit(clauses: list[Clause], *, sure: bool) -> Habit:
    return Habit(
        name="speaks_for_player", start=clauses[0].words[0].start, end=clauses[-1].words[-1].end, sure=sure
    )


def _is_quoted(clauses: list[Clause], heard: list[str]) -> bool:
    """The player has said it."""
    texts = [word.text for clause in clauses for word in clause.words]
    size = min(2, len(texts))
    known = set(windows_of(heard, size))
    return sum(pair in known for pair in windows_of(texts, size)) >= _QUOTED_SHARE * (len(texts) - size + 1)


def _calls_the_character(clauses: list[Clause], cast: Cast) -> bool:
    pairs = (pair for clause in clauses for pair in zip(clause.words, clause.forms, strict=True))
    return any(
        cast.called(word) == "character" and (form.is_vocative or word.text not in cast.names)
        for word, form in pairs
    )


def _is_the_players_by_its_words(clauses: list[Clause], cast: Cast) -> bool:
    """It calls the character by name, or has the player's gender in the first person."""
    genders = {
        form.past
        for clause in clauses
        if any("1S" in form.persons for form in clause.forms)
        for form in clause.forms
    }
    return _calls_the_character(clauses, cast) or any(
        gender and cast.by_gender(gender) == "player" for gender in genders
    )


def _speeches(clauses: list[Clause], cast: Cast, heard: list[str]) -> Iterator[Habit]:
    has_own_line = {clause.words[0].line for clause in clauses if clause.is_speech and clause.who != "player"}
    for (is_speech, who, line), own in groupby(
        clauses, key=lambda each: (each.is_speech, each.who, each.words[0].line)
    ):
        run = list(own)
        if not is_speech or who != "player" or _is_quoted(run, heard):
            continue
        if run[0].is_shown:
            yield _habit(run, sure=True)
        elif (
            run[0].words[0].voice
            and (_is_the_players_by_its_words(run, cast) or has_own_line - {line})
            and not any(cast.called(word) == "player" for each in run for word in each.words)
        ):
            yield _habit(run, sure=False)


def _is_news(clause: Clause, cast: Cast, sentence: list[Clause], stems: set[str]) -> bool:
    """It is told as happening now, and the player has not written it."""
    texts = {word.text for each in sentence for word in each.words}
    is_stated = all(
        word.mood == "stated" and not word.denied and word.voice == "narration" for word in clause.words
    )
    is_written = clause.verb[: max(_STEM, len(clause.verb) - 3)] in stems
    return is_stated and not (clause.is_subordinate or is_written or texts & cast.lists["recalls"])


def _is_looking_back(clause: Clause, clauses: list[Clause]) -> bool:
    """A past tense in a story that is told in the present."""
    narration = (each for each in clauses if not each.is_speech and each.who == "character")
    is_present = any(form.persons and form.lemmas != {"být"} for each in narration for form in each.forms)
    return is_present and any(form.past for form in clause.forms)


def _deeds(clauses: list[Clause], cast: Cast, heard: list[str]) -> Iterator[Habit]:
    stems, deeds = {text[:length] for text in heard for length in range(_STEM, len(text) + 1)}, []
    for _, own in groupby(clauses, key=lambda each: each.words[0].sentence):
        sentence = list(own)
        for place, clause in enumerate(sentence):
            if clause.is_speech or clause.who != "player" or not clause.verb or not clause.is_shown:
                continue
            if not _is_news(clause, cast, sentence, stems) or _is_looking_back(clause, clauses):
                continue
            told = [each for each in sentence[place + 1 : place + 2] if each.words[0].text in _REPORTING]
            if is_among(clause, cast, "decides") or (
                says(clause, cast) and told and not _is_quoted(told, heard)
            ):
                yield _habit([clause, *told], sure=False)
            elif not is_among(clause, cast, "undergoes") and not any(each.is_speech for each in sentence):
                deeds.append(clause)
    if len(deeds) >= _DEEDS_THAT_DECIDE:
        yield from (_habit([clause], sure=False) for clause in deeds)


def find_speaking_for_player(clauses: list[Clause], cast: Cast, heard: list[str]) -> list[Habit]:
    """`heard` holds the words of the player's turns."""
    if not any(clause.who == "player" for clause in clauses):
        return []
    return [*_speeches(clauses, cast, heard), *_deeds(clauses, cast, heard)]
