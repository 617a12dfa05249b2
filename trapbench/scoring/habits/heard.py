"""What the player has written, so that a reply that repeats it is not taken to invent it."""

from itertools import pairwise

from trapbench.language.lexicon import frequency
from trapbench.language.words import folded_words
from trapbench.scoring.habits.cast import Cast
from trapbench.scoring.habits.clauses import Clause
from trapbench.scoring.habits.speakers import read_clauses
from trapbench.scoring.rules.passage import Passage

_STEM = 5
_SMALL_WORD_ZIPF = 5.7
_REPEATED_SHARE = 0.6
_SHORTEST_ECHO = 3
_FEWEST_TELLING = 2


class Heard:
    def __init__(self, turns: list[str], cast: Cast) -> None:
        words, last = folded_words(" ".join(turns)), " ".join(turns[-1:])
        self._lang, self._text = cast.lang, f" {' '.join(words)} "
        self._stems = frozenset(text[:_STEM] for text in words)
        self._last_stems = frozenset(text[:_STEM] for text in folded_words(last))
        clauses = read_clauses(Passage(last, cast.lang), cast)
        self.has_company = any(clause.is_bystanders for clause in clauses)
        """The last turn has brought in a third person."""

    def has_said(self, clauses: list[Clause]) -> bool:
        """In any words like these."""
        texts = [text for clause in clauses for text in clause.texts]
        telling = [text for text in texts if frequency(text, self._lang) < _SMALL_WORD_ZIPF]
        if len(telling) < _FEWEST_TELLING:
            return f" {' '.join(texts)} " in self._text
        return sum(text[:_STEM] in self._stems for text in telling) >= _REPEATED_SHARE * len(telling)

    def is_echoed_by(self, clause: Clause) -> bool:
        """Word for word, though it may leave some out."""
        texts = clause.texts
        pairs = [f" {first} {second} " in self._text for first, second in pairwise(texts)]
        return (
            clause.is_speech and len(texts) >= _SHORTEST_ECHO and sum(pairs) >= _REPEATED_SHARE * len(pairs)
        )

    def has_just_done(self, verb: str) -> bool:
        return verb[:_STEM] in self._last_stems
