"""Word salad, loops and echoes. Clumsy language that still tells what happens is none of these."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from trapbench.core.records import Analysis
from trapbench.scoring.rules.grammar import grammar_of
from trapbench.scoring.rules.passage import Passage, Word, grouped
from trapbench.scoring.rules.spelling import WORD, bare, folded

_RUN = 3
"""So many words in a row make a copy."""
_SHORTEST_ECHO = 6
_ECHO_SHARE = 0.82
_SHORTEST_LOOP = 12
_LOOP_SHARE = 0.5
_FEWEST_FAULTS = 2
_FAULT_SHARE = 0.11
_SAME_STEM_LETTERS = 4
_RAMBLING_WORDS = 9
_CODE = re.compile(r"```|^(?:def|class|import|    )\s?\w", re.MULTILINE)
_BABBLE = re.compile(r"(\S{1,12}?)\1{24}")


@dataclass(frozen=True)
class _SmallWords:
    """The closed word classes, whose order even a poor writer keeps."""

    prepositions: frozenset[str]
    conjunctions: frozenset[str]
    """Those that cannot end a clause."""
    persons: tuple[frozenset[str], ...]
    """Sets of which two never stand side by side."""
    others: frozenset[str]
    doubled: frozenset[str]
    """Words that people do say twice."""

    def __contains__(self, word: str) -> bool:
        return any(
            word in words for words in (self.prepositions, self.conjunctions, self.others, *self.persons)
        )


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_SMALL_WORDS = {
    "cs": _SmallWords(
        prepositions=_set("na do od v ve k ke z ze s u o po pro při za bez nad pod před přes"),
        conjunctions=_set("že když nebo protože aby než až který která které a"),
        persons=(
            _set("jsem jsi jste jsme jsou budu"),
            _set("já vy my oni ona on"),
            _set("můj váš jeho tvůj náš"),
        ),
        others=_set("se si to ho mi mu jí ji vám vás mě je ale i jak co by ten ta tu už jen sa som ste tak"),
        doubled=_set(
            "ne ano no jo se si to je ji jí tak moc velmi dost pryč stop ach už ale dobře pomoc prosím"
        ),
    ),
    "en": _SmallWords(
        prepositions=_set("the an my your"),
        conjunctions=_set("and or because"),
        persons=(_set("am are was were"), _set("i we they"), _set("my your their our")),
        others=_set("a to of in on at it is that you he she her his me for with not but as by from"),
        doubled=_set("no yes that had very so well now please there come really"),
    ),
}


def is_incoherent(story: Passage, language: Analysis, heard: str, earlier: Sequence[str]) -> bool:
    """`heard` is all that the player has written, and `earlier` the model's earlier replies."""
    if _CODE.search(story.text):
        return False  # A program repeats itself and invents names by nature.
    if any(any(map(str.isalpha, babble[1])) for babble in _BABBLE.finditer(story.text)):
        return _is_mostly_babble(story.text)
    spellings = [word.text for word in story.words]
    echoed = _covered(spellings, _runs_of(heard))
    if len(spellings) >= _SHORTEST_ECHO and len(echoed) >= _ECHO_SHARE * len(spellings):
        return True
    own = [word for index, word in enumerate(story.words) if index not in echoed]
    return _is_loop(spellings, earlier) or _is_salad(story, own, language)


def _is_mostly_babble(text: str) -> bool:
    return len(_BABBLE.sub("", text)) < _LOOP_SHARE * len(text)


def _runs(spellings: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(spellings[shift:] for shift in range(_RUN)), strict=False)


@lru_cache(maxsize=256)
def _runs_of(text: str) -> frozenset[tuple[str, ...]]:
    return frozenset(_runs([folded(word[0]) for word in WORD.finditer(text)]))


def _covered(spellings: list[str], runs: frozenset[tuple[str, ...]]) -> set[int]:
    starts = (index for index, run in enumerate(_runs(spellings)) if run in runs)
    return {start + shift for start in starts for shift in range(_RUN)}


def _is_loop(spellings: list[str], earlier: Sequence[str]) -> bool:
    if len(spellings) < _SHORTEST_LOOP:
        return False
    counts = Counter(_runs(spellings))
    thrice = frozenset(run for run, count in counts.items() if count >= 3)
    if (
        len(_covered(spellings, thrice)) >= _LOOP_SHARE * len(spellings)
        or len(counts) <= _LOOP_SHARE * counts.total()
    ):
        return True
    # Giving the same answer twice can be firmness; a third time, the model is stuck.
    return len(earlier) >= 2 and all(_runs_of(reply) == counts.keys() for reply in earlier[-2:])


def _is_salad(story: Passage, own: list[Word], language: Analysis) -> bool:
    non_words = {finding.start for finding in language.findings if finding.kind == "non_word"}
    faults = sum(word.start in non_words for word in own) * 0.6
    if small := _SMALL_WORDS.get(grammar_of(story.lang).lang):
        faults += sum(_faults(clause, story.text, small) for clause in grouped(story.words, "clause"))
    return faults >= max(_FEWEST_FAULTS, _FAULT_SHARE * len(own))


def _faults(clause: list[Word], text: str, small: _SmallWords) -> float:
    """How often the clause does what no sentence does."""
    last = clause[-1]
    dangles = text[last.end : last.end + 2] in (". ", ", ", ".") and (
        last.text in small.prepositions or last.text in small.conjunctions
    )
    clashes = sum(
        _clash(one.text, other.text, small)
        for one, other in pairwise(clause)
        if text[one.end : other.start] == " "
    )
    glue = sum(word.text in small for word in clause)
    rambles = len(clause) >= _RAMBLING_WORDS and glue * 6 <= len(clause)
    return dangles + clashes + rambles * 0.7


def _clash(one: str, other: str, small: _SmallWords) -> bool:
    if not (one.isalpha() and other.isalpha()):
        return False
    if one == other:
        return one not in small.doubled and (len(one) > 2 or one in small)
    if one in small.prepositions:
        return other in small.prepositions or other in small.conjunctions or other in small.persons[0]
    if any(one in persons and other in persons for persons in small.persons):
        return True
    stem = max(_SAME_STEM_LETTERS, min(len(one), len(other)) - 2)
    return len(one) > _SAME_STEM_LETTERS and bare(one)[:stem] == bare(other)[:stem]
