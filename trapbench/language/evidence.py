"""Adds up what the words of one sentence say for each rival language."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trapbench.language import czech_relatives
from trapbench.language.languages import UNDETERMINED
from trapbench.language.vocabulary import NAMES_BELOW, RARE, Entry, Vocabulary
from trapbench.language.words import Sentence, Word

# The sums that a finding needs.
_SENTENCE_BAR = 1.2
_SHORT_SENTENCE_BAR = 3.0
_PHRASE_BAR = 4.2
_SEEN_BEFORE_RELIEF = 0.6
"""Once a reply has slipped into a language, its doubtful words are likely in that language too."""

# What one word's evidence amounts to.
_NO_MERE_NAME = 1.6
_STRONG = 1.0
_LEANING = 0.85
_SUPPORT = 0.3
_NOT_AGAINST = -0.5
_CLEARLY_OWN = -1.5

_SHARED_LITTLE_WORD_ZIPF = 5.5
_NAME_WEIGHT = 0.5
_FULL_SENTENCE = 4
_FEW = 0.2
_MOST = 0.6

# For a word that stands alone.
_FUNCTION_WORD = 5.2
_NATURALISED = 3.5
_LONG_WORD = 7


class Stretch(NamedTuple):
    """Words `first` up to `stop` of a sentence."""

    first: int
    stop: int
    language: str


def is_doubtful(sentence: Sentence) -> bool:
    """Most sentences have no word that leans away, save for names and words that many languages share."""
    leaning = [
        word
        for word in sentence
        if word.entry.lean >= _SUPPORT and word.entry.zipf < _SHARED_LITTLE_WORD_ZIPF
    ]
    counts_names = 2 * len(leaning) >= len(sentence)
    return sum(word.entry.lean for word in leaning if counts_names or not word.is_name) >= _STRONG


class Evidence:
    def __init__(self, sentence: Sentence, vocabulary: Vocabulary) -> None:
        self._words = sentence
        self._vocabulary = vocabulary
        self._rivals = vocabulary.rivals
        self._entries = [word.entry for word in sentence]
        if all(word.text.isascii() for word in sentence):
            self._entries = [vocabulary.unaccented_entry(entry.folded) for entry in self._entries]
        self._weights = self._weights_by_suspect()

    def stretches(self, seen: frozenset[str]) -> Iterator[Stretch]:
        """Every foreign stretch, the surest first. They may overlap."""
        relief = {at: _SEEN_BEFORE_RELIEF if self._rivals[at].code in seen else 0.0 for at in self._weights}
        yield from self._whole(relief)
        yield from self._phrases(relief)
        yield from self._stray_words(relief)

    def _weights_by_suspect(self) -> dict[int, tuple[float, ...]]:
        """Each word's evidence, for the rivals that something speaks for."""
        rows = map(_counted_evidence, self._words, self._entries)
        has_names = any(word.is_name for word in self._words)
        return {
            rival: weights
            for rival, weights in enumerate(zip(*rows, strict=True))
            if 2 * max(weights) >= _STRONG + self._rivals[rival].handicap
            or (has_names and min(weights) > _NOT_AGAINST)
        }

    def _whole(self, relief: dict[int, float]) -> Iterator[Stretch]:
        totals = {rival: self._total(rival) + relief[rival] for rival in relief}
        best = max(totals, key=totals.__getitem__, default=None)
        if best is not None and self._is_foreign_sentence(best, totals[best]):
            yield self._foreign_part(best)
        elif self._is_in_unlisted_language():
            yield Stretch(0, len(self._words), UNDETERMINED)

    def _total(self, rival: int) -> float:
        weights = self._weights[rival]
        total = sum(weights)
        if len(weights) >= _FULL_SENTENCE and min(weights) > _NOT_AGAINST:
            # Nothing speaks for the expected language, so this may be A Heading In Title Case.
            names = (word for word in self._words if word.is_name and not word.is_familiar)
            leanings = (word.entry.evidence[rival] for word in names)
            total += _NAME_WEIGHT * sum(weight for weight in leanings if weight >= _NO_MERE_NAME)
        return total - self._rivals[rival].handicap

    def _is_foreign_sentence(self, rival: int, total: float) -> bool:
        if total < _SENTENCE_BAR or not self._has_listed_word(rival):
            return False
        if len(self._words) >= _FULL_SENTENCE:
            return True
        forgiven = min(self._rivals[rival].handicap, _STRONG)
        return total + forgiven >= _SHORT_SENTENCE_BAR and self._has_two_witnesses(rival, 0, len(self._words))

    def _has_listed_word(self, rival: int) -> bool:
        """Invented words alone make no other language."""
        return any(
            entry.evidence[rival] >= _SUPPORT and (entry.has_foreign_letter or rival in entry.listed_by)
            for entry in self._entries
        )

    def _has_two_witnesses(self, rival: int, first: int, stop: int) -> bool:
        pairs = zip(self._entries[first:stop], self._weights[rival][first:stop], strict=True)
        witnesses = {entry.folded for entry, weight in pairs if weight >= _SUPPORT and len(entry.folded) > 1}
        return len(witnesses) > 1

    def _foreign_part(self, rival: int) -> Stretch:
        """The whole sentence, unless a part of it is clearly in the expected language."""
        weights = self._weights[rival]
        _, first, stop = max(_runs(weights)) if min(weights) <= _CLEARLY_OWN else (0, 0, len(weights))
        ordinary = [entry for entry in self._ordinary_entries(first, stop) if len(entry.folded) > 2]
        listed = sum(rival in entry.listed_by for entry in ordinary)
        has_other_letters = any(entry.has_foreign_letter and not entry.evidence[rival] for entry in ordinary)
        share = _MOST if has_other_letters else _FEW
        fits = len(ordinary) < _FULL_SENTENCE or listed >= share * len(ordinary)
        return Stretch(first, stop, self._rivals[rival].code if fits else UNDETERMINED)

    def _is_in_unlisted_language(self) -> bool:
        """Mostly unknown words, spelt unlike the expected language's own nonsense."""
        ordinary = self._ordinary_entries(0, len(self._words))
        strange = {entry.folded for entry in ordinary if entry.zipf < RARE and len(entry.folded) > 2}
        if len(strange) < max(_FULL_SENTENCE, _MOST * len(ordinary)):
            return False
        return any(entry.has_foreign_letter for entry in ordinary) or all(map(str.isascii, strange))

    def _ordinary_entries(self, first: int, stop: int) -> list[Entry]:
        return [
            entry
            for word, entry in zip(self._words[first:stop], self._entries[first:stop], strict=True)
            if (entry.has_foreign_letter or any(entry.evidence)) and not (word.is_name or word.is_familiar)
        ]

    def _phrases(self, relief: dict[int, float]) -> Iterator[Stretch]:
        phrases = [
            (surplus, Stretch(first, stop, self._rivals[rival].code))
            for rival, weights in self._weights.items()
            for weight, first, stop in _runs(weights)
            if (surplus := weight + relief[rival] - self._rivals[rival].handicap - _PHRASE_BAR) >= 0
            and self._has_two_witnesses(rival, first, stop)
        ]
        return (stretch for _, stretch in sorted(phrases, key=lambda phrase: -phrase[0]))

    def _stray_words(self, relief: dict[int, float]) -> Iterator[Stretch]:
        for at, entry in enumerate(self._entries):
            if entry.lean < _STRONG or self._is_in_compound(at):
                continue
            fitting = {
                rival: weights[at] - self._rivals[rival].handicap
                for rival, weights in self._weights.items()
                if weights[at] >= _STRONG
                and _is_stray(self._words[at].text, entry, rival, self._vocabulary, relief[rival])
            }
            if fitting:
                rival = max(fitting, key=fitting.__getitem__)
                yield self._with_neighbours(at, rival)
                yield Stretch(at, at + 1, self._rivals[rival].code)

    def _is_in_compound(self, at: int) -> bool:
        """Half of "know-how" or "on/off"."""
        return any(word.gap in ("-", ".", "/") for word in self._words[max(at, 1) : at + 2])

    def _with_neighbours(self, at: int, rival: int) -> Stretch:
        """A plainly foreign word takes in a doubtful one beside it: "my friend", "I'm sorry"."""
        weights, words = self._weights[rival], self._words
        joins_left = at > 0 and words[at].gap == " " and weights[at - 1] >= _LEANING
        joins_right = at + 1 < len(words) and words[at + 1].gap == " " and weights[at + 1] >= _LEANING
        return Stretch(
            at - 1 if joins_left else at, at + 2 if joins_right else at + 1, self._rivals[rival].code
        )


