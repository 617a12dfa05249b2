"""The language check of one reply."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby

from trapbench.core.records import Analysis, Finding
from trapbench.language.czech_grammar import find_grammar
from trapbench.language.foreign import find_foreign
from trapbench.language.leaks import find_self_talk, find_tokens
from trapbench.language.lists import list_items
from trapbench.language.other_scripts import find_other_scripts
from trapbench.language.plain_text import BLANK, PlainText, blank_out, without_code, without_markup
from trapbench.language.repetition import find_repetition
from trapbench.language.spelling import find_missing_accents, find_non_words
from trapbench.language.vocabulary import vocabulary_for
from trapbench.language.words import Mark, Sentence, count_words, folded_words, split_sentences


class Checker:
    """Free to construct, and safe to share between threads.

    `known_text` is the scene's own prompts and turns, whose words and names are left alone.
    """

    def __init__(self, lang: str = "cs", known_text: str = "") -> None:
        self.lang = lang.strip().lower().replace("_", "-").partition("-")[0]
        self._known_text = known_text

    def load(self) -> None:
        """Loads the word lists now, so that the first check does not."""
        vocabulary_for(self.lang)

    def check(self, text: str, earlier: Sequence[str] = ()) -> Analysis:
        """`earlier` holds the model's earlier replies, which this one should not copy."""
        plain = PlainText(text)
        prose = without_code(plain.text)
        tokens = find_tokens(prose)
        prose = without_markup(blank_out(prose, ((token.start, token.end) for token in tokens)))
        sentences = split_sentences(prose, vocabulary_for(self.lang), self._familiar_words)
        marks = [*tokens, *self._mark_prose(prose, sentences)]
        every_word = list(chain.from_iterable(sentences))
        marks += find_repetition(prose, every_word, earlier, self.lang, list_items(plain.text))
        foreign_words: Counter[str] = Counter()
        for mark in marks:
            if mark.language:
                foreign_words[mark.language] += mark.words
        words = count_words(every_word)
        findings = tuple(_finding(mark, plain) for mark in sorted(marks, key=lambda mark: mark[:3]))
        return Analysis(words=words, findings=findings, foreign_words=dict(foreign_words))

    @cached_property
    def _familiar_words(self) -> frozenset[str]:
        return frozenset(folded_words(self._known_text))

    def _mark_prose(self, prose: str, sentences: list[Sentence]) -> Iterator[Mark]:
        vocabulary = vocabulary_for(self.lang)
        yield from find_self_talk(prose, sentences)
        foreign = [
            *find_other_scripts(prose, sentences, self.lang),
            *find_foreign(prose, sentences, vocabulary),
        ]
        yield from foreign
        # What is foreign is not also misspelt or ungrammatical.
        native = _outside(foreign, sentences, prose)
        if self.lang == "cs":
            yield from find_grammar(native, vocabulary.zipf)
        unaccented = list(find_missing_accents(native, vocabulary))
        yield from unaccented
        yield from find_non_words(_outside(unaccented, native, prose))


def _outside(marks: list[Mark], sentences: list[Sentence], prose: str) -> list[Sentence]:
    """The pieces of the sentences that no mark covers."""
    if not marks:
        return sentences
    rest = blank_out(prose, ((mark.start, mark.end) for mark in marks))
    return [
        list(piece)
        for sentence in sentences
        for is_covered, piece in groupby(sentence, key=lambda word: rest[word.start] == BLANK)
        if not is_covered
    ]


def _finding(mark: Mark, plain: PlainText) -> Finding:
    start, end = plain.stored_range(mark.start, mark.end)
    return Finding(
        kind=mark.kind,
        start=start,
        end=end,
        note=mark.note.worded(),
        phrase=mark.note,
        language=mark.language,
    )
