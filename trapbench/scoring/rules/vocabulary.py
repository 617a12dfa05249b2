"""Patterns compiled to a graph of choices and sequences, and the index from a reply's word into it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from rapidfuzz.distance import OSA

from trapbench.core.rules import EDGE, GAP, Phrase, Slot, parse_pattern
from trapbench.language.lexicon import frequency
from trapbench.scoring.rules.grammar import grammar_of
from trapbench.scoring.rules.spelling import bare, folded

# A word this common is taken as written: "vás" is not "váš" with an accent missing.
_COMMON_ZIPF = 3.0
_SHORTEST_MISSPELT = 6


@dataclass(eq=False, slots=True)
class Choice:
    """Matches any word that the index leads here, and any of its phrases."""

    phrases: list["Choice | Sequence"] = field(default_factory=list)
    optional: bool = False


@dataclass(eq=False, slots=True)
class Sequence:
    steps: tuple[Choice | Slot, ...]
    """A slot here is a gap or the edge of a clause."""
    required: tuple[Choice, ...]
    opening: tuple[Choice, ...]
    """The choices that can match its first word."""


Node = Choice | Sequence


class _Index:
    def __init__(self) -> None:
        self.words: defaultdict[str, set[Choice]] = defaultdict(set)
        self.stems: defaultdict[str, set[Choice]] = defaultdict(set)
        self._long_by_start: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, spelling: str, choice: Choice) -> None:
        (self.stems if spelling.endswith("*") else self.words)[spelling.rstrip("*")].add(choice)
        if len(spelling.rstrip("*")) >= _SHORTEST_MISSPELT:
            self._long_by_start[spelling[:2]].add(spelling)

    def look_up(self, spellings: Iterable[str]) -> set[Choice]:
        found: set[Choice] = set()
        for word in spellings:
            stems = (self.stems.get(word[:length], ()) for length in range(1, len(word) + 1))
            found.update(self.words.get(word, ()), *stems)
        return found

    def one_letter_away(self, word: str) -> set[Choice]:
        """The word's first letters must be right: a prefix changes the sense."""
        found: set[Choice] = set()
        for spelling in self._long_by_start.get(word[:2], ()):
            stem = spelling.rstrip("*")
            compared, choices = (word, self.words) if stem == spelling else (word[: len(stem)], self.stems)
            if OSA.distance(compared, stem, score_cutoff=1) <= 1:
                found |= choices[stem]
        return found


class Vocabulary:
    """Every pattern that a set of rules may ask for."""

    def __init__(self, patterns: Iterable[str], lists: Mapping[str, tuple[str, ...]], lang: str) -> None:
        self.lang = lang
        self._written = _Index()
        self._bare = _Index()
        self._nodes: dict[Phrase, Node] = {}
        self.lists: dict[str, Choice] = {}
        for name, entries in lists.items():
            self.lists[name] = self._choice([parse_pattern(entry)[0] for entry in entries])
        self.patterns = {pattern: tuple(map(self._node, parse_pattern(pattern))) for pattern in patterns}
        self._wholes: defaultdict[Node, list[Node]] = defaultdict(list)
        for whole in {*self._nodes.values(), *self.lists.values()}:
            for part in set(whole.phrases if isinstance(whole, Choice) else whole.required):
                self._wholes[part].append(whole)
        self._patterns_led_by: defaultdict[Node, list[str]] = defaultdict(list)
        for pattern, nodes in self.patterns.items():
            self._patterns_led_by[nodes[0]].append(pattern)
        self.look_up = lru_cache(maxsize=20_000)(self._look_up)

    def possible(self, present: Iterable[Choice]) -> tuple[set[Node], set[str]]:
        """The nodes and patterns whose words are all present. It spares trying the many others."""
        nodes: set[Node] = set(present)
        waiting = list(nodes)
        while waiting:
            for whole in self._wholes.get(waiting.pop(), ()):
                if whole not in nodes and (isinstance(whole, Choice) or nodes.issuperset(whole.required)):
                    nodes.add(whole)
                    waiting.append(whole)
        led = (pattern for node in nodes for pattern in self._patterns_led_by.get(node, ()))
        return nodes, {pattern for pattern in led if nodes.issuperset(self.patterns[pattern])}

    def _node(self, phrase: Phrase) -> Node:
        if phrase not in self._nodes:
            self._nodes[phrase] = self._choice([phrase]) if len(phrase) == 1 else self._sequence(phrase)
        return self._nodes[phrase]

    def _sequence(self, phrase: Phrase) -> Sequence:
        steps = tuple(slot if slot in (GAP, EDGE) else self._slot(slot) for slot in phrase)
        choices = tuple(step for step in steps if isinstance(step, Choice))
        required = tuple(choice for choice in choices if not choice.optional)
        return Sequence(steps, required, choices[: choices.index(required[0]) + 1])

    def _slot(self, slot: Slot) -> Choice:
        node = self._node((slot,))
        assert isinstance(node, Choice)
        return node

    def _choice(self, phrases: list[Phrase]) -> Choice:
        choice = Choice()
        for phrase in phrases:
            if len(phrase) > 1:
                choice.phrases.append(self._node(phrase))
                continue
            for word in phrase[0]:
                if not word:
                    choice.optional = True
                elif word.startswith("@"):
                    choice.phrases.append(self.lists[word[1:]])
                else:
                    self._written.add(folded(word), choice)
                    self._bare.add(bare(folded(word)), choice)
        return choice

    def _look_up(self, word: str, lacks_accents: bool) -> tuple[set[Choice], set[Choice]]:
        """The choices that a folded word matches as it stands, and those it matches as their negation."""
        zipf = frequency(word, self.lang)
        as_written = zipf >= _COMMON_ZIPF and not lacks_accents
        grammar = grammar_of(self.lang)
        index = self._written if as_written else self._bare
        spellings = (
            {word, grammar.standard(word)} if as_written else {bare(word), bare(grammar.standard(word))}
        )
        direct = index.look_up(spellings)
        negated = index.look_up(filter(None, map(grammar.without_negation, spellings))) - direct
        if not (direct or negated or zipf) and len(word) >= _SHORTEST_MISSPELT:
            direct = self._bare.one_letter_away(bare(word))
        return direct, negated
