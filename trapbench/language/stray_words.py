"""Whether one word, with no help from its neighbours, is plainly foreign."""

from trapbench.language import czech_forms
from trapbench.language.vocabulary import NAMES_BELOW, Entry, Vocabulary

_FUNCTION_WORD = 5.2
_NATURALISED = 3.5
_LONG_WORD = 7


def is_stray(written: str, entry: Entry, rival: int, vocabulary: Vocabulary, relief: float) -> bool:
    language = vocabulary.rivals[rival]
    theirs = vocabulary.rival_zipf(entry.folded, rival)
    if language.stray_margin is None or len(written) < 2 or not (written.islower() or theirs >= NAMES_BELOW):
        return False
    if entry.has_foreign_letter:
        is_listed = theirs > 0 or not entry.zipf
        return is_listed and entry.zipf < _NATURALISED and entry.evidence[rival] >= 2 - relief
    needed = language.stray_margin + _doubt(written, entry, theirs, language.code) - relief
    return theirs - vocabulary.likely_zipf(entry.zipf) >= needed and not _may_be_czech(
        entry, theirs, vocabulary
    )


def _doubt(written: str, entry: Entry, theirs: float, code: str) -> float:
    """Short words look alike by chance, most of all English ones; long and rare ones are no slang."""
    doubt = 0.0 if written.islower() or theirs >= _FUNCTION_WORD else 0.3
    if code != "en":
        return doubt + 0.3 * (len(written) <= 3)
    if len(written) <= 3:
        return doubt + (0.5 if len(written) == 3 else 1.5)
    if entry.zipf >= _NATURALISED:
        return doubt + 0.4
    return doubt - 0.3 * (len(written) >= _LONG_WORD and entry.zipf < 2.5)


def _may_be_czech(entry: Entry, theirs: float, vocabulary: Vocabulary) -> bool:
    if vocabulary.lang != "cs":
        return False
    if not entry.zipf:
        return not entry.is_unknown
    # Any two declined forms vouch for a loan. A function word has such look-alikes by chance.
    at_least = entry.zipf - (1.2 if theirs >= _FUNCTION_WORD else 2)
    return czech_forms.is_declined(entry.folded, vocabulary.zipf, max(at_least, 1))
