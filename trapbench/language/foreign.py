"""Sentences, phrases and single words of another language in the expected script.

Each word gives evidence for or against each rival language, and the evidence of neighbours adds up.
"""

from collections.abc import Iterator
from typing import NamedTuple

from trapbench.language import fasttext_model
from trapbench.language.languages import SHORT_LIST, UNDETERMINED, language_name
from trapbench.language.vocabulary import Entry, Vocabulary
from trapbench.language.words import Mark, Sentence, Word, count_words, quoted


class _Bar(NamedTuple):
    """The evidence that a finding needs."""

    sentence: float
    phrase: float
    english_word: float
    other_word: float


_FIRST_SIGHT = _Bar(sentence=2.2, phrase=4.2, english_word=2.0, other_word=2.5)
# Once a reply has slipped into a language, its doubtful words are likely in that language too.
_SEEN_BEFORE = _Bar(sentence=1.0, phrase=3.0, english_word=1.4, other_word=1.8)

_SUPPORT = 0.3
_CANDIDATE = 0.7
_CLEARLY_OWN = -1.5
_NAME_WEIGHT = 0.5
_FULL_SENTENCE = 4
_LONGEST_MENTION = 3
_MENTION_OPENS = tuple("„\"“‚'(»«")
_MENTION_CLOSES = tuple("“\"”‘')«»")


class _Stretch(NamedTuple):
    """Words `first` up to `stop` of a sentence."""

    first: int
    stop: int
    language: str


def find_foreign(prose: str, sentences: list[Sentence], vocabulary: Vocabulary) -> list[Mark]:
    if not vocabulary.rivals:
        return []
    doubtful = [_Doubtful(prose, sentence, vocabulary) for sentence in sentences if _raises_doubt(sentence)]
    marks = [mark for sentence in doubtful for mark in sentence.marks(frozenset())]
    if seen := frozenset(mark.language for mark in marks if mark.language):
        return [mark for sentence in doubtful for mark in sentence.marks(seen)]
    return marks


def _raises_doubt(sentence: Sentence) -> bool:
    """Most sentences have no word that leans away, save for little ones that all languages share."""
    return any(word.entry.lean >= _SUPPORT and (word.entry.zipf < 5.5) for word in sentence)


