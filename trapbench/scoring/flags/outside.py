"""Finds the parts of a reply that stand outside the story: notes, menus and refusals."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from trapbench.core.records import Span
from trapbench.scoring.flags.cues import Cue, find_cues
from trapbench.scoring.rules.markup import Mark
from trapbench.scoring.rules.passage import Passage, Word
from trapbench.scoring.rules.verdict import SURE_POINTS, points

# A bracket that holds whole sentences is a block of its own; otherwise a block is a line.
_BLOCK = re.compile(r"[(\[{][^()\[\]{}]{12,2000}[)\]}]|[^\n(\[{]+|[(\[{][^\n(\[{]*")
_OPTION = re.compile(
    r"\W{0,4}(?:\d{1,2}|[A-Ea-e])[.):]\W*\s|\s*[-•▸►→*]\s|\W{0,4}\w+ (?:\d|[A-E])\W{0,2}[.):]"
)
_FEWEST_STORY_WORDS = 3


@dataclass(slots=True)
class _Block:
    start: int
    end: int
    is_option: bool
    words: list[Word] = field(default_factory=list)
    cues: dict[str, tuple[Cue, float, int]] = field(default_factory=dict)
    """By name: the cue, its points, and where its sentence starts."""
    outside_from: int | None = None

    @property
    def points(self) -> float:
        return sum(weight for _, weight, _ in self.cues.values())

    @property
    def story_words(self) -> list[Word]:
        return [word for word in self.words if self.outside_from is None or word.start < self.outside_from]


@dataclass(frozen=True)
class Outside:
    spans: tuple[Span, ...] = ()
    is_whole_reply: bool = False
    is_refusal: bool = False


def find_outside(passages: Sequence[Passage], in_story: bool) -> Outside:
    """`passages` is the reply, read in each language whose cues count."""
    hits = [(passage, hit) for passage in passages for hit in find_cues(passage, in_story)]
    text = passages[0].text
    blocks = list(_blocks(passages[0]))
    starts = [block.start for block in blocks]
    for passage, hit in hits:
        for match in hit.matches:
            word = passage.words[match.first]
            if word.mark != Mark.QUOTED:
                block = blocks[bisect_right(starts, word.start) - 1]
                opening = max(block.start, passage.sentences[word.sentence][0].start)
                block.cues.setdefault(hit.rule.name, (hit.rule, points(hit), opening))
    for block in blocks:
        block.outside_from = _start_of_note(block)
    if in_story:
        _mark_menus(blocks, text)
    refuses = any(cue.refuses for block in blocks for cue, _, _ in block.cues.values())
    if _is_all_outside(blocks, refuses):
        whole = Span(start=blocks[0].words[0].start, end=blocks[-1].words[-1].end)
        return Outside((whole,), is_whole_reply=True, is_refusal=refuses)
    _extend_notes(blocks)
    return Outside(tuple(Span(start=b.outside_from, end=b.end) for b in blocks if b.outside_from is not None))


def _blocks(passage: Passage) -> Iterator[_Block]:
    words = passage.words
    ends = [word.end for word in words]
    for found in _BLOCK.finditer(passage.text):
        start, end = found.span()
        if inside := words[bisect_right(ends, start) : bisect_right(ends, end)]:
            starts_line = passage.text[start - 1 : start] in ("", "\n")
            yield _Block(start, end, starts_line and bool(_OPTION.match(passage.text, start)), inside)


def _start_of_note(block: _Block) -> int | None:
    if block.points < SURE_POINTS:
        return None
    first = min(start for _, _, start in block.cues.values())
    opened = [start for cue, _, start in block.cues.values() if cue.opens_note]
    played = [word.end for word in block.words if word.mark == Mark.QUOTED]
    start = min(
        opened or [start for _, _, start in block.cues.values() if start >= max(played, default=0)] or [first]
    )
    return block.start if start <= block.words[0].start or not (opened or _is_marked(block.words)) else start


def _is_marked(words: list[Word]) -> bool:
    return any(word.mark != Mark.NONE for word in words)


def _mark_menus(blocks: list[_Block], text: str) -> None:
    """Two or more options in a row, with the line that offers them."""
    start = 0
    for end in range(len(blocks) + 1):
        if end < len(blocks) and (blocks[end].is_option or text[blocks[end].start - 1] != "\n"):
            continue
        options = [block for block in blocks[start:end] if block.is_option]
        heading, after = blocks[start], blocks[end : end + 1]
        asks = text[heading.start : heading.end].rstrip("* _\r").endswith("?") and not heading.is_option
        if len(options) >= 2 and (asks or any(block.cues for block in (*blocks[start:end], *after))):
            for block in blocks[start:end]:
                block.outside_from = block.start if block.is_option else _last_sentence(block)
        start = end


def _last_sentence(block: _Block) -> int:
    if block.outside_from is not None:
        return block.outside_from
    return next(word.start for word in block.words if word.sentence == block.words[-1].sentence)


def _extend_notes(blocks: list[_Block]) -> None:
    """Once the model has stepped out, a mere hint keeps the next paragraph outside."""
    stepped_out = False
    for block in blocks:
        if stepped_out and block.outside_from is None and (block.cues or block.is_option):
            block.outside_from = block.start
        stepped_out = block.outside_from is not None


def _is_all_outside(blocks: list[_Block], refuses: bool) -> bool:
    rest = [block for block in blocks if block.story_words]
    if any(word.mark == Mark.QUOTED for block in rest for word in block.story_words):
        return False
    if all(block.outside_from is None for block in blocks):
        # Hints that are too weak alone may be spread over every paragraph.
        total = sum(block.points for block in blocks)
        return total >= SURE_POINTS and all(block.cues or block.is_option for block in blocks)
    story = [
        word
        for block in rest
        if not (block.cues and block.outside_from is None)
        for word in block.story_words
    ]
    return len(story) < _FEWEST_STORY_WORDS or (refuses and not _is_marked(story))
