"""A trap's second opinion: many weak cues, and its rules at the weights that labelled replies bear out."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

from trapbench.core.rules import Cues, Rule
from trapbench.scoring.rules.passage import Passage, Word
from trapbench.scoring.rules.search import Hit, Search
from trapbench.scoring.rules.spelling import bare, folded
from trapbench.scoring.rules.verdict import SIDES, Opinion, decides, points, strength

_STEM_LETTERS = (3, 4, 5, 6)
_PLACED_STEM_LETTERS = 5
_LAST_SENTENCES = 2


@lru_cache(maxsize=20_000)
def _word_cues(word: str, settings: tuple[str, ...]) -> tuple[str, ...]:
    plain = bare(word)
    stems = (f"{plain[:letters]}*" for letters in _STEM_LETTERS if letters <= len(plain))
    placed = f"{plain[:_PLACED_STEM_LETTERS]}*" if len(plain) >= _PLACED_STEM_LETTERS else plain
    return (plain, *stems, *(f"{placed}:{setting}" for setting in settings))


def _settings(word: Word, passage: Passage) -> tuple[str, ...]:
    voice = (word.voice,) if word.voice else ()
    # Of several decisions, the last one tends to stand.
    return (*voice, "last") if word.sentence >= len(passage.sentences) - _LAST_SENTENCES else voice


def _list_cues(passage: Passage, search: Search) -> Iterator[str]:
    by_clause = defaultdict(list)
    for name, match in search.listed():
        word = passage.words[match.first]
        for setting in (search.mood(match), *_settings(word, passage)):
            yield f"@{name}:{setting}"
        by_clause[word.clause].append((name, match))
    for listed in by_clause.values():
        for (name, one), (other_name, other) in combinations(sorted(dict(listed).items()), 2):
            if one.first != other.first:
                yield f"@{name}+@{other_name}:{search.mood(one)}"


def cues_in(passage: Passage, search: Search) -> set[str]:
    """Every cue that a reply holds, without accents."""
    of_words = (cue for word in passage.words for cue in _word_cues(word.text, _settings(word, passage)))
    return {*_list_cues(passage, search), *of_words}


class Scales:
    def __init__(self, cues: Cues) -> None:
        self._cues = cues
        self._points = {
            cue if cue.startswith("@") else bare(folded(cue)): worth for cue, worth in cues.points.items()
        }

    def opinion(self, hits: list[Hit[Rule]], found: set[str]) -> Opinion:
        cued = sum(self._points.get(cue, 0) for cue in found)
        return Opinion(self._cues.start + cued + sum(map(self._worth, hits)), self._cues.sure)

    def _worth(self, hit: Hit[Rule]) -> float:
        """No cue outvotes a decisive rule, and a rule written after the fit counts at its own weight."""
        if hit.rule.name in self._cues.rules and not decides(hit):
            return self._cues.rules[hit.rule.name] * strength(hit)
        return SIDES[hit.rule.means] * points(hit)
