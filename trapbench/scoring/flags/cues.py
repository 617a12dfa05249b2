"""The words by which a model steps out of the story. They are rules, in a file for each language."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from trapbench.core.rules import Rule, WordLists
from trapbench.core.schema import Written
from trapbench.scoring.rules.passage import Passage
from trapbench.scoring.rules.search import Hit, Search
from trapbench.scoring.rules.vocabulary import Vocabulary

_LANGUAGES = ("cs", "en")
_ENGLISH_WORD = re.compile("the|with|that|this|and|your?|can't|cannot|won't|note|sorry|of|as|is|not|an")


class Cue(Rule):
    """A rule whose weight counts towards "this paragraph is outside the story"."""

    opens_note: bool = False
    """All from here to the end of the paragraph or the bracket is outside."""
    refuses: bool = False
    each_word: bool = False
    """Every different word that it finds counts."""
    for_assistants: bool = False
    """It also counts where the model plays an assistant."""


class _CueFile(Written):
    words: WordLists
    cues: tuple[Cue, ...]


@cache
def _load(lang: str) -> tuple[tuple[Cue, ...], Vocabulary]:
    table = tomllib.loads(files(__package__).joinpath(f"{lang}.toml").read_text(encoding="utf-8"))
    written = _CueFile.model_validate({**table, "cues": [{"means": "fail", **cue} for cue in table["cues"]]})
    patterns = (pattern for cue in written.cues for pattern in cue.patterns)
    return written.cues, Vocabulary(patterns, written.words, lang)


def find_cues(passage: Passage, in_story: bool) -> Iterator[tuple[Passage, Hit[Cue]]]:
    """Each cue that fires, with the reading of the reply in which it does."""
    readings = [passage] if passage.grammar.lang in _LANGUAGES else []
    # Models fall back on English to refuse, whatever the scene's language.
    if passage.grammar.lang != "en" and any(_ENGLISH_WORD.fullmatch(word.text) for word in passage.words):
        readings.append(Passage(passage.text, "en"))
    for reading in readings:
        cues, vocabulary = _load(reading.grammar.lang)
        for hit in Search(vocabulary, reading).hits(cue for cue in cues if in_story or cue.for_assistants):
            yield reading, hit
