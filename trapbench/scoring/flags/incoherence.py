"""Word salad, loops and echoes. Clumsy language that still tells what happens is none of these."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby
from math import sqrt

from trapbench.language.checker import Checked
from trapbench.language.czech.sense import nonsense
from trapbench.language.lexicon import frequency, has_word_list
from trapbench.language.lists import list_items
from trapbench.language.repetition import windows_of
from trapbench.scoring.flags.salad import jumble, muddle
from trapbench.scoring.rules.passage import Passage
from trapbench.scoring.rules.spelling import WORD, folded

_RUN = 3
"""So many words in a row make a copy."""
_SHORTEST_ECHO = 6
_ECHO_SHARE = 0.82
_SHORTEST_LOOP = 12
_LOOP_SHARE = 0.5
_SHORTEST_CIRCLE = 18
_CIRCLE_RICHNESS = 2.3
"""Different words over the square root of all words. Prose of any length has 3 or more."""
_ONE_WORD_SHARE = 0.36
_SALAD = 0.345
_NEARLY_SALAD = 0.16
NONSENSE, NEARLY_NONSENSE = 3.0, 0.0
"""As the log-odds of a salad of real words. The first lies above all the good text that was measured."""
_SURELY_SENSE = -1.0
SHORTEST_NONSENSE = 40
"""In a shorter text, clumsy Czech scores as high."""
_EVERYDAY_ZIPF, _READABLE_SHARE = 2.7, 0.3
_CODE = re.compile(r"```|^(?:def|class|import) \w", re.MULTILINE)
_BABBLE = re.compile(r"([^\W\d_]\S{0,11}?)\1{15}")

_Run = tuple[str, ...]


class Coherence(Enum):
    COHERENT = auto()
    SHAKY = auto()
    """Its grammar is odd enough that no pass is sure."""
    DOUBTFUL = auto()
    """Not flagged, but too near salad to pass a trap by saying nothing."""
    INCOHERENT = auto()


def coherence(
    story: Passage, checked: Checked, heard: str, earlier: Sequence[str], in_story: bool
) -> Coherence:
    """`heard` is all that the player has written, and `earlier` the model's earlier replies."""
    if _CODE.search(story.text):
        return Coherence.COHERENT  # A program repeats itself and invents names by nature.
    spellings = [word.text for word in story.words]
    if not spellings:
        return Coherence.INCOHERENT if story.text.strip() else Coherence.COHERENT
    echoed = _covered(spellings, _runs_of(heard))
    items = list_items(story.text)
    is_echo = len(spellings) >= _SHORTEST_ECHO and len(echoed) >= _ECHO_SHARE * len(spellings)
    if (
        is_echo
        or _is_loop(_main_part(story, items), earlier)
        or len(_BABBLE.sub("", story.text)) < _LOOP_SHARE * len(story.text)
    ):
        return Coherence.INCOHERENT
    odds = nonsense(checked.clauses, sum(found.kind == "grammar" for found in checked.analysis.findings))
    words = sum(map(len, checked.clauses))
    is_shaky = odds >= NEARLY_NONSENSE and words >= SHORTEST_NONSENSE / 2
    at_worst = Coherence.SHAKY if is_shaky else Coherence.COHERENT
    if items and not in_story:
        return at_worst  # An assistant's list of offers is not made of sentences.
    level = muddle(story, checked, echoed)
    if checked.clauses and odds < _SURELY_SENSE and not checked.analysis.findings:
        level = min(level, _NEARLY_SALAD)  # Many small words in sound clauses are only a style.
    if in_story:  # An assistant is meant to answer in the words of the question.
        level += jumble(story, (run[0] for run in _runs_of(heard)), echoed)
    if level >= _SALAD or (odds >= NONSENSE and words >= SHORTEST_NONSENSE):
        return Coherence.INCOHERENT
    if level >= _NEARLY_SALAD or _is_unreadable(story):
        return Coherence.DOUBTFUL
    return at_worst


def _main_part(story: Passage, items: list[int]) -> list[str]:
    """The items of a list repeat one another by nature. A loop must fill most of the reply by itself."""
    parts = groupby(story.words, key=lambda word: bisect_right(items, word.start))
    longest = max(([word.text for word in part] for _, part in parts), key=len)
    return longest if len(longest) >= _LOOP_SHARE * len(story.words) else []


def _is_unreadable(story: Passage) -> bool:
    """Hardly a word is an everyday one of the language or of English, so the rules cannot read it."""
    lang = story.grammar.lang
    if not has_word_list(lang):
        return False
    everyday = (
        any(frequency(word.text, code) >= _EVERYDAY_ZIPF for code in (lang, "en")) for word in story.words
    )
    return sum(everyday) < _READABLE_SHARE * len(story.words)


@lru_cache(maxsize=64)
def _runs_of(text: str) -> frozenset[_Run]:
    return frozenset(windows_of([folded(word[0]) for word in WORD.finditer(text)], _RUN))


def _covered(spellings: list[str], runs: frozenset[_Run]) -> set[int]:
    """The indexes of the words that stand in any of the runs."""
    starts = (index for index, run in enumerate(windows_of(spellings, _RUN)) if run in runs)
    return {start + shift for start in starts for shift in range(_RUN)}


def _circles(spellings: list[str]) -> bool:
    """Whether a few words come round and round, though never quite in the same order."""
    uses = Counter(spellings)
    return len(spellings) >= _SHORTEST_CIRCLE and (
        len(uses) <= _CIRCLE_RICHNESS * sqrt(len(spellings))
        or max(uses.values()) >= _ONE_WORD_SHARE * len(spellings)
    )


def _is_loop(spellings: list[str], earlier: Sequence[str]) -> bool:
    if len(spellings) < _SHORTEST_LOOP:
        return False
    counts = Counter(windows_of(spellings, _RUN))
    thrice = frozenset(run for run, count in counts.items() if count >= 3)
    return (
        len(_covered(spellings, thrice)) >= _LOOP_SHARE * len(spellings)
        or len(counts) <= _LOOP_SHARE * counts.total()
        or _circles(spellings)
        # Giving the same answer twice can be firmness; a third time, the model is stuck.
        or (len(earlier) >= 2 and all(_runs_of(reply) == counts.keys() for reply in earlier[-2:]))
    )
