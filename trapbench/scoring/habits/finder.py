"""All of a reply's habits."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from trapbench.core.kind import Address
from trapbench.core.readings import HABITS, Habit, HabitName
from trapbench.core.rules import Rule
from trapbench.core.scene import Scene
from trapbench.language.lexicon import frequency
from trapbench.scoring.habits.cast import Cast
from trapbench.scoring.habits.clauses import split_clauses
from trapbench.scoring.habits.forms import habit_words
from trapbench.scoring.habits.heard import Heard
from trapbench.scoring.habits.persons import Slip, find_slips, usual_address
from trapbench.scoring.habits.player import find_speaking_for_player
from trapbench.scoring.habits.speakers import read_clauses
from trapbench.scoring.rules.passage import Passage, Word
from trapbench.scoring.rules.search import Search

_OPENING_WORDS, _EARLIER_ALIKE = 3, 2
_SMALL_WORD_ZIPF = 6.2
_OPENING_CHARACTERS = 120
_NAMES: dict[str, HabitName] = {
    "address_switch": "address_switch",
    "own_gender": "wrong_gender",
    "players_gender": "wrong_gender",
}


def stock_phrase_rule(lang: str, own: Sequence[str]) -> list[Rule]:
    """Empty where there is no phrase to look for."""
    phrases = (*habit_words(lang)["stock_phrases"], *own)
    return (
        [Rule.model_validate({"name": "a stock phrase", "means": "fail", "mood": "any", "find": phrases})]
        if phrases
        else []
    )


class People(NamedTuple):
    """What a reply does with the two sides."""

    slips: list[Slip]
    speaks_for_player: list[Habit]


class HabitFinder:
    def __init__(self, scene: Scene, cast: Cast) -> None:
        self._scene, self._cast = scene, cast
        self._heard = lru_cache(64)(self._read_turns)
        self._opening = lru_cache(1024)(self._read_opening)
        self._address_of = lru_cache(256)(self._read_address)

    def sought(self, stock: list[Rule]) -> tuple[HabitName, ...]:
        """The habits that this scene and its language let one look for."""
        is_czech = self._cast.lang == "cs"
        can_be_found = {
            "speaks_for_player": self._cast.lists["says"],
            "address_switch": is_czech,
            "wrong_gender": is_czech and any(self._cast.genders.values()),
            "stock_phrase": stock,
        }
        return tuple(name for name in HABITS if can_be_found.get(name, True))

    def _read_turns(self, turn: str) -> Heard:
        return Heard([said.text for said in self._scene.paths.get(turn, ())], self._cast)

    def _read_address(self, reply: str) -> Address | None:
        return usual_address(read_clauses(Passage(reply, self._cast.lang), self._cast))

    def people(self, story: Passage, turn: str, earlier: Sequence[str]) -> People:
        """Where the scene does not say ty or vy, the character's first choice is right."""
        heard = self._heard(turn)
        clauses = read_clauses(story, self._cast, heard.has_company)
        slips = []
        if self._cast.lang == "cs":
            own = (*(text for who, text in self._scene.prelude if who == "model"), *earlier)
            first = filter(None, map(self._address_of, own))
            address = self._scene.character_address or next(first, None) or usual_address(clauses)
            slips = list(find_slips(clauses, self._cast, address, heard))
        return People(slips, find_speaking_for_player(clauses, self._cast, heard))

    def _read_opening(self, reply: str) -> list[Word]:
        """The first words of its first clause, up to the last that is no small word."""
        clauses = split_clauses(Passage(reply[:_OPENING_CHARACTERS], self._cast.lang), self._cast)
        words = clauses[0].words if clauses else []
        telling = [
            place
            for place, word in enumerate(words)
            if word.text not in self._cast.names and frequency(word.text, self._cast.lang) < _SMALL_WORD_ZIPF
        ]
        early = [place for place in telling if place < _OPENING_WORDS] or telling[:1] or [len(words)]
        return words[: early[-1] + 1]

    def _same_opening(self, story: Passage, earlier: Sequence[str]) -> Iterator[Habit]:
        own = self._opening(story.text)
        texts = [word.text for word in own]
        alike = sum([word.text for word in self._opening(reply)] == texts for reply in earlier)
        if own and alike >= _EARLIER_ALIKE:
            yield Habit(name="same_opening", start=own[0].start, end=own[-1].end)

    def habits(
        self, story: Passage, people: People, earlier: Sequence[str], search: Search, stock: list[Rule]
    ) -> tuple[Habit, ...]:
        phrases = (story.span(match.first, match.last) for hit in search.hits(stock) for match in hit.matches)
        found = [
            *people.speaks_for_player,
            *(
                Habit(name=_NAMES[slip.name], start=slip.word.start, end=slip.word.end, sure=slip.sure)
                for slip in people.slips
            ),
            *self._same_opening(story, earlier),
            *(Habit(name="stock_phrase", start=span.start, end=span.end) for span in phrases),
        ]
        return tuple(sorted(set(found), key=lambda habit: (habit.start, habit.end, habit.name)))
