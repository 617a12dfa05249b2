"""What the word lists say about one word, seen from the expected language."""

import re
import threading
from functools import cache, lru_cache
from typing import NamedTuple

from trapbench.language import czech_forms, lexicon
from trapbench.language.languages import SHORT_LIST, Language
from trapbench.language.scripts import LATIN, scripts_for, scripts_in
from trapbench.language.word_table import WordTable, look_up, triples

MAX_EVIDENCE = 3.0
"""No single word may outvote a sentence."""
_FOREIGN_LETTER_EVIDENCE = 2.0
_UNLISTED_EVIDENCE = 0.4
"""The expected language has the longest list, so a word in no list is a little more likely foreign."""
_UNLISTED_BELOW_FLOOR = 0.7
_REMEMBERED_WORDS = 20_000
_NOT_A_WORD = re.compile(r"[\d_]")
_ONLY_LATIN = frozenset({LATIN})

_building = threading.Lock()


class Entry(NamedTuple):
    folded: str
    scripts: frozenset[str]
    is_lexical: bool
    """False for numbers and identifiers."""
    zipf: float
    """In the expected language."""
    evidence: tuple[float, ...]
    """For each rival, by how many powers of ten the word is more common there."""
    lean: float
    """The highest evidence."""
    has_foreign_letter: bool


class Vocabulary:
    def __init__(self, lang: str) -> None:
        self.lang = lang
        self._own = lexicon.word_table(lang)
        self._scripts = scripts_for(lang) | _ONLY_LATIN
        self._letters = SHORT_LIST[lang].letters if lang in SHORT_LIST else None
        self._unlisted_zipf = lexicon.rarest_listed(lang) - 0.5
        self._unaccented = lexicon.unaccented_table(lang) if self._has_accents() else None
        self.rivals = [
            language
            for language in SHORT_LIST.values()
            if self._own
            and language.script in self._scripts
            and not lexicon.share_a_list(language.code, lang)
        ]
        self._rival_tables = [_table_of(rival) for rival in self.rivals]
        self._no_evidence = (0.0,) * len(self.rivals)
        self._evidence_steps: dict[float, float] = {}
        self.entry = lru_cache(_REMEMBERED_WORDS)(self._entry)
        self.unaccented_entry = lru_cache(_REMEMBERED_WORDS // 4)(self._unaccented_entry)
        self.is_plausible = lru_cache(_REMEMBERED_WORDS // 4)(self._is_plausible)

    def zipf(self, folded: str) -> float:
        return self._own.zipf(folded) if self._own else 0.0

    def zipf_with_accents(self, folded: str) -> float:
        """The frequency of the most common accented word that reads like this one without its accents."""
        return self._unaccented.zipf(folded) if self._unaccented else 0.0

    def rival_zipf(self, folded: str, rival: int) -> float:
        return self._rival_tables[rival].zipf(folded)

    def is_loanword(self, folded: str) -> bool:
        return self.lang == "cs" and czech_forms.is_loanword(folded, self.zipf)

    def _has_accents(self) -> bool:
        return self._scripts == _ONLY_LATIN and not "".join(self._letters or "").isascii()

    def _is_plausible(self, folded: str) -> bool:
        """Whether a word that is not listed may still be real."""
        if self.lang == "cs":
            return czech_forms.has_known_relative(folded, self.zipf)
        return self._own is None or (
            self._unlisted_zipf > 2 and self._own.letter_triples.issuperset(triples(folded))
        )

    def _entry(self, word: str) -> Entry:
        folded = lexicon.fold(word)
        return self._weigh(folded, self.zipf(folded))

    def _unaccented_entry(self, word: str) -> Entry:
        """For a sentence with no accent at all, where "dobre" is as likely Czech as Slovak."""
        entry = self.entry(word)
        restored = self.zipf_with_accents(entry.folded) - 0.3
        return self._weigh(entry.folded, restored) if restored > entry.zipf else entry

    def _weigh(self, folded: str, zipf: float) -> Entry:
        is_lexical = folded.isalpha() or not _NOT_A_WORD.search(folded)
        letters = set(filter(str.isalpha, folded))
        is_plain = self._letters is not None and letters <= self._letters
        scripts = _ONLY_LATIN if is_plain and self._scripts == _ONLY_LATIN else scripts_in(folded)
        scripts = scripts if letters else frozenset()
        if not (is_lexical and self.rivals and len(scripts) == 1 and scripts <= self._scripts):
            return Entry(folded, scripts, is_lexical, zipf, self._no_evidence, 0, False)
        has_foreign_letter = self._letters is not None and not is_plain
        own = zipf or self._unlisted_zipf
        unlisted = -0.5 if zipf else _UNLISTED_EVIDENCE
        evidence = []
        for rival, theirs in zip(self.rivals, look_up(folded, self._rival_tables), strict=True):
            if not letters <= rival.letters:
                weight = 0.0 if has_foreign_letter else -MAX_EVIDENCE
            elif theirs:
                weight = max(-MAX_EVIDENCE, min(MAX_EVIDENCE, theirs - own))
            elif has_foreign_letter and zipf < 2:
                weight = _FOREIGN_LETTER_EVIDENCE
            else:
                weight = max(-MAX_EVIDENCE, min(unlisted, rival.floor - _UNLISTED_BELOW_FLOOR - zipf))
            # Equal floats are shared, which halves the memory of the remembered entries.
            evidence.append(self._evidence_steps.setdefault(weight, weight))
        return Entry(folded, scripts, True, zipf, tuple(evidence), max(evidence), has_foreign_letter)


def vocabulary_for(lang: str) -> Vocabulary:
    """One for each language in the whole process."""
    with _building:
        return _shared_vocabulary(lang)


_shared_vocabulary = cache(Vocabulary)


def _table_of(language: Language) -> WordTable:
    return lexicon.word_table(language.code, language.floor) or WordTable.build([])
