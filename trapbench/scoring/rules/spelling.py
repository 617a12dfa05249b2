"""The forms in which words are compared."""

import re
import unicodedata
from functools import lru_cache

from trapbench.core.text import without_accents
from trapbench.language.plain_text import INVISIBLE

_LETTER = r"[^\W\d_]"
_ACCENTED = rf"{_LETTER}[\u0300-\u036f]?"
WORD = re.compile(
    rf"{_ACCENTED}([-.]| [-–—] |,? ){_ACCENTED}(?:\1{_ACCENTED}){{2,30}}(?!\w)"  # s-p-e-l-l-e-d out
    rf"|(?:{_ACCENTED}){{1,3}}(?:-(?:{_ACCENTED}){{2,3}}){{2,9}}(?![\w-])"  # syl-la-bi-fied
    rf"|[^\W_](?:[^\W_]|[\u0300-\u036f{INVISIBLE}]|['’](?={_LETTER}))*"
)
_DROPPED = str.maketrans("’", "'", "-.,–— " + INVISIBLE)
_FROM_CYRILLIC = str.maketrans("абвгдеёжзиіклмнопрстуфхцчшщыэюя", "abvgdeezziiklmnoprstufhccssyeua", "ьъ")


@lru_cache(maxsize=20_000)
def folded(word: str) -> str:
    """In small letters, with accents composed and invisible characters dropped."""
    return unicodedata.normalize("NFKC", word).casefold().translate(_DROPPED)


@lru_cache(maxsize=20_000)
def bare(word: str) -> str:
    """A folded word without accents, and in Latin letters where it slipped into Cyrillic."""
    return word if word.isascii() else without_accents(word).translate(_FROM_CYRILLIC)
