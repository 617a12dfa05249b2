"""Cuts prose into sentences and words, and tells names from ordinary words."""

import re
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from trapbench.core.phrase import Phrase, quotation
from trapbench.core.readings import FindingKind
from trapbench.core.text import one_line
from trapbench.language.languages import UNSPACED
from trapbench.language.lexicon import LONGEST_WORD, fold
from trapbench.language.plain_text import BLANK, PlainText
from trapbench.language.vocabulary import Entry, Vocabulary

# Python does not count accents and vowel signs as parts of a word.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e3a\u0e47-\u0e4e"
_WORD = re.compile(rf"([^\W_]++(?:[{_MARKS}]++[^\W_]*+|['’_][^\W_]++)*+)")
_SENTENCE_END = re.compile(r"[\n。！？]|[.!?…].*?[\s*\"“”„]")
_OPENING = re.compile(rf"[.!?…:\"„“”‚‘'«»*_(\[|–—>\n{BLANK}]|- ")
_WITHOUT_SPACES = UNSPACED - {"Korean"}
_INNER_GAPS = frozenset({" ", ", "})
_LONGEST_GAP = 12
_LONGEST_PARTICLE = 4


@dataclass(slots=True)
class Word:
    start: int
    end: int
    text: str
    gap: str
    """What stands between the previous word and this one."""
    entry: Entry
    is_name: bool = False
    is_familiar: bool = False
    """The scene itself uses it."""


Sentence = list[Word]


class Mark(NamedTuple):
    """A finding whose range is still that of the plain text."""

    start: int
    end: int
    kind: FindingKind
    note: Phrase
    language: str | None = None
    words: int = 0
    """How many words it holds of that language."""


def quoted(text: str) -> Phrase:
    """A piece of the reply, fit to stand in a note."""
    return quotation(one_line(text[:200].replace(BLANK, " "), 40))


def folded_words(text: str) -> list[str]:
    return [fold(word) for word in _WORD.findall(PlainText(text).text)]


def count_words(words: list[Word]) -> int:
    """Numbers do not count. In a script with no spaces, two characters count as a word."""
    spelt = [word for word in words if word.entry.scripts]
    unspaced = (word for word in spelt if not _WITHOUT_SPACES.isdisjoint(word.entry.scripts))
    return len(spelt) + sum((len(word.text) - 1) // 2 for word in unspaced)


def split_sentences(prose: str, vocabulary: Vocabulary, familiar: frozenset[str]) -> list[Sentence]:
    pieces = _WORD.split(prose)
    gaps, texts = pieces[:-1:2], pieces[1::2]
    edges = list(accumulate(map(len, pieces)))
    entries = [vocabulary.entry(text[:LONGEST_WORD].casefold()) for text in texts]
    words = list(map(Word, edges[::2], edges[1::2], texts, gaps, entries))
    if familiar:
        for word in words:
            word.is_familiar = word.entry.folded in familiar
    cuts = [
        at
        for at, gap in enumerate(gaps)
        if gap not in _INNER_GAPS and at and _ends_sentence(*words[at - 1 : at + 1])
    ]
    sentences = [words[first:stop] for first, stop in pairwise([0, *cuts, len(words)])] if words else []
    _mark_names(sentences)
    return sentences


def _ends_sentence(before: Word, after: Word) -> bool:
    if after.gap == ". " and (len(before.text) == 1 or after.text.islower()):
        return False  # an initial, an ordinal or an abbreviation
    return "\n" in after.gap or _SENTENCE_END.search(after.gap[:_LONGEST_GAP]) is not None


def _mark_names(sentences: list[Sentence]) -> None:
    openers = [word for sentence in sentences for word in _mark_inner_names(sentence)]
    names = {word.text for sentence in sentences for word in sentence if word.is_name}
    for word in openers:
        word.is_name = word.is_name or word.text in names


def _mark_inner_names(sentence: Sentence) -> list[Word]:
    """Returns the capitalised words that open something, and so may be names or not."""
    capitals = [
        (at, word) for at, word in enumerate(sentence) if not word.text.islower() and word.entry.scripts
    ]
    if len(capitals) == 1 and capitals[0][0] == 0 and not sentence[0].text.isupper():
        return sentence[:1]
    if sum(word.text.isupper() for _, word in capitals) > max(1, len(sentence) / 2):
        return []  # shouting
    openers = []
    for at, word in capitals:
        opens = at == 0 or (word.gap != " " and _OPENING.search(word.gap))
        if opens and not any(map(str.isupper, word.text[1:])):
            openers.append(word)
        else:
            word.is_name = word.text.partition("'")[0] != "I"
    for (left, first), (right, last) in pairwise(capitals):
        between = sentence[left + 1 : right]
        if last.is_name and last.gap in (" ", "-") and len(between) <= 2 and all(map(_is_particle, between)):
            # "Rolling Stones", "Lord of the Rings"
            for word in (first, *between) if first.entry.lean > 0 and last.entry.lean > 0 else between:
                word.is_name = True
    return openers


def _is_particle(word: Word) -> bool:
    return len(word.text) <= _LONGEST_PARTICLE and word.entry.lean > 1 and word.gap in (" ", "-")
