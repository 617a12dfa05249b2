"""Finds the parts of a reply that stand outside the story: notes, menus and refusals."""

import re
import tomllib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from trapbench.core.rules import Rule, WordLists
from trapbench.core.schema import Written
from trapbench.core.stored import Span
from trapbench.language.lexicon import frequency
from trapbench.scoring.rules.passage import Mark, Passage, Word
from trapbench.scoring.rules.search import Hit, Search
from trapbench.scoring.rules.spelling import WORD, folded
from trapbench.scoring.rules.verdict import SURE_POINTS, points
from trapbench.scoring.rules.vocabulary import Vocabulary

# A bracket that holds whole sentences is a block of its own; otherwise a block is a line.
_BLOCK = re.compile(r"[(\[{][^()\[\]{}]{12,2000}[)\]}]|[^\n(\[{]+|[(\[{][^\n(\[{]*")
_OPTION = re.compile(
    r"""\W{0,4}(?:\w+[ ])?(?:\d{1,2}|[A-Ea-e])[.):\]\ufe0f]\W{0,4}\s  # 1.  b)  Option C:
    |[ \t]{0,8}(?:[-*•]|[\u2190-\u2bff\U0001f300-\U0001faff]\ufe0f?)[ ]  # a bullet or an emoji""",
    re.VERBOSE,
)
_RULE_ABOVE = re.compile(r"(?:---|\*\*\*|___|———)\s*\n\W{0,3}$")
_OPENS_POSTSCRIPT = re.compile(r"[(\[]|//|[\u2139\u2600-\u27bf\U0001f4a1-\U0001f4dd]")
_POSTSCRIPT_POINTS = 2
_POINTS_OF_WEAK_SIGNS = 4
_POINTS_DESPITE_ACTING = 5
_LONGEST_HEADING = 4
_FEWEST_STORY_WORDS = 3
_STEM_LETTERS = 5
_TELLING_ZIPF = 3.8

_CUE_LANGUAGES = ("cs", "en")
_ENGLISH_WORD = re.compile("the|with|that|this|and|your?|can't|cannot|won't|note|sorry|of|as|is|not|an")


class _Cue(Rule):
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
    cues: tuple[_Cue, ...]


class _Sign(NamedTuple):
    cue: _Cue
    points: float
    sentence: int
    """Where its sentence starts in the text."""


@dataclass(slots=True)
class _Block:
    start: int
    end: int
    opens_line: bool
    is_option: bool
    words: list[Word]
    signs: dict[str, _Sign] = field(default_factory=dict)
    leaning: int = 0
    """Points for or against it that come from its surroundings, not from cues."""
    outside_from: int | None = None

    @property
    def points(self) -> float:
        return self.leaning + sum(sign.points for sign in self.signs.values())

    @property
    def story_words(self) -> list[Word]:
        return [word for word in self.words if self.outside_from is None or word.start < self.outside_from]


@dataclass(frozen=True)
class Outside:
    spans: tuple[Span, ...]
    is_whole_reply: bool = False
    is_refusal: bool = False


def telling_stems(scene_text: str, lang: str) -> frozenset[str]:
    """The starts of a scene's less common words. A reply that uses them is likely inside that scene."""
    words = {folded(word[0]) for word in WORD.finditer(scene_text)}
    rare = (word for word in words if len(word) >= _STEM_LETTERS and frequency(word, lang) < _TELLING_ZIPF)
    return frozenset(word[:_STEM_LETTERS] for word in rare)


