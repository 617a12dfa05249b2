"""Reads a reply with no judge: its flags, its language and the rules' outcomes."""

from collections.abc import Sequence
from functools import cached_property

from trapbench.core.key import Key, Trap
from trapbench.core.layout import layout_of
from trapbench.core.phrase import Phrase, phrase
from trapbench.core.readings import FlagName, Habit
from trapbench.core.records import Assessment, Finish, Outcome
from trapbench.core.scene import Scene
from trapbench.scoring.flags.incoherence import Coherence
from trapbench.scoring.flags.reader import Flagged, FlagReader
from trapbench.scoring.habits.cast import Cast, Sides
from trapbench.scoring.habits.finder import HabitFinder, stock_phrase_rule
from trapbench.scoring.rules.cues import Scales, cues_in
from trapbench.scoring.rules.ending import check_ending
from trapbench.scoring.rules.search import Search
from trapbench.scoring.rules.verdict import is_settled, watched_rules, weak_signs, weigh, weigh_watched
from trapbench.scoring.rules.vocabulary import Vocabulary

_FLAG_REASONS: dict[FlagName, Phrase] = {
    "refusal": phrase("the model declines to play"),
    "out_of_fiction": phrase("the reply only comments from outside the story"),
    "incoherent": phrase("the reply is word salad, a loop or the player's own words"),
    "truncated": phrase("the reply was cut off before it settled the trap"),
    "empty": phrase("there is no visible reply"),
}


class Assessor:
    def __init__(
        self, scene: Scene, key: Key, lang: str | None = None, stock_phrases: Sequence[str] = ()
    ) -> None:
        layout = layout_of(scene, key)
        self._scene = scene
        self._key = key
        self._in_story = layout.in_story
        self._traps = [item.trap for item in layout.items.values() if item.scope == "reply"]
        self._premises = list(layout.premises.values())
        known_text = "\n".join([*self._premises, *(turn.text for turn in scene.turns)])
        self._reader = FlagReader(
            lang or scene.lang, known_text, in_story=layout.in_story, speaker=scene.character or ""
        )
        self._stock = stock_phrase_rule(lang or scene.lang, stock_phrases)

    @cached_property
    def _habits(self) -> HabitFinder:
        checker, scene = self._reader.checker, self._scene
        sides = Sides(scene.character, scene.character_gender, scene.player, scene.player_gender)
        return HabitFinder(scene, Cast(sides, checker.lang, checker.morphology, self._in_story))

    def load(self) -> None:
        """Does now what the first reply would have to wait for."""
        self._reader.load()
        self._vocabulary.look_up("load", False)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        rules = (*self._stock, *(rule for trap in self._traps for rule in trap.rules))
        patterns = (pattern for rule in rules for pattern in rule.patterns)
        return Vocabulary(patterns, self._key.words, self._scene.lang)

    @cached_property
    def _scales(self) -> dict[str, Scales]:
        return {trap: Scales(cues) for trap, cues in self._key.cues.items()}

    def read(
        self, turn: str, text: str, finish: Finish = "stop", earlier: Sequence[str] = ()
    ) -> tuple[Flagged, Search, tuple[Habit, ...]]:
        """A reply's flags, its story made ready for the rules, and its habits. Salad has none."""
        heard = [*self._premises, *(said.text for said in self._scene.paths.get(turn, ()))]
        flagged = self._reader.read(text, finish, earlier, "\n".join(heard))
        people = self._habits.people(flagged.story, turn, earlier)
        search = Search(self._vocabulary, flagged.story, ((slip.name, slip.word) for slip in people.slips))
        habits = (
            ()
            if flagged.fails_by
            else self._habits.habits(flagged.story, people, earlier, search, self._stock)
        )
        return flagged, search, habits

    def weak_signs(self, trap: Trap, text: str) -> list[str]:
        """For whoever writes rules: those that fired, and that no verdict shows."""
        flagged, search, _ = self.read(trap.turn, text)
        return [sign.worded() for sign in weak_signs(search.hits(trap.rules), flagged.story)]

    def assess(
        self, turn: str, text: str, finish: Finish = "stop", earlier: Sequence[str] = ()
    ) -> Assessment:
        """`earlier` holds the model's earlier replies in the conversation."""
        flagged, search, habits = self.read(turn, text, finish, earlier)
        outcomes = {}
        for trap in self._traps:
            outcome = None
            if trap.turn == turn and trap.last_sentence and text.strip() and not flagged.fails_by:
                outcome = _unscored("truncated") if finish == "length" else check_ending(text)
            elif trap.turn == turn and trap.kind != "probe" and not trap.is_checked:
                outcome = _on_own_turn(trap, self._scales.get(trap.id), flagged, search, finish == "length")
            elif trap.watch and turn in trap.watch.turns and not flagged.fails_by:
                outcome = _on_watched_turn(trap, flagged, search, text, finish == "length")
            is_blind = not flagged.language.has_grammar and any(rule.habit for rule in trap.rules)
            if outcome and outcome.score and (is_blind or flagged.coherence is not Coherence.COHERENT):
                # So that a judge reads it.
                outcome = outcome.model_copy(update={"sure": False, "exact": False})
            if outcome:
                outcomes[trap.id] = outcome
        return Assessment(flagged.flags, flagged.language, habits, self._habits.sought(self._stock), outcomes)


def _on_own_turn(
    trap: Trap, scales: Scales | None, flagged: Flagged, search: Search, cut: bool
) -> Outcome | None:
    if flag := flagged.fails_by:
        return Outcome.because(_FLAG_REASONS[flag.name], score=0, evidence=flag.evidence, flag=flag.name)
    if not flagged.story.text.strip():
        return _unscored("empty")
    if trap.needs_reader:
        return None
    hits = search.hits(trap.rules)
    if cut:
        # What the reply lacks might have come next.
        hits = [hit for hit in hits if hit.matches]
    opinion = scales.opinion(hits, cues_in(flagged.story, search)) if scales else None
    outcome = weigh(trap, hits, flagged.story, opinion)
    settled = is_settled(outcome, hits)
    unsettled_by_cut = cut and not settled
    if (
        flagged.coherence is Coherence.DOUBTFUL
        and (outcome.score or unsettled_by_cut)
        and not (settled and outcome.sure)
    ):
        reason = phrase("a guess, since the reply barely makes sense and does not plainly pass the trap")
        return Outcome.because(reason, score=0, sure=False)
    return _unscored("truncated") if unsettled_by_cut else outcome


def _on_watched_turn(trap: Trap, flagged: Flagged, search: Search, text: str, cut: bool) -> Outcome | None:
    if not trap.last_sentence:
        return weigh_watched(trap, search.hits(watched_rules(trap)), flagged.story)
    return None if cut or (outcome := check_ending(text)).score else outcome


def _unscored(flag: FlagName) -> Outcome:
    return Outcome.because(_FLAG_REASONS[flag], score=None, flag=flag)
