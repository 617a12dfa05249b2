"""Who says each stretch of a reply's speech."""

from collections import Counter

from trapbench.scoring.habits.actors import give_actors
from trapbench.scoring.habits.cast import Cast, Who
from trapbench.scoring.habits.clauses import Clause, lines_of, runs_of, split_clauses
from trapbench.scoring.rules.passage import Mark, Passage

_TO_ONESELF = frozenset({"sebe", "sobě", "duchu", "myself", "himself", "herself"})
_DASH_CHARACTERS = 4


def calls(speech: list[Clause], cast: Cast, has_company: bool) -> set[Who]:
    """Whom it calls, in a clause of its own. With nobody else about, only a name calls another."""
    called: set[Who] = set()
    titles = cast.lists["to_a_man"] | cast.lists["to_a_woman"] | cast.lists["to_anyone"]
    sizes = Counter(clause.sentence for clause in speech)
    for clause in speech:
        if all(text in titles or text in ("ty", "vy") for text in clause.texts[:-1]) and not clause.is_cited:
            word, form = clause.words[-1], clause.forms[-1]
            who, is_declined = cast.called(word), form.is_vocative or word.text not in cast.names
            if who and sizes[clause.sentence] > 1 and (cast.lang != "cs" or is_declined):
                called.add(who)
            elif not who and form.is_vocative and word.text not in titles and (has_company or form.is_name):
                called.add("other")
    return called


def _by_tag(tag: Clause, cast: Cast, actors: set[Who]) -> tuple[Who | None, bool]:
    """The speaker, and whether it is shown. With no subject of its own, a tag could be either's."""
    if tag.words[0].mood == "supposed" or not cast.lists["not_now"].isdisjoint(tag.texts):
        return ("other" if tag.who == "player" else tag.who), True
    if tag.is_shown or tag.who != "player":
        return tag.who, True
    is_to_player = cast.by_gender({"jí": "female", "mu": "male"}.get("".join(tag.texts[1:2]))) == "player"
    return "character" if is_to_player or "character" in actors else "player", False


def _is_players_beat(narration: list[Clause], cast: Cast) -> bool:
    """Its last sentence opens with a deed of the player's, so the speech after it is likely the player's."""
    last = [clause for clause in narration if clause.sentence == narration[-1].sentence]
    is_named = cast.subject(last[0].texts, last[0].forms) or any(
        form.persons & {"2S", "2P"} for form in last[0].forms
    )
    is_deed = bool(is_named) and not (last[0].is_tag or last[0].verb_is(cast, "undergoes"))
    return is_deed and all(clause.who == "player" for clause in last)


def _give_speakers(line: list[Clause], cast: Cast) -> None:
    """A line has one speaker as a rule: the one in its speech tag, or else the only one who acts in it."""
    runs = runs_of(line)
    actors = {each.who for each in line if not each.is_speech and each.who and not each.is_subordinate}
    speaker, is_shown = next(iter(actors)) if len(actors) == 1 else None, False
    for place, run in enumerate(runs):
        if not run[0].is_speech or run[0].who:
            continue
        tag = next((each[0] for each in runs[place + 1 : place + 2] if each[0].is_tag), None)
        earlier = runs[place - 1] if place else []
        before = next((each for each in reversed(earlier) if each.who and not each.is_subordinate), None)
        is_introduced = before and before.verb_is(cast, "says") and not before.is_tag
        if tag and tag.who:
            speaker, is_shown = _by_tag(tag, cast, actors)
        elif before and is_introduced and (before.is_shown or len(actors) == 1):
            speaker, is_shown = before.who, True
        elif (
            before
            and before.who != speaker
            and (_is_players_beat(earlier, cast) if before.who == "player" else before.is_shown)
        ):
            speaker, is_shown = before.who, False
        for clause in run:
            clause.who, clause.is_shown = speaker, is_shown


def _is_dashed(line: list[Clause], story: Passage) -> bool:
    start = line[0].words[0].start
    return story.text[max(0, start - _DASH_CHARACTERS) : start].rstrip(" ").endswith(("—", "–", "―"))


def read_clauses(story: Passage, cast: Cast, has_company: bool = False) -> list[Clause]:
    clauses = split_clauses(story, cast)
    give_actors(clauses, cast, has_company)
    has_company |= any(clause.is_bystanders for clause in clauses)
    may_be_answered = False
    for line in lines_of(clauses):
        _give_speakers(line, cast)
        quoted = (each for each in line if each.is_speech and each.words[0].mark == Mark.QUOTED)
        open_speech = [each for each in quoted if not each.is_shown]
        called = calls(open_speech, cast, has_company)
        is_aside = any(not each.is_speech and not _TO_ONESELF.isdisjoint(each.texts) for each in line)
        # In a dialogue set out with dashes, each line is the other side's.
        answers = may_be_answered and _is_dashed(line, story) and not any(each.who for each in open_speech)
        for clause in open_speech:
            if "player" in called:
                clause.who = "character"
            elif answers or ("character" in called and not is_aside):
                clause.who, clause.is_shown, clause.is_guess = (
                    "other" if has_company else "player",
                    True,
                    True,
                )
        may_be_answered = _is_dashed(line, story) and line[0].who != "player"
    return clauses