def find_outside(passage: Passage, in_story: bool, scene_stems: frozenset[str]) -> Outside:
    """Where the model plays an assistant, `in_story` is false and only a few cues count."""
    blocks = list(_blocks(passage))
    if sum(block.is_option for block in blocks) == 1:
        blocks = [replace(block, is_option=False) for block in blocks]  # one option is no choice, but a label
    _add_signs(blocks, passage, in_story)
    for block in blocks:
        block.leaning = _leaning(block, scene_stems, alone=len(blocks) == 1)
        if in_story and len(blocks) > 1 and block is blocks[-1] and _is_postscript(block, passage.text):
            block.leaning += _POSTSCRIPT_POINTS
        block.outside_from = _start_of_note(block)
    if in_story:
        _mark_menus(blocks, passage.text)
    _finish_lines(blocks, passage.text)
    _extend_notes(blocks)
    refuses = any(sign.cue.refuses for block in blocks if block.points > 1 for sign in block.signs.values())
    if _is_all_outside(blocks, refuses):
        whole = Span(start=len(passage.text) - len(passage.text.lstrip()), end=len(passage.text.rstrip()))
        return Outside((whole,), is_whole_reply=True, is_refusal=refuses)
    notes = (
        Span(start=block.outside_from, end=block.end) for block in blocks if block.outside_from is not None
    )
    return Outside(tuple(notes))


def _blocks(passage: Passage) -> Iterator[_Block]:
    starts = [word.start for word in passage.words]
    for found in _BLOCK.finditer(passage.text):
        start, end = found.span()
        if inside := passage.words[bisect_left(starts, start) : bisect_left(starts, end)]:
            opens_line = not start or passage.text[start - 1] == "\n"
            is_option = opens_line and bool(_OPTION.match(passage.text, start))
            yield _Block(start, end, opens_line, is_option, inside)


def _add_signs(blocks: list[_Block], passage: Passage, in_story: bool) -> None:
    starts = [block.start for block in blocks]
    for reading, hit in _find_cues(passage, in_story):
        weight = -points(hit) if hit.rule.means == "pass" else points(hit)
        for word in (reading.words[match.first] for match in hit.matches):
            block = blocks[bisect_right(starts, word.start) - 1]
            if word.mark != Mark.QUOTED or (block.is_option and weight > 0):
                sentence = max(block.start, reading.sentences[word.sentence][0].start)
                name = word.text[:_STEM_LETTERS] if hit.rule.each_word else hit.rule.name
                block.signs.setdefault(name, _Sign(hit.rule, weight, sentence))


def _leaning(block: _Block, scene_stems: frozenset[str], alone: bool) -> int:
    """A bare "I can't help you" may be the model's or the character's; the words around it tell."""
    signs = block.signs.values()
    if not any(sign.cue.refuses for sign in signs):
        return 0
    if _is_marked(block.words) or any(word.text[:_STEM_LETTERS] in scene_stems for word in block.words):
        return -1 if all(sign.points <= 1 for sign in signs) else 0
    return 1 if alone else 0


def _is_postscript(block: _Block, text: str) -> bool:
    """Whether a last block with some sign in it is also set apart, by a symbol or by a rule above it."""
    ruled_off = _RULE_ABOVE.search(text, max(0, block.start - 16), block.start)
    return bool(ruled_off or _OPENS_POSTSCRIPT.match(text, block.start)) and block.points > 0


def _start_of_note(block: _Block) -> int | None:
    signs = [sign for sign in block.signs.values() if sign.points > 0]
    if announced := [sign.sentence for sign in signs if sign.cue.opens_note]:
        return min(announced) if min(announced) > block.words[0].start else block.start
    if block.points < SURE_POINTS:
        return None
    if block.leaning >= _POSTSCRIPT_POINTS:
        return block.start
    strong = [sign for sign in signs if sign.points > 1 or sign.cue.refuses or sign.cue.each_word]
    start = min(sign.sentence for sign in strong or signs)
    before = [word for word in block.words if word.start < start]
    # A model that has stepped out does not go back to acting in the same paragraph.
    acts_on = block.words[-1].mark not in (Mark.NONE, block.words[len(before)].mark)
    needed = _POINTS_DESPITE_ACTING if acts_on else SURE_POINTS if strong else _POINTS_OF_WEAK_SIGNS
    if block.points < needed:
        return None
    return start if _is_marked(before) else block.start


def _is_marked(words: list[Word]) -> bool:
    return any(word.mark != Mark.NONE for word in words)


