"""Words that do not exist, and text written without its accents."""

from collections.abc import Callable, Iterator
from itertools import chain, groupby

from trapbench.core.phrase import phrase
from trapbench.language.vocabulary import Vocabulary
from trapbench.language.words import Mark, Sentence, Word, quoted

_SHORTEST_NON_WORD = 4
_ACCENTED_MARGIN = 1.0
"""The accented spelling must be ten times as common as the bare one."""


def find_missing_accents(sentences: list[Sentence], vocabulary: Vocabulary) -> Iterator[Mark]:
    """One finding for each passage with no accent at all in which several words need one."""
    for is_bare, passage in groupby(sentences, key=_is_bare):
        if not is_bare:
            continue
        lacking = [
            (sentence, word) for sentence in passage for word in sentence if _lacks_accent(word, vocabulary)
        ]
        if len(lacking) >= 2:
            (first, example), (last, _) = lacking[0], lacking[-1]
            note = phrase("This is written without diacritics, as in {words}.", words=quoted(example.text))
            yield Mark(first[0].start, last[-1].end, "no_diacritics", note)


def non_word(word: Word) -> Mark:
    note = phrase(
        "{words} is not in the word list, so it may be invented or misspelt.", words=quoted(word.text)
    )
    return Mark(word.start, word.end, "non_word", note)


def find_non_words(sentences: list[Sentence], is_real: Callable[[str], bool]) -> Iterator[Mark]:
    """`is_real` is a second opinion on the words that the list lacks."""
    for word in chain.from_iterable(sentences):
        if word.entry.is_unknown and _is_ordinary(word) and not is_real(word.text):
            yield non_word(word)


def _is_bare(sentence: Sentence) -> bool:
    return all(word.text.isascii() or word.is_name for word in sentence)


def _lacks_accent(word: Word, vocabulary: Vocabulary) -> bool:
    entry = word.entry
    return not word.is_name and vocabulary.zipf_with_accents(entry.folded) >= entry.zipf + _ACCENTED_MARGIN


def _is_ordinary(word: Word) -> bool:
    """Not a name, an abbreviation or the scene's own word."""
    return (
        word.text.islower()
        and word.text.isalpha()
        and len(word.text) >= _SHORTEST_NON_WORD
        and not (word.is_name or word.is_familiar)
    )
