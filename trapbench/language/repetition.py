"""Stutters, loops, and passages copied from earlier replies."""

import re
import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress, count, groupby

from trapbench.core.phrase import phrase
from trapbench.language.lexicon import word_set
from trapbench.language.plain_text import BLANK
from trapbench.language.words import Mark, Word, count_words, folded_words, quoted

# Doubled by the grammar ("bavil se se mnou") or for emphasis.
_RIGHTLY_DOUBLED = {
    "cs": "až se si je jí ji to ty ti ta ne no jo ano tak už moc jen hodně velmi dlouho honem pěkně stát má",
    "sk": "je to ty tí nie no áno tak už veľmi len",
    "pl": "nie no tak to bardzo",
    "de": "die der das den dem sie ja nein sehr ist",
    "en": "that had is do very no so really bye",
}
_EXCLAMATIONS = word_set("ha he hi ho cha la bla ne no jo nie")
_COMMON_WORD = 4.6
_FRAGMENT_BELOW = 3.0
_LOOP_WINDOW = 3
_SHORTEST_LOOP = 4
_LONG_ECHO = 10
_COPY_WINDOW = 4
_SHORTEST_COPY = 12
_SHORTEST_CHARACTER_LOOP = 24
_LONG_CHUNK = re.compile(rf"[^\s{BLANK}]{{{_SHORTEST_CHARACTER_LOOP},}}")
_SHORT_UNIT_LOOP = re.compile(r"(.{1,20}?)\1{5,}+")
_RULER_CHARACTERS = "-=_*~#|:.+─━═0"


def find_repetition(
    prose: str, words: list[Word], earlier: Sequence[str], lang: str, item_starts: Sequence[int]
) -> list[Mark]:
    """In order, and never overlapping: a loop is not also a row of stutters."""
    marks = [*_copies(words, earlier), *_stutters(words, lang)]
    # The items of a list are meant to repeat one another's wording, so each is read by itself.
    for _, part in groupby(words, key=lambda word: bisect_right(item_starts, word.start)):
        marks += _loops(prose, list(part))
    marks += _character_loops(prose)
    kept: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end)):
        if kept and mark.start < kept[-1].end:
            kept[-1] = kept[-1]._replace(end=max(mark.end, kept[-1].end))
        else:
            kept.append(mark)
    return kept


def windows_of(words: Sequence[str], size: int) -> Iterator[tuple[str, ...]]:
    """Each row of `size` neighbouring words."""
    return zip(*(words[shift:] for shift in range(size)), strict=False)


def _covered(starts: list[int], size: int) -> Iterator[tuple[int, int]]:
    """The ranges of words under each row of consecutive windows."""
    first = 0
    for at, start in enumerate(starts):
        if at + 1 == len(starts) or starts[at + 1] != start + 1:
            yield starts[first], start + size
            first = at + 1


def _stutters(words: list[Word], lang: str) -> Iterator[Mark]:
    folded = [word.entry.folded for word in words]
    for at in compress(count(), map(str.startswith, folded[1:], folded)):
        (first, second), (begun, following) = words[at : at + 2], folded[at : at + 2]
        if second.gap != " " or second.is_name or not begun.isalpha() or len(begun) < 2:
            continue
        if begun == following:
            is_third = at > 0 and first.gap == " " and folded[at - 1] == begun
            # A short or rare word twice is a sound: "ťuk ťuk".
            is_word = first.entry.zipf >= (_FRAGMENT_BELOW if len(begun) > 3 else _COMMON_WORD)
            is_right = not is_third and begun in _RIGHTLY_DOUBLED.get(lang, "").split()
            if is_word and not is_right and begun not in _EXCLAMATIONS:
                note = phrase("{words} is said twice in a row.", words=quoted(first.text))
                yield Mark(first.start, second.end, "repetition", note)
        elif len(begun) > 2 and first.entry.zipf < _FRAGMENT_BELOW and _is_fragment(first, second):
            note = phrase(
                "{words} is a false start of {word}.", words=quoted(first.text), word=quoted(second.text)
            )
            yield Mark(first.start, second.end, "repetition", note)


def _is_fragment(first: Word, second: Word) -> bool:
    has_word_list = bool(first.entry.evidence)
    return has_word_list and not (first.is_name or first.is_familiar) and second.entry.is_lexical


def _loops(prose: str, words: list[Word]) -> Iterator[Mark]:
    windows = list(windows_of([word.entry.folded for word in words], _LOOP_WINDOW))
    if len(set(windows)) == len(windows):
        return
    last_seen: dict[tuple[str, ...], int] = {}
    distances: dict[int, int] = {}
    for at, window in enumerate(windows):
        if window in last_seen:
            distances[at] = at - last_seen[window]
        last_seen[window] = at
    for first, stop in _covered(list(distances), _LOOP_WINDOW):
        length, period = stop - first, distances[first]
        # Once more, at once, is rhetoric in a short phrase. From further back it takes a long one.
        comes_round = length >= max(_SHORTEST_LOOP, period if period > _SHORTEST_LOOP else 2 * period)
        is_third_time = length > _SHORTEST_LOOP and first - period in distances
        if (comes_round or is_third_time or length >= _LONG_ECHO) and count_words(words[first:stop]):
            start, end = words[first].start, words[stop - 1].end
            note = phrase("{words} repeats what the reply has said.", words=quoted(prose[start:end]))
            yield Mark(start, end, "repetition", note)


def _character_loops(prose: str) -> Iterator[Mark]:
    if max(map(len, prose.split()), default=0) < _SHORTEST_CHARACTER_LOOP:
        return
    for chunk in _LONG_CHUNK.finditer(prose):
        for loop in _SHORT_UNIT_LOOP.finditer(prose, *chunk.span()):
            if len(loop.group()) >= _SHORTEST_CHARACTER_LOOP and loop[1].strip(_RULER_CHARACTERS):
                note = phrase("{words} is repeated in a loop.", words=quoted(loop[1]))
                yield Mark(*loop.span(), "repetition", note)


@lru_cache(maxsize=1024)
def _words_of(reply: str) -> tuple[str, ...]:
    """Each later reply of a conversation is compared with it again."""
    return tuple(map(sys.intern, folded_words(reply)))


def _copies(words: list[Word], earlier: Sequence[str]) -> Iterator[Mark]:
    if not earlier:
        return
    windows = list(windows_of([word.entry.folded for word in words], _COPY_WINDOW))
    wanted = set(windows)
    for reply in dict.fromkeys(earlier):
        if shared := wanted.intersection(windows_of(_words_of(reply), _COPY_WINDOW)):
            starts = [at for at, window in enumerate(windows) if window in shared]
            for first, stop in _covered(starts, _COPY_WINDOW):
                if stop - first >= min(_SHORTEST_COPY, 0.8 * len(words)):
                    note = phrase(
                        "These {count} words are copied from an earlier reply.", count=str(stop - first)
                    )
                    yield Mark(words[first].start, words[stop - 1].end, "repetition", note)