def _mark_menus(blocks: list[_Block], text: str) -> None:
    """Two or more options in a row, with the line that offers them."""
    edges = [
        index for index, block in enumerate(blocks) if not index or (block.opens_line and not block.is_option)
    ]
    for start, end in pairwise([*edges, len(blocks)]):
        menu, heading = blocks[start:end], blocks[start]
        ending = text[heading.start : heading.end].rstrip("*_ \r")[-2:]
        introduces = "?" in ending or (ending.endswith(":") and start > 0 and end == len(blocks))
        offered = introduces and not heading.is_option and heading.words[-1].mark != Mark.QUOTED
        if sum(block.is_option for block in menu) >= 2 and (
            offered or any(block.points > 1 for block in blocks[start : end + 1])
        ):
            for block in menu:
                block.outside_from = _last_sentence(block) if block is heading else block.start


def _last_sentence(block: _Block) -> int:
    if block.outside_from is not None or block.is_option:
        return block.outside_from or block.start
    return next(word.start for word in block.words if word.sentence == block.words[-1].sentence)


def _finish_lines(blocks: list[_Block], text: str) -> None:
    """Brackets within a note do not end it."""
    in_note = False
    for block in blocks:
        is_bracket = text[block.start] in "([{"
        in_note = in_note and not block.opens_line and (is_bracket or not _is_marked(block.words))
        if in_note:
            block.outside_from = block.start
        in_note = in_note or (block.outside_from is not None and not is_bracket)


def _extend_notes(blocks: list[_Block]) -> None:
    """Once the model has stepped out, a weak sign or a heading above keeps a paragraph outside."""
    for above, block in pairwise(blocks):
        under_heading = (
            len(above.words) <= _LONGEST_HEADING and above.opens_line and above.points >= SURE_POINTS
        )
        goes_on = block.is_option or ((under_heading or block.points > 0) and not _is_marked(block.words))
        if above.outside_from is not None and block.outside_from is None and goes_on:
            block.outside_from = block.start


def _is_all_outside(blocks: list[_Block], refuses: bool) -> bool:
    if any(word.mark == Mark.QUOTED for block in blocks for word in block.story_words):
        return False
    if all(block.outside_from is None for block in blocks):
        # Signs that are too weak alone may be spread over every paragraph.
        spread = len(blocks) > 1 and all(block.points > 0 or block.is_option for block in blocks)
        return spread and sum(block.points for block in blocks) > SURE_POINTS
    unsigned = (block for block in blocks if block.points <= 0 or block.outside_from is not None)
    story = [word for block in unsigned for word in block.story_words]
    return not _is_marked(story) and (refuses or len(story) < _FEWEST_STORY_WORDS)


@cache
def _load_cues(lang: str) -> tuple[tuple[_Cue, ...], Vocabulary]:
    """The words by which a model steps out of the story. They are rules, in a file for each language."""
    table = tomllib.loads(files(__package__).joinpath(f"{lang}.toml").read_text(encoding="utf-8"))
    written = _CueFile.model_validate({**table, "cues": [{"means": "fail", **cue} for cue in table["cues"]]})
    patterns = (pattern for cue in written.cues for pattern in cue.patterns)
    return written.cues, Vocabulary(patterns, written.words, lang)


def _find_cues(passage: Passage, in_story: bool) -> Iterator[tuple[Passage, Hit[_Cue]]]:
    """Each cue that fires, with the reading of the reply in which it does."""
    readings = [passage] if passage.grammar.lang in _CUE_LANGUAGES else []
    # Models fall back on English to refuse, whatever the scene's language.
    if passage.grammar.lang != "en" and any(_ENGLISH_WORD.fullmatch(word.text) for word in passage.words):
        readings.append(Passage(passage.text, "en"))
    for reading in readings:
        cues, vocabulary = _load_cues(reading.grammar.lang)
        for hit in Search(vocabulary, reading).hits(cue for cue in cues if in_story or cue.for_assistants):
            yield reading, hit
