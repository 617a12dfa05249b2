"""Whether one word, with no help from its neighbours, is plainly foreign."""

from trapbench.language import czech_forms
from trapbench.language.vocabulary import NAMES_BELOW, Entry, Vocabulary

_FUNCTION_WORD = 5.2
_NATURALISED = 3.5
_LONG_WORD = 7


def is_stray(written: str, entry: Entry, rival: int, vocabulary: Vocabulary, relief: float) -> bool:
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
    return czech_forms.is_declined(entry.folded, vocabulary.zipf, at_least)
