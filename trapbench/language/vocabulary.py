"""What the word lists say about one word, seen from the expected language."""

import re
import threading
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from string import ascii_lowercase
from typing import NamedTuple

from trapbench.language import czech_relatives, lexicon
from trapbench.language.languages import LATIN, SHORT_LIST, Language, scripts_for, scripts_in

RARE = 2.0
"""Below this, a word may be in the list only as a typing mistake or a quotation."""
NAMES_BELOW = 3.7
"""Above this, a list holds few names and few words that another language shares by chance."""

_MAX_EVIDENCE = 3.0
"""No single word may outvote a sentence."""
_FOREIGN_LETTER_EVIDENCE = 2.0
_TELL_EVIDENCE = 1.5
_LOOK_ALIKE_EVIDENCE = 0.9
_UNKNOWN_EVIDENCE = 0.6
"""The expected language has the longest list, so a word in no list is a little more likely foreign."""
_UNLISTED_BELOW_FLOOR = 0.7
_REMEMBERED_WORDS = 32_000
_NOT_A_WORD = re.compile(r"[\d_]")
# Cries and noises belong to no language: "hmph", "ááách", "tsk", "hehehe".
_SOUND = re.compile(
    r"\w*?(\w)\1\1\w*|(\w\w)\2\2+\w?|[aeu]?[hmpfst]{2,}k?|[bg]r+|[auw]r?gh|[aeou]h+|wh?oa|oops|phew|huh"
)
_COMMON_SOUND = 3.5
_ONLY_LATIN = frozenset({LATIN})
_PLAIN_LETTERS = ascii_lowercase.encode()

_building = threading.Lock()


class Entry(NamedTuple):
    folded: str
    scripts: frozenset[str]
    """Empty for a number."""
    is_lexical: bool
    """False for numbers and identifiers."""
    zipf: float
    """In the expected language."""
    evidence: tuple[float, ...]
    """For each rival, by how many powers of ten the word is more common there."""
    lean: float = 0
    """The highest evidence for any other language."""
    listed_by: tuple[int, ...] = ()
    """The rivals whose lists have it."""
    has_foreign_letter: bool = False
    is_unknown: bool = False
    """Neither listed in the expected language, nor likely to be real there."""


class _Spelling(NamedTuple):
    """What a word's letters outside a to z say."""

    scripts: frozenset[str]
    is_foreign: bool
    fits: tuple[bool, ...]
    """For each rival, whether its alphabet has them all."""


