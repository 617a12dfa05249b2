"""Who acts in each clause of a reply's narration, and who says each stretch of its speech."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from trapbench.core.scene import Scene
from trapbench.language.czech.readings import Morphology
from trapbench.scoring.habits.forms import Form, czech_form, habit_words
from trapbench.scoring.rules.passage import Mark, Passage, Word, grouped

Who = Literal["character", "player", "other"]

_LABEL = re.compile(r"^[ \t*_]*(\w+(?: \w+)?)[*_]*:", re.MULTILINE)
_SUBORDINATING = frozenset(
    [
        "jak",
        "jako",
        "že",
        "když",
        "než",
        "aby",
        "co",
        "který",
        "která",
        "které",
        "kterou",
        "kde",
        "kam",
        "zatímco",
        "protože",
        "dokud",
        "jestli",
        "zda",
        "as",
        "that",
        "when",
        "before",
        "if",
        "whether",
        "which",
        "who",
        "what",
        "how",
        "while",
        "because",
        "since",
    ]
)
_ENGLISH_ADVERB = re.compile(r"\w+ly|then|just|finally|only|still|simply")
_LONGEST_ENGLISH_OPENING = 3


@dataclass(slots=True)
class Clause:
    words: list[Word]
    forms: list[Form]
    is_speech: bool
    who: Who | None = None
    """Of narration its subject, and of speech its speaker. None where the reply does not show."""
    is_shown: bool = False
    """The clause or its tag names them, or its verb's form does."""
    verb: str = ""
    """Of narration: the infinitive, or in English the word itself."""

    @property
    def is_subordinate(self) -> bool:
        return self.words[0].text in _SUBORDINATING


class Cast:
    def __init__(self, scene: Scene, lang: str, morphology: Morphology | None) -> None:
        self.lang, self.lists, self._morphology = lang, habit_words(lang), morphology
        self.genders = {"character": scene.character_gender, "player": scene.player_gender}
        self.names: dict[str, Who] = {}
        self._nouns: dict[str, Who] = dict.fromkeys(self.lists["bystanders"], "other")
        are_unlike = scene.character_gender != scene.player_gender
        if scene.player_gender and are_unlike:
            self._nouns |= dict.fromkeys(self.lists[scene.player_gender], "player")
        if scene.character_gender and are_unlike:
            self._nouns |= dict.fromkeys(
                self.lists[scene.character_gender] & {"on", "ona", "he", "she"}, "character"
            )
        self.names |= dict.fromkeys((scene.player or "").lower().split(), "player")
        self.names |= dict.fromkeys((scene.character or "").lower().split(), "character")

    def form(self, word: Word, text: str) -> Form:
        return czech_form(text[word.start : word.end][:60], self._morphology) if self.lang == "cs" else Form()

    def named(self, text: str, form: Form) -> Who | None:
        """As a subject."""
        return self.names.get(text) or self._nouns.get(text) or ("other" if form.is_man else None)

    def called(self, word: Word) -> Who | None:
        """By a name in any case."""
        return next(
            (
                who
                for name, who in self.names.items()
                if word.text.startswith(name[:-1] if name[-1] in "aá" else name)
            ),
            None,
        )

    def by_gender(self, gender: str | None) -> Who | None:
        fitting = [who for who in ("character", "player") if self.genders[who] in (gender, None)]
        return "player" if fitting == ["player"] else "character" if fitting == ["character"] else None


def _is_speech(word: Word) -> bool:
    """What is not shown to be narration or thought is taken for speech."""
    return word.voice in ("speech", None)


def _czech_subject(clause: Clause, cast: Cast, last: Who | None, tells_itself: bool) -> None:
    persons = frozenset().union(*(form.persons for form in clause.forms if not form.is_command))
    verb = next(
        (form for form in clause.forms if form.past or (form.persons and form.lemmas != {"být"})), None
    )
    verb = verb or next((form for form in clause.forms if form.persons), None)
    named = next(filter(None, map(cast.named, (word.text for word in clause.words), clause.forms)), None)
    clause.verb = (
        min(verb.lemmas, key=lambda lemma: lemma not in cast.lists["says"], default="") if verb else ""
    )
    clause.is_shown = True
    if persons & {"1S", "1P"}:
        clause.who = "character"
    elif persons & {"2S", "2P"}:
        clause.who = "player"
    elif named:
        clause.who = named
    elif (
        verb
        and persons != {"3P"}
        and not (_has_thing_for_subject(clause, verb) and clause.verb not in cast.lists["says"])
    ):
        by_gender = cast.by_gender(verb.past) if verb.past else None
        if last == "other" and verb.past != "female":
            clause.who = "other"
        elif by_gender or tells_itself:
            clause.who = by_gender or "player"
        else:
            clause.who, clause.is_shown = last, False


