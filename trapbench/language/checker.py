"""The language check of one reply."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby
from typing import NamedTuple

from trapbench.core.readings import Analysis, Finding
from trapbench.language.czech.clauses import Clause, clauses_of
from trapbench.language.czech.grammar import find_grammar
from trapbench.language.czech.misspellings import find_misspellings, is_real
from trapbench.language.czech.readings import Morphology, morphology
from trapbench.language.foreign import find_foreign
from trapbench.language.leaks import find_self_talk, find_tokens
from trapbench.language.lists import list_items
from trapbench.language.other_scripts import find_other_scripts
from trapbench.language.plain_text import BLANK, PlainText, blank_out, without_code, without_markup
from trapbench.language.repetition import find_repetition
from trapbench.language.speech import spoken_characters
from trapbench.language.spelling import find_missing_accents, find_non_words
from trapbench.language.vocabulary import vocabulary_for
from trapbench.language.words import Mark, Sentence, count_words, folded_words, split_sentences


class Checked(NamedTuple):
    analysis: Analysis
    clauses: list[Clause]
    """Of its Czech, where the dictionary is at hand."""


class Checker:
    """Free to construct, and safe to share between threads.

    `known_text` is the scene's own prompts and turns, whose words and names are left alone. `speaker` is
    the name of whoever wrote the text.
    """

    def __init__(self, lang: str = "cs", known_text: str = "", speaker: str = "") -> None:
        self.lang = lang.strip().lower().replace("_", "-").partition("-")[0]
        self._known_text, self._own_names = known_text, frozenset(speaker.lower().split())

    def load(self) -> None:
        """Loads the word lists now, so that the first check does not."""
        vocabulary_for(self.lang)

    @cached_property
    def morphology(self) -> Morphology | None:
        return morphology() if self.lang == "cs" else None

    def check(self, text: str, earlier: Sequence[str] = ()) -> Analysis:
        """`earlier` holds the model's earlier replies, which this one should not copy."""
        return self.check_with_clauses(text, earlier).analysis

    def check_with_clauses(self, text: str, earlier: Sequence[str] = ()) -> Checked:
        plain, vocabulary = PlainText(text), vocabulary_for(self.lang)
        prose = without_code(plain.text)
        tokens = find_tokens(prose)
        prose = without_markup(blank_out(prose, ((token.start, token.end) for token in tokens)))
        sentences = split_sentences(prose, vocabulary, self._familiar_words)
        foreign = [
            *find_other_scripts(prose, sentences, self.lang),
            *find_foreign(prose, sentences, vocabulary),
        ]
        # What is foreign is not also misspelt or ungrammatical.
        native = _outside(foreign, sentences, prose)
        clauses = clauses_of(native, spoken_characters(prose), self.morphology) if self.morphology else []
        every_word = list(chain.from_iterable(sentences))
        marks = [
            *tokens,
            *find_self_talk(prose, sentences),
            *foreign,
            *self._mark_native(prose, native, clauses),
        ]
        marks += find_repetition(prose, every_word, earlier, self.lang, list_items(plain.text))
        marks.sort(key=lambda mark: mark[:3])
        foreign_words: Counter[str] = Counter()
        for mark in marks:
            if mark.language:
                foreign_words[mark.language] += mark.words
        starts = [sentence[0].start for sentence in sentences if count_words(sentence)]
        analysis = Analysis(
            words=count_words(every_word),
            findings=tuple(_finding(mark, plain) for mark in marks),
            foreign_words=dict(foreign_words),
            sentences=len(starts),
            sound=_sound_share(starts, marks),
            has_grammar=self.morphology is not None,
        )
        return Checked(analysis, list(chain.from_iterable(clauses)))

    @cached_property
    def _familiar_words(self) -> frozenset[str]:
        return frozenset(folded_words(self._known_text))

    def _mark_native(self, prose: str, native: list[Sentence], clauses: list[list[Clause]]) -> Iterator[Mark]:
        vocabulary, forms = vocabulary_for(self.lang), self.morphology
        if self.lang == "cs":
            yield from find_grammar(native, clauses, self._own_names)
        unaccented = list(find_missing_accents(native, vocabulary))
        yield from unaccented
        non_words = find_non_words(
            _outside(unaccented, native, prose), lambda text: bool(forms and is_real(text, forms))
        )
        misspelt = (mark for own in clauses if forms for mark in find_misspellings(own, forms, vocabulary))
        yield from {mark.start: mark for mark in (*non_words, *misspelt)}.values()


def _sound_share(starts: list[int], marks: list[Mark]) -> float | None:
    """Of the sentences that start there. A mark between two, such as a leaked token, touches the first."""
    if not starts:
        return None
    touched = {
        place
        for mark in marks
        for place in range(
            max(bisect_right(starts, mark.start) - 1, 0), max(bisect_left(starts, mark.end), 1)
        )
    }
    return 1 - len(touched) / len(starts)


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