class Vocabulary:
    def __init__(self, lang: str) -> None:
        self.lang = lang
        self._own = lexicon.word_table(lang)
        self._scripts = scripts_for(lang) or _ONLY_LATIN
        self._letters = SHORT_LIST[lang].letters if lang in SHORT_LIST else None
        self._has_long_list = lexicon.rarest_listed(lang) < RARE
        self._unlisted_zipf = lexicon.rarest_listed(lang) - 0.5
        has_accents = self._scripts == _ONLY_LATIN and self._letters != frozenset(ascii_lowercase)
        self._unaccented = lexicon.unaccented_table(lang) if has_accents else None
        self.rivals = _rivals_of(lang)
        self._rival_table = lexicon.joint_table([(rival.code, rival.floor) for rival in self.rivals])
        self._no_evidence = (0.0,) * len(self.rivals)
        # Words recur, and so do their kinds: most entries share their evidence with many others.
        self.entry = lru_cache(_REMEMBERED_WORDS)(self._entry)
        self.unaccented_entry = lru_cache(_REMEMBERED_WORDS // 8)(self._unaccented_entry)
        self._spelling = lru_cache(_REMEMBERED_WORDS // 8)(self._read_spelling)
        self._evidence_if_unlisted = lru_cache(_REMEMBERED_WORDS // 8)(self._weigh_unlisted)

    def zipf(self, folded: str) -> float:
        return self._own.zipf(folded) if self._own else 0.0

    def likely_zipf(self, zipf: float) -> float:
        """A word that is not listed is taken to be just too rare for the list."""
        return zipf or self._unlisted_zipf

    def zipf_with_accents(self, folded: str) -> float:
        """The frequency of the most common accented word that reads like this one without its accents."""
        return self._unaccented.zipf(folded) if self._unaccented else 0.0

    def zipf_by_rival(self, folded: str) -> dict[int, float]:
        return self._rival_table.zipf_by_list(folded)

    def _is_unknown(self, folded: str, is_foreign: bool, listed: dict[int, float]) -> bool:
        """Whether a word that is not listed is also unlikely to be real."""
        if not self._own:
            return False
        if is_foreign or max(listed.values(), default=0) >= NAMES_BELOW:
            return True
        if self.lang == "cs":
            return not czech_relatives.has_known_relative(folded, self.zipf)
        # A short list lacks every tenth word of clean text, so there only an unheard-of spelling counts.
        return self._has_long_list or not self._triples.issuperset(_triples_of(folded))

    @cached_property
    def _triples(self) -> frozenset[str]:
        return frozenset(_triples_of("  ".join(self._own.words()) if self._own else ""))

    def _entry(self, word: str) -> Entry:
        folded = lexicon.fold(word)
        return self._weigh(folded, self.zipf(folded))

    def _unaccented_entry(self, folded: str) -> Entry:
        """For a sentence with no accent at all, where "dobre" is as likely Czech as Slovak."""
        entry = self.entry(folded)
        restored = self.zipf_with_accents(folded) - 0.3
        return self._weigh(folded, restored) if restored > entry.zipf else entry

    def _weigh(self, folded: str, zipf: float) -> Entry:
        encoded = folded.encode()
        others = encoded.translate(None, _PLAIN_LETTERS)
        scripts, is_foreign, fits = self._spelling(others, len(others) < len(encoded))
        is_lexical = folded.isalpha() or not _NOT_A_WORD.search(folded)
        if not (is_lexical and fits):
            return Entry(folded, scripts, is_lexical, zipf, self._no_evidence)
        listed = self._rival_table.zipf_by_list(folded) if True in fits else {}
        if zipf and not listed:  # most words, so they take the short way
            evidence, lean = self._evidence_if_unlisted(fits, is_foreign, zipf, False)
            return Entry(folded, scripts, True, zipf, evidence, lean, (), is_foreign)
        if zipf < _COMMON_SOUND and _SOUND.fullmatch(folded):
            return Entry(folded, scripts, True, zipf, self._no_evidence)
        is_unknown = not zipf and self._is_unknown(folded, is_foreign, listed)
        evidence, lean = self._evidence_if_unlisted(fits, is_foreign, zipf, is_unknown)
        weights = list(evidence)
        told = dict.fromkeys(self._rivals_told(folded), _TELL_EVIDENCE) if is_unknown else {}
        for rival, weight in (told | self._margins(folded, zipf, listed)).items():
            if fits[rival]:
                weights[rival] = weight
        lean = max(lean, *weights)
        return Entry(folded, scripts, True, zipf, tuple(weights), lean, tuple(listed), is_foreign, is_unknown)

    def _margins(self, folded: str, zipf: float, listed: dict[int, float]) -> dict[int, float]:
        own = self.likely_zipf(zipf)
        may_be_own = self.lang == "cs" and czech_relatives.only_looks_foreign(folded, self.zipf)
        at_most = _LOOK_ALIKE_EVIDENCE if may_be_own else _MAX_EVIDENCE
        return {rival: _clip(theirs - own, at_most) for rival, theirs in listed.items()}

    def _read_spelling(self, others: bytes, has_plain_letter: bool) -> _Spelling:
        letters = set(filter(str.isalpha, others.decode()))
        scripts = scripts_in("".join(letters)) | (_ONLY_LATIN if has_plain_letter else frozenset())
        if len(scripts) != 1 or not scripts <= self._scripts | _ONLY_LATIN:
            return _Spelling(scripts, False, ())  # a number, or a matter for the check of scripts
        is_foreign = bool(self._letters and not letters <= self._letters)
        fits = tuple(rival.script in scripts and letters <= rival.letters for rival in self.rivals)
        return _Spelling(scripts, is_foreign, fits)

    def _weigh_unlisted(
        self, fits: tuple[bool, ...], is_foreign: bool, zipf: float, is_unknown: bool
    ) -> tuple[tuple[float, ...], float]:
        """The evidence for each rival if its list lacks the word, and the word's lean."""
        if is_foreign and zipf < RARE:
            return tuple(_FOREIGN_LETTER_EVIDENCE if fit else 0.0 for fit in fits), _FOREIGN_LETTER_EVIDENCE
        at_most = _UNKNOWN_EVIDENCE if is_unknown else _evidence_of_own_list(zipf)
        own = self.likely_zipf(zipf)
        evidence = tuple(
            _clip(rival.floor - _UNLISTED_BELOW_FLOOR - own, at_most) if fit else -_MAX_EVIDENCE
            for rival, fit in zip(self.rivals, fits, strict=True)
        )
        return evidence, max(evidence)

    def _rivals_told(self, folded: str) -> Iterator[int]:
        return (at for at, rival in enumerate(self.rivals) if rival.tells and rival.tells.search(folded))


def _rivals_of(lang: str) -> list[Language]:
    scripts = scripts_for(lang)
    if not lexicon.has_word_list(lang):
        # With no words to compare, only another script tells English from the expected language.
        return [SHORT_LIST["en"]] if scripts else []
    return [
        language
        for language in SHORT_LIST.values()
        if language.script in scripts | _ONLY_LATIN and not lexicon.share_a_list(language.code, lang)
    ]


def vocabulary_for(lang: str) -> Vocabulary:
    """One for each language in the whole process."""
    with _building:
        return _shared_vocabulary(lang)


_shared_vocabulary = cache(Vocabulary)


def _evidence_of_own_list(zipf: float) -> float:
    """Being listed in the expected language alone speaks for it, however rare the word."""
    if not zipf:
        return 0.0
    return -0.5 if zipf >= RARE else -0.2


@cache
def _clip(weight: float, at_most: float) -> float:
    """Remembered, so that thousands of entries share a few floats."""
    return max(-_MAX_EVIDENCE, min(at_most, weight))


def _triples_of(text: str) -> Iterator[str]:
    return (text[at : at + 3] for at in range(len(text) - 2))
