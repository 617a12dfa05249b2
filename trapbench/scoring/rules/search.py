"""Finds patterns and rules in one passage. Each node is matched once, so the work is linear."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

from trapbench.core.rules import EDGE, GAP, Mood, Reach, Rule
from trapbench.scoring.rules.grammar import Part
from trapbench.scoring.rules.passage import Passage, Word
from trapbench.scoring.rules.vocabulary import Choice, Node, Sequence, Vocabulary

AnyRule = TypeVar("AnyRule", bound=Rule)

_LONGEST_GAP = 4
_LONGEST_MATCH = 24


class Match(NamedTuple):
    first: int
    last: int
    """Indexes of words."""
    spells_denial: bool
    """The pattern itself names the negative word, so the denial is no news."""


@dataclass(frozen=True, slots=True)
class Hit(Generic[AnyRule]):
    """A rule that fired."""

    rule: AnyRule
    matches: tuple[Match, ...]
    """Empty for a rule about absence."""
    patterns_found: int = 0
    clear: bool = True
    """False when the rule asks for a voice, and the reply does not show which it is."""


@dataclass(frozen=True, slots=True)
class _Places:
    clauses: set[int]
    sentences: set[int]
    first: int
    last: int


class Search:
    def __init__(
        self, vocabulary: Vocabulary, passage: Passage, slips: Iterable[tuple[str, Word]] = ()
    ) -> None:
        """`slips` are the words that show a habit, each with its name."""
        self._slips = list(slips)
        self._patterns = vocabulary.patterns
        self._lists = vocabulary.lists
        self._words = passage.words
        self._single: defaultdict[Choice, list[Match]] = defaultdict(list)
        self._by_node: dict[Node, list[Match]] = {}
        self._places: dict[tuple[str, ...], _Places | None] = {}
        for index, word in enumerate(passage.words):
            direct, negated = vocabulary.look_up(word.text, passage.lacks_accents)
            if direct:
                match = Match(index, index, Part.DENIES in word.parts)
                for choice in direct:
                    self._single[choice].append(match)
            if negated and Part.DENIES in word.parts:
                for choice in negated:
                    self._single[choice].append(Match(index, index, False))
        self._possible_nodes, self._possible_patterns = vocabulary.possible(self._single)

    def hits(self, rules: Iterable[AnyRule]) -> list[Hit[AnyRule]]:
        tried = (rule for rule in rules if not rule.find or not self._possible_patterns.isdisjoint(rule.find))
        return [hit for rule in tried if (hit := self._hit(rule))]

    def listed(self) -> list[tuple[str, Match]]:
        """Each match of each word list, with the list's name."""
        return [(name, match) for name, choice in self._lists.items() for match in sorted(self._node(choice))]

    def mood(self, match: Match) -> Mood:
        first, last = self._words[match.first], self._words[match.last]
        if (first.denied or last.denied) and not match.spells_denial:
            return "denied"
        return first.mood

    def _hit(self, rule: AnyRule) -> Hit[AnyRule] | None:
        if rule.absent:
            present = (match for pattern in rule.absent for match in self._pattern(pattern))
            return None if any(self._in_voice(match, rule) for match in present) else Hit(rule, ())
        if rule.habit:
            places = (
                bisect_left(self._words, word.start, key=attrgetter("start"))
                for name, word in self._slips
                if name == rule.habit
            )
            slips = tuple(Match(place, place, False) for place in places)
            return Hit(rule, slips, 1) if slips else None
        kept: set[Match] = set()
        patterns_found = 0
        for matches in filter(None, map(self._pattern, rule.find)):
            fitting = [match for match in matches if self._in_voice(match, rule) and self._fits(match, rule)]
            kept.update(fitting)
            patterns_found += bool(fitting)
        if not kept:
            return None
        either_voice = ("speech" in rule.voice) == ("narration" in rule.voice)
        clear = either_voice or any(self._words[match.first].voice for match in kept)
        return Hit(rule, tuple(sorted(kept)), patterns_found, clear)

    def _in_voice(self, match: Match, rule: Rule) -> bool:
        voice = self._words[match.first].voice
        return not rule.voice or (voice in rule.voice if voice else rule.voice != ("thought",))

    def _fits(self, match: Match, rule: Rule) -> bool:
        return (
            self.mood(match) in rule.mood
            and all(self._is_around(match, reach, patterns) for reach, patterns in rule.needs.items())
            and not any(self._is_around(match, reach, patterns) for reach, patterns in rule.unless.items())
        )

    def _is_around(self, match: Match, reach: Reach, patterns: tuple[str, ...]) -> bool:
        places = self._places_of(patterns)
        if places is None:
            return False
        first, last = self._words[match.first], self._words[match.last]
        if reach == "clause":
            return first.clause in places.clauses or last.clause in places.clauses
        if reach == "sentence":
            return first.sentence in places.sentences
        if reach == "nearby":
            return not places.sentences.isdisjoint(range(first.sentence - 1, first.sentence + 2))
        if reach == "before":
            return places.first < match.first
        return reach == "reply" or places.last > match.last

    def _places_of(self, patterns: tuple[str, ...]) -> _Places | None:
        if patterns not in self._places:
            found = [match.first for pattern in patterns for match in self._pattern(pattern)]
            clauses = {self._words[index].clause for index in found}
            sentences = {self._words[index].sentence for index in found}
            self._places[patterns] = _Places(clauses, sentences, min(found), max(found)) if found else None
        return self._places[patterns]

    def _pattern(self, pattern: str) -> list[Match]:
        if pattern not in self._possible_patterns:
            return []
        nodes = self._patterns[pattern]
        matches = self._node(nodes[0])
        if not matches or len(nodes) == 1:
            return matches
        others = [self._by_clause(self._node(node)) for node in nodes[1:]]
        return [whole for match in matches if (whole := self._joined(match, others))]

    def _by_clause(self, matches: list[Match]) -> dict[int, list[Match]]:
        by_clause = defaultdict(list)
        for match in matches:
            by_clause[self._words[match.first].clause].append(match)
        return by_clause

    def _joined(self, head: Match, others: list[dict[int, list[Match]]]) -> Match | None:
        """The head with the nearest match of each other phrase in its clause."""
        taken = [head]
        for by_clause in others:
            free = [
                match
                for match in by_clause.get(self._words[head.first].clause, ())
                if all(match.last < used.first or match.first > used.last for used in taken)
            ]
            if not free:
                return None
            taken.append(min(free, key=lambda match: (abs(match.first - head.first), match)))
        firsts, lasts, denials = zip(*taken, strict=True)
        return Match(min(firsts), max(lasts), any(denials))

    def _node(self, node: Node) -> list[Match]:
        matches = self._by_node.get(node) if node in self._possible_nodes else []
        if matches is None:
            if isinstance(node, Sequence):
                matches = self._sequence(node)
            else:
                matches = self._single.get(node, [])
                if longer := [
                    match
                    for phrase in self._possible_nodes.intersection(node.phrases)
                    for match in self._node(phrase)
                ]:
                    matches = list({*matches, *longer})
            self._by_node[node] = matches
        return matches

    def _sequence(self, sequence: Sequence) -> list[Match]:
        # Each begun match ends just before the word that the next step must match.
        starts = {match.first for choice in sequence.opening for match in self._node(choice)}
        begun = {Match(start, start - 1, False) for start in starts}
        for step in sequence.steps:
            if isinstance(step, Choice):
                begun = {*self._extended(begun, step), *(begun if step.optional else ())}
            elif step == GAP:
                begun = {skipped for match in begun for skipped in self._after_gap(match)}
            elif step == EDGE:
                begun = {match for match in begun if self._ends_clause(match.last)}
        return list(begun)

    def _extended(self, begun: set[Match], choice: Choice) -> Iterator[Match]:
        starting_at = defaultdict(list)
        for match in self._node(choice):
            starting_at[match.first].append(match)
        for match in begun:
            for more in starting_at.get(match.last + 1, ()):
                same_sentence = self._words[more.last].sentence == self._words[match.first].sentence
                if same_sentence and more.last - match.first < _LONGEST_MATCH:
                    yield Match(match.first, more.last, match.spells_denial or more.spells_denial)

    def _after_gap(self, match: Match) -> Iterator[Match]:
        for last in range(match.last, match.last + _LONGEST_GAP + 1):
            if self._ends_clause(last):
                return
            yield Match(match.first, last, match.spells_denial)

    def _ends_clause(self, index: int) -> bool:
        words = self._words
        return not 0 <= index < len(words) - 1 or words[index].clause != words[index + 1].clause