def _counted_evidence(word: Word, entry: Entry) -> Sequence[float]:
    """Names say nothing, and the scene's own words nothing against the reply."""
    if word.is_name:
        return [0.0] * len(entry.evidence)
    if word.is_familiar and entry.lean > 0:
        return [min(weight, 0.0) for weight in entry.evidence]
    return entry.evidence


def _runs(weights: Sequence[float]) -> Iterator[tuple[float, int, int]]:
    """The sum and the range of each stretch of evidence that no clearly own word interrupts."""
    first = stop = 0
    total = best = 0.0
    for at, weight in enumerate([*weights, _CLEARLY_OWN]):
        if total <= 0:
            first = at
        total += weight
        if total > best:
            best, stop = total, at + 1
        if total <= 0 or weight <= _CLEARLY_OWN:
            if best:
                yield best, first, stop
            total = best = 0.0


def _is_stray(written: str, entry: Entry, rival: int, vocabulary: Vocabulary, relief: float) -> bool:
    """Whether one word, with no help from its neighbours, is plainly foreign."""
    language = vocabulary.rivals[rival]
    listed = vocabulary.zipf_by_rival(entry.folded)
    theirs = listed.pop(rival, 0.0)
    if language.stray_margin is None or len(written) < 2 or not (written.islower() or theirs >= NAMES_BELOW):
        return False
    if entry.has_foreign_letter and language.is_neighbour:
        is_listed = theirs > 0 or not entry.zipf
        return is_listed and entry.zipf < _NATURALISED and entry.evidence[rival] >= 2 - relief
    needed = language.stray_margin - relief + (0 if written.islower() or theirs >= _FUNCTION_WORD else 0.3)
    if language.code == "en":
        borrowed = max((zipf for at, zipf in listed.items() if vocabulary.rivals[at].is_neighbour), default=0)
        needed += _english_doubt(entry, is_international=borrowed >= theirs - 1.1 > 0)
    elif len(written) <= 3:
        needed += 0.3
    is_loan_possible = language.code == "en" and theirs < _FUNCTION_WORD
    return theirs - vocabulary.likely_zipf(entry.zipf) >= needed and not (
        vocabulary.lang == "cs" and _may_be_czech(entry, vocabulary, is_loan_possible)
    )


def _english_doubt(entry: Entry, is_international: bool) -> float:
    """Short words look alike by chance, and popular ones may be slang. Long and rare ones are neither."""
    length = len(entry.folded)
    if length <= 3:
        return 0.5 if length == 3 else 1.5
    if is_international:
        return 0.8
    if entry.zipf >= _NATURALISED:
        return 0.4
    return -0.3 if length >= _LONG_WORD and entry.zipf < 2.5 else 0


def _may_be_czech(entry: Entry, vocabulary: Vocabulary, is_loan_possible: bool) -> bool:
    if not entry.zipf:
        return not entry.is_unknown
    # Even rare declined forms vouch for a loan. Other words have such look-alikes by chance.
    at_least = max(entry.zipf - 2, 1) if is_loan_possible else max(entry.zipf - 1.2, 2.8)
    return czech_relatives.is_declined(entry.folded, vocabulary.zipf, at_least)
