"""Sentences, phrases and single words of another language in the expected script.

Each word gives evidence for or against each rival language, and the evidence of neighbours adds up.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trapbench.language import fasttext_model
from trapbench.language.languages import SHORT_LIST, UNDETERMINED, language_name
from trapbench.language.stray_words import is_stray
from trapbench.language.vocabulary import RARE, Entry, Vocabulary
from trapbench.language.words import Mark, Sentence, Word, count_words, quoted

# The evidence that a finding needs.
_SENTENCE_BAR = 1.6
_SHORT_SENTENCE_BAR = 3.0
_PHRASE_BAR = 4.2
_SEEN_BEFORE_RELIEF = 0.6
"""Once a reply has slipped into a language, its doubtful words are likely in that language too."""

_SUPPORT = 0.3
_LEANING = 0.85
_SHARED_LITTLE_WORD = 5.5
_NOT_AGAINST = -0.5
_CLEARLY_OWN = -1.5
_NAME_WEIGHT = 0.5
_MOST = 0.6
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
    doubtful = [_Doubtful(prose, sentence, vocabulary) for sentence in sentences if _is_doubtful(sentence)]
    marks = [mark for sentence in doubtful for mark in sentence.marks(frozenset())]
    if seen := frozenset(mark.language for mark in marks if mark.language):
        return [mark for sentence in doubtful for mark in sentence.marks(seen)]
    return marks


def _is_doubtful(sentence: Sentence) -> bool:
    """Most sentences have no word that leans away, save for little ones that many languages share."""
    leaning = [
        word for word in sentence if word.entry.lean >= _SUPPORT and word.entry.zipf < _SHARED_LITTLE_WORD
    ]
    return sum(word.entry.lean for word in leaning) >= 1 and (
        sum(word.entry.lean for word in leaning if not word.is_name) >= 1 or 2 * len(leaning) >= len(sentence)
    )


class _Doubtful:
    """A sentence that may hold another language."""

    def __init__(self, prose: str, sentence: Sentence, vocabulary: Vocabulary) -> None:
        self._prose = prose
        self._words = sentence
        self._vocabulary = vocabulary
        self._rivals = vocabulary.rivals
        self._entries = [word.entry for word in sentence]
        if all(word.text.isascii() for word in sentence):
            self._entries = [vocabulary.unaccented_entry(entry.folded) for entry in self._entries]
        self._evidence = self._evidence_by_suspect()
        self._wholly_foreign: Mark | None = None

    def marks(self, seen: frozenset[str]) -> Iterator[Mark]:
        if self._wholly_foreign:
            yield self._wholly_foreign
            return
        relief = {rival: _SEEN_BEFORE_RELIEF * (self._code(rival) in seen) for rival in self._evidence}
        taken = [False] * len(self._words)
        for stretch in self._stretches(relief):
            if not any(taken[stretch.first : stretch.stop]) and not self._is_mention(stretch):
                taken[stretch.first : stretch.stop] = [True] * (stretch.stop - stretch.first)
                mark = foreign_mark(self._prose, self._words[stretch.first : stretch.stop], stretch.language)
                yield mark
                if stretch.stop - stretch.first == len(taken):
                    self._wholly_foreign = mark
                    return

    def _stretches(self, relief: dict[int, float]) -> Iterator[_Stretch]:
        yield from self._whole(relief)
        yield from self._phrases(relief)
        yield from self._stray_words(relief)

    def _code(self, rival: int) -> str:
        return self._rivals[rival].code

    def _evidence_by_suspect(self) -> dict[int, tuple[float, ...]]:
        """Each word's evidence for the rivals that some word speaks for."""
        rows = map(_counted_evidence, self._words, self._entries)
        has_names = any(word.is_name for word in self._words)
        return {
            rival: evidence
            for rival, evidence in enumerate(zip(*rows, strict=True))
            if max(evidence) >= 0.5 + self._rivals[rival].handicap / 2
            or (has_names and min(evidence) > _NOT_AGAINST)
        }

    def _whole(self, relief: dict[int, float]) -> Iterator[_Stretch]:
        totals = {rival: self._total(rival) + relief[rival] for rival in relief}
        best = max(totals, key=totals.__getitem__, default=None)
        if best is not None and self._is_foreign_sentence(best, totals[best]):
            yield self._sentence_stretch(best)
        elif self._is_in_unlisted_language():
            yield _Stretch(0, len(self._words), self._name_by_fasttext(UNDETERMINED))

    def _phrases(self, relief: dict[int, float]) -> Iterator[_Stretch]:
        """The surest first."""
        phrases = [
            (surplus, _Stretch(first, stop, self._code(rival)))
            for rival, evidence in self._evidence.items()
            for weight, first, stop in _runs(evidence)
            if (surplus := weight + relief[rival] - self._rivals[rival].handicap - _PHRASE_BAR) >= 0
            and self._support(rival, first, stop) >= 2
        ]
        return (stretch for _, stretch in sorted(phrases, key=lambda phrase: -phrase[0]))

    def _stray_words(self, relief: dict[int, float]) -> Iterator[_Stretch]:
        for at, entry in enumerate(self._entries):
            if entry.lean >= 1 and not self._is_attached(at):
                fitting = [
                    rival
                    for rival, evidence in self._evidence.items()
                    if evidence[at] >= 1
                    and is_stray(self._words[at].text, entry, rival, self._vocabulary, relief[rival])
                ]
                if fitting:
                    rival = max(fitting, key=lambda rival: self._vocabulary.rival_zipf(entry.folded, rival))
                    yield self._widened(at, rival)
                    yield _Stretch(at, at + 1, self._code(rival))  # if the neighbour is taken

    def _widened(self, at: int, rival: int) -> _Stretch:
        """A plainly foreign word takes in a doubtful neighbour: "my friend", "I'm sorry"."""
        evidence, words = self._evidence[rival], self._words
        joins_left = at > 0 and words[at].gap == " " and evidence[at - 1] >= _LEANING
        joins_right = at + 1 < len(words) and words[at + 1].gap == " " and evidence[at + 1] >= _LEANING
        return _Stretch(at - joins_left, at + 1 + joins_right, self._code(rival))

    def _support(self, rival: int, first: int, stop: int) -> int:
        """How many different words speak for the rival."""
        pairs = zip(self._entries[first:stop], self._evidence[rival][first:stop], strict=True)
        return len({entry.folded for entry, weight in pairs if weight >= _SUPPORT and len(entry.folded) > 1})

    def _total(self, rival: int) -> float:
        evidence = self._evidence[rival]
        total = sum(evidence)
        if len(evidence) >= _FULL_SENTENCE and min(evidence) > _NOT_AGAINST:
            # Nothing speaks for the expected language, so this may be A Heading In Title Case.
            names = (word for word in self._words if word.is_name and not word.is_familiar)
            total += _NAME_WEIGHT * sum(max(word.entry.evidence[rival], 0) for word in names)
        return total - self._rivals[rival].handicap

    def _is_foreign_sentence(self, rival: int, total: float) -> bool:
        if total < _SENTENCE_BAR or not self._has_listed_word(rival):
            return False
        if len(self._words) >= _FULL_SENTENCE:
            return True
        handicap = min(self._rivals[rival].handicap, 1)
        return total + handicap >= _SHORT_SENTENCE_BAR and self._support(rival, 0, len(self._words)) >= 2

    def _has_listed_word(self, rival: int) -> bool:
        """Invented words alone make no other language."""
        return any(
            entry.evidence[rival] >= _SUPPORT and (entry.has_foreign_letter or rival in entry.listed_by)
            for entry in self._entries
        )

    def _sentence_stretch(self, rival: int) -> _Stretch:
        """The whole sentence, or only its foreign part when another part is clearly not."""
        evidence, code = self._evidence[rival], self._code(rival)
        if min(evidence) <= _CLEARLY_OWN:
            _, first, stop = max(_runs(evidence))
            return _Stretch(first, stop, code)
        listed = sum(rival in entry.listed_by for entry in self._entries)
        fits = listed > _MOST * len(evidence)
        return _Stretch(0, len(evidence), code if fits else self._name_by_fasttext(code))

    def _is_in_unlisted_language(self) -> bool:
        """Mostly unknown words, spelt unlike the expected language's own nonsense."""
        plain = [
            entry
            for word, entry in zip(self._words, self._entries, strict=True)
            if any(entry.evidence) and not (word.is_name or word.is_familiar)
        ]
        strange = {entry.folded for entry in plain if entry.zipf < RARE and len(entry.folded) > 2}
        if len(strange) < max(_FULL_SENTENCE, _MOST * len(plain)):
            return False
        return any(entry.has_foreign_letter for entry in plain) or all(map(str.isascii, strange))

    def _name_by_fasttext(self, otherwise: str) -> str:
        code = fasttext_model.identify(self._prose[self._words[0].start : self._words[-1].end])
        return otherwise if code in (None, self._vocabulary.lang, *SHORT_LIST) else str(code)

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


def _counted_evidence(word: Word, entry: Entry) -> Sequence[float]:
    """Names say nothing, and the scene's own words nothing against the reply."""
    if word.is_name:
        return [0.0] * len(entry.evidence)
    if word.is_familiar and entry.lean > 0:
        return [min(weight, 0.0) for weight in entry.evidence]
    return entry.evidence


def foreign_mark(prose: str, words: list[Word], language: str) -> Mark:
    start, end = words[0].start, words[-1].end
    note = f"{quoted(prose[start:end])} is in {language_name(language)}."
    return Mark(start, end, "wrong_language", note, language, count_words(words))


def _runs(evidence: Sequence[float]) -> Iterator[tuple[float, int, int]]:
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