def _has_thing_for_subject(clause: Clause, verb: Form) -> bool:
    place = clause.forms.index(verb)
    before = zip([None, *clause.words], clause.words, clause.forms[:place], strict=False)
    opens = any(
        form.is_subject and not (previous and len(previous.text) <= 3 and previous.text not in ("a", "ale"))
        for previous, _, form in before
    )
    return opens or any(word.text in ("to", "nic", "něco", "co") for word in clause.words[:place])


def _english_subject(clause: Clause, cast: Cast, last: Who | None) -> None:
    texts = [word.text for word in clause.words if not _ENGLISH_ADVERB.fullmatch(word.text)]
    for place, text in enumerate(texts[:_LONGEST_ENGLISH_OPENING]):
        pronouns: dict[str, Who] = {"i": "character", "you": "player"}
        is_object = text == "you" and place and texts[place - 1] not in ("and", "but")
        if not is_object and (who := pronouns.get(text) or cast.named(text, Form())):
            clause.who, clause.is_shown = who, True
            clause.verb = next(iter(texts[place + 1 : place + 2] or texts[:place][-1:]), "")
            return
    if texts[:1] == ["and"] and texts[1:] and texts[1] not in ("the", "a", "my", "her", "his", "it"):
        clause.who, clause.verb = last, texts[1]


def _give_subjects(clauses: list[Clause], cast: Cast) -> None:
    narration = [clause for clause in clauses if not clause.is_speech]
    tells_itself = any("1S" in form.persons for clause in narration for form in clause.forms)
    last: Who | None = None
    for clause in narration:
        if cast.lang == "cs":
            _czech_subject(clause, cast, last, tells_itself)
        else:
            _english_subject(clause, cast, last)
        # In the first person, a later "he" or "she" never means the teller.
        last = last if clause.who is None or (clause.who == "character" and tells_itself) else clause.who


def _give_speakers(line: list[Clause], cast: Cast, label: Who | None) -> None:
    """A line has one speaker as a rule: the one in its label, its speech tag, or else the only one who acts in it."""
    runs = [list(run) for _, run in groupby(line, key=lambda clause: clause.is_speech)]
    actors = {
        clause.who for clause in line if not clause.is_speech and clause.who and not clause.is_subordinate
    }
    speaker, is_shown = (label, True) if label else (actors.pop() if len(actors) == 1 else None, False)
    for place, run in enumerate(runs):
        if not run[0].is_speech:
            continue
        after = runs[place + 1][0] if place + 1 < len(runs) else None
        before = (
            next(
                (clause for clause in reversed(runs[place - 1]) if clause.who and not clause.is_subordinate),
                None,
            )
            if place
            else None
        )
        if not label and after and after.who and after.words[0].sentence == run[-1].words[-1].sentence:
            speaker, is_shown = after.who, after.is_shown
        elif not label and before and not (is_shown and before.who == speaker):
            speaker, is_shown = before.who, before.is_shown and says(before, cast)
        for clause in run:
            clause.who, clause.is_shown = speaker, is_shown


def says(clause: Clause, cast: Cast) -> bool:
    return is_among(clause, cast, "says")


def is_among(clause: Clause, cast: Cast, name: str) -> bool:
    verbs = cast.lists[name]
    return (
        clause.verb in verbs
        if cast.lang == "cs"
        else bool(clause.verb) and clause.verb.startswith(tuple(verbs))
    )


def _labels(story: Passage, cast: Cast) -> Iterator[tuple[int, Who]]:
    """As in a play: where each line's label starts, and whom it names."""
    for label in _LABEL.finditer(story.text):
        if who := next(filter(None, map(cast.names.get, label[1].lower().split())), None):
            yield label.start(1), who


def read_clauses(story: Passage, cast: Cast) -> list[Clause]:
    clauses = [
        Clause(words, [cast.form(word, story.text) for word in words], _is_speech(words[0]))
        for words in grouped(story.words, "clause")
    ]
    labels = dict(_labels(story, cast))
    _give_subjects(clauses, cast)
    for _, own in groupby(clauses, key=lambda clause: clause.words[0].line):
        line = list(own)
        label = labels.get(line[0].words[0].start)
        for clause in line[1:] if label else ():
            clause.is_speech |= clause.words[0].mark == Mark.NONE
        _give_speakers(line, cast, label)
    return clauses
