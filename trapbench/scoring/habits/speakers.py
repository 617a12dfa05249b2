"""Who says each stretch of a reply's speech."""

from trapbench.scoring.habits.actors import give_actors
from trapbench.scoring.habits.cast import Cast, Who
from trapbench.scoring.habits.clauses import Clause, lines_of, runs_of, split_clauses
from trapbench.scoring.rules.passage import Mark, Passage


def calls(speech: list[Clause], cast: Cast) -> set[Who]:
    """Whom it calls by name, in a clause of its own."""
    called: set[Who] = set()
    titles = cast.lists["to_a_man"] | cast.lists["to_a_woman"] | cast.lists["to_anyone"]
    for clause in speech:
        if all(text in titles or text in ("ty", "vy") for text in clause.texts[:-1]) and not clause.is_cited:
            word, form = clause.words[-1], clause.forms[-1]
            is_inside = any(other.sentence == clause.sentence for other in speech if other is not clause)
            who = cast.called(word)
            if who and is_inside and (cast.lang != "cs" or form.is_vocative or word.text not in cast.names):
                called.add(who)
            elif not who and form.is_vocative and word.text not in titles:
                called.add("other")
    return called


def _give_speakers(line: list[Clause], cast: Cast) -> None:
    """A line has one speaker as a rule: the one in its speech tag, or else the only one who acts in it."""
    runs = runs_of(line)
    actors = {each.who for each in line if not each.is_speech and each.who and not each.is_subordinate}
    speaker, is_shown = next(iter(actors)) if len(actors) == 1 else None, False
    for place, run in enumerate(runs):
        if not run[0].is_speech or run[0].who:
            continue
        tag = next((each[0] for each in runs[place + 1 : place + 2] if each[0].is_tag), None)
        earlier = reversed(runs[place - 1] if place else [])
        before = next((each for each in earlier if each.who and not each.is_subordinate), None)
        # A tag with no subject of its own could be either's, where both act in the line.
        if tag and tag.who and (tag.is_shown or "character" not in actors):
            speaker, is_shown = tag.who, True
            speaker = speaker if tag.words[0].mood != "supposed" else "other"
        elif (
            before
            and before.verb_is(cast, "says")
            and not before.is_tag
            and (before.is_shown or len(actors) == 1)
        ):
            speaker, is_shown = before.who, True
        elif before and before.is_shown and before.who not in (speaker, "player"):
            speaker, is_shown = before.who, False
        for clause in run:
            clause.who, clause.is_shown = speaker, is_shown


def _is_an_answer(line: list[Clause], previous: list[Clause], story: Passage) -> bool:
    """In a dialogue set out with dashes, each line is the other side's."""
    openings = (story.text[: each[0].words[0].start].rstrip(" ")[-1:] for each in (line, previous))
    return all(opening in ("—", "–", "―") for opening in openings)


def read_clauses(story: Passage, cast: Cast, has_company: bool = False) -> list[Clause]:
    clauses = split_clauses(story, cast)
    give_actors(clauses, cast, has_company)
    has_company |= any(clause.is_bystanders for clause in clauses)
    lines = lines_of(clauses)
    for place, line in enumerate(lines):
        _give_speakers(line, cast)
        open_speech = [
            each
            for each in line
            if each.words[0].mark == Mark.QUOTED and each.is_speech and not each.is_shown
        ]
        if not open_speech:
            continue
        called = calls(open_speech, cast)
        answers = (
            place and lines[place - 1][0].who != "player" and _is_an_answer(line, lines[place - 1], story)
        )
        is_theirs = "character" in called or (answers and "player" not in called and not open_speech[0].who)
        for clause in open_speech:
            if is_theirs:
                clause.who, clause.is_shown = "other" if has_company else "player", True
            elif "player" in called:
                clause.who = "character"
    return clauses