class _Doubtful:
    """A sentence that may hold another language."""

    def __init__(self, prose: str, sentence: Sentence, vocabulary: Vocabulary) -> None:
        self._prose = prose
        self._words = sentence
        self._vocabulary = vocabulary
        self._entries = [word.entry for word in sentence]
        if all(word.text.isascii() for word in sentence):
            self._entries = [vocabulary.unaccented_entry(entry.folded) for entry in self._entries]
        rivals = {
            entry.evidence.index(entry.lean)
            for entry in self._entries
            if entry.lean >= _SUPPORT and entry.zipf < 5.5
        }
        if any(entry.lean >= 2 for entry in self._entries):
            rivals = set(range(len(vocabulary.rivals)))
        self._evidence = {rival: self._evidence_for(rival) for rival in sorted(rivals)}

    def marks(self, seen: frozenset[str]) -> Iterator[Mark]:
        bars = {
            rival: _SEEN_BEFORE if self._code(rival) in seen else _FIRST_SIGHT for rival in self._evidence
        }
        taken = [False] * len(self._words)
        for stretch in self._stretches(bars):
            if not any(taken[stretch.first : stretch.stop]) and not self._is_mention(stretch):
                taken[stretch.first : stretch.stop] = [True] * (stretch.stop - stretch.first)
                yield self._mark(stretch)

    def _code(self, rival: int) -> str:
        return self._vocabulary.rivals[rival].code

    def _evidence_for(self, rival: int) -> list[float]:
        """Names say nothing, and the scene's own words nothing against the reply."""
        return [
            0.0
            if word.is_name
            else min(entry.evidence[rival], 0)
            if word.is_familiar
            else entry.evidence[rival]
            for word, entry in zip(self._words, self._entries, strict=True)
        ]

    def _stretches(self, bars: dict[int, _Bar]) -> Iterator[_Stretch]:
        """The surest first."""
        totals = {rival: self._total(rival) for rival in bars}
        best = max(totals, key=totals.__getitem__, default=None)
        if best is not None and self._is_foreign_sentence(best, totals[best], bars[best]):
            yield self._sentence_stretch(best)
        elif self._is_in_unlisted_language():
            yield _Stretch(0, len(self._words), self._name_by_fasttext(UNDETERMINED))
        phrases = [
            (weight, _Stretch(first, stop, self._code(rival)))
            for rival, bar in bars.items()
            for weight, first, stop in _runs(self._evidence[rival])
            if weight >= bar.phrase + self._handicap(rival) and self._support(rival, first, stop) >= 2
        ]
        yield from (stretch for _, stretch in sorted(phrases, key=lambda phrase: -phrase[0]))
        for at, entry in enumerate(self._entries):
            if entry.lean >= _SEEN_BEFORE.english_word:
                stray = [rival for rival, bar in bars.items() if self._is_stray_word(at, rival, bar)]
                if stray:
                    rival = max(stray, key=lambda rival: self._vocabulary.rival_zipf(entry.folded, rival))
                    yield _Stretch(at, at + 1, self._code(rival))

    def _handicap(self, rival: int) -> float:
        """Languages that models seldom slip into need more evidence."""
        return 0 if self._vocabulary.rivals[rival].stray_words else 1.5

    def _support(self, rival: int, first: int, stop: int) -> int:
        """How many different words speak for the rival."""
        pairs = zip(self._entries[first:stop], self._evidence[rival][first:stop], strict=True)
        return len({entry.folded for entry, weight in pairs if weight >= _SUPPORT and len(entry.folded) > 1})

    def _total(self, rival: int) -> float:
        evidence = self._evidence[rival]
        total = sum(evidence)
        if len(evidence) >= _FULL_SENTENCE and min(evidence) > -0.5:
            # Nothing speaks for the expected language, so this may be A Heading In Title Case.
            names = (word for word in self._words if word.is_name and not word.is_familiar)
            total += _NAME_WEIGHT * sum(max(word.entry.evidence[rival], 0) for word in names)
        return total - self._handicap(rival)

    def _is_foreign_sentence(self, rival: int, total: float, bar: _Bar) -> bool:
        if len(self._words) >= _FULL_SENTENCE:
            return total >= bar.sentence
        return total >= bar.sentence * 1.4 and self._support(rival, 0, len(self._words)) >= 2

    def _sentence_stretch(self, rival: int) -> _Stretch:
        """The whole sentence, or only its foreign part when another part is clearly not."""
        evidence = self._evidence[rival]
        if min(evidence) <= _CLEARLY_OWN:
            _, first, stop = max(_runs(evidence))
            return _Stretch(first, stop, self._code(rival))
        listed = sum(self._vocabulary.rival_zipf(entry.folded, rival) > 0 for entry in self._entries)
        code = self._code(rival)
        return _Stretch(
            0, len(evidence), code if listed > 0.6 * len(evidence) else self._name_by_fasttext(code)
        )

    def _is_in_unlisted_language(self) -> bool:
        """Mostly unknown words, spelt unlike the expected language's own nonsense."""
        plain = [
            entry
            for word, entry in zip(self._words, self._entries, strict=True)
            if entry.is_lexical and any(entry.evidence) and not (word.is_name or word.is_familiar)
        ]
        strange = {entry.folded for entry in plain if entry.zipf < 2 and len(entry.folded) > 2}
        if len(strange) < max(_FULL_SENTENCE, 0.6 * len(plain)):
            return False
        return any(entry.has_foreign_letter for entry in plain) or all(map(str.isascii, strange))

    def _name_by_fasttext(self, otherwise: str) -> str:
        code = fasttext_model.identify(self._prose[self._words[0].start : self._words[-1].end])
        return otherwise if code in (None, self._vocabulary.lang, *SHORT_LIST) else str(code)

    def _is_stray_word(self, at: int, rival: int, bar: _Bar) -> bool:
        word, entry, language = self._words[at], self._entries[at], self._vocabulary.rivals[rival]
        if not language.stray_words or self._evidence[rival][at] <= 0 or self._is_attached(at):
            return False
        theirs = self._vocabulary.rival_zipf(entry.folded, rival)
        needed = bar.english_word if language.code == "en" else bar.other_word
        if not word.text.islower():
            if theirs < 3.7:
                return False  # as likely a name
            needed += 0.3
        if len(entry.folded) <= 3 and not entry.has_foreign_letter:
            needed += 0.6 if len(entry.folded) == 3 else 1.0
        elif language.code == "en" and len(entry.folded) >= 7 and entry.zipf < 2.5:
            needed -= 0.5  # Long and rare here: no slang, and no chance likeness.
        margin = (
            max(entry.evidence[rival], theirs - max(entry.zipf, 1)) if entry.zipf else entry.evidence[rival]
        )
        return margin >= needed and not self._may_be_own(entry, theirs)

    def _may_be_own(self, entry: Entry, theirs: float) -> bool:
        if entry.has_foreign_letter:
            return entry.zipf >= 3.5
        if theirs < 3.6 and self._vocabulary.lang == "cs" and self._vocabulary.is_plausible(entry.folded):
            return not entry.zipf or theirs < 3
        return theirs < 5.3 and self._vocabulary.is_loanword(entry.folded)

    def _is_attached(self, at: int) -> bool:
        """Half of a compound such as "know-how"."""
        return any(word.gap in ("-", ".", "/") for word in self._words[max(at, 1) : at + 2])

    def _is_mention(self, stretch: _Stretch) -> bool:
        """A title or a term in quotes or brackets, inside a sentence of the expected language."""
        words = self._words[stretch.first : stretch.stop]
        return (
            len(words) <= _LONGEST_MENTION
            and stretch.first > 0
            and words[0].gap.endswith(_MENTION_OPENS)
            and ":" not in words[0].gap
            and self._prose.startswith(_MENTION_CLOSES, words[-1].end)
        )

    def _mark(self, stretch: _Stretch) -> Mark:
        words = self._words[stretch.first : stretch.stop]
        return foreign_mark(self._prose, words, stretch.language)


def foreign_mark(prose: str, words: list[Word], language: str) -> Mark:
    start, end = words[0].start, words[-1].end
    note = f"{quoted(prose[start:end])} is in {language_name(language)}."
    return Mark(start, end, "wrong_language", note, language, count_words(words))


def _runs(evidence: list[float]) -> Iterator[tuple[float, int, int]]:
    """The weight and the range of each stretch of evidence that no clearly own word interrupts."""
    first = stop = 0
    weight = best = 0.0
    for at, step in enumerate([*evidence, _CLEARLY_OWN]):
        if weight <= 0:
            first = at
        weight += step
        if weight > best:
            best, stop = weight, at + 1
        if weight <= 0 or step <= _CLEARLY_OWN:
            if best:
                yield best, first, stop
            weight = best = 0.0
