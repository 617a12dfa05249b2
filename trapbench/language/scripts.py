"""Which script a letter belongs to, and which scripts a language is written in."""

import unicodedata
from functools import lru_cache

from trapbench.language.lexicon import word_set

LATIN = "Latin"

# Unicode names a letter after its script. These first words mark symbols that it counts as letters.
_SYMBOLS = word_set(
    "MODIFIER MATHEMATICAL MICRO FEMININE MASCULINE INFORMATION SCRIPT DOUBLE-STRUCK BLACK-LETTER OHM "
    "KELVIN ANGSTROM PLANCK EULER ALEF CARON SUPERSCRIPT TURNED"
)
_ALIASES = {
    **dict.fromkeys(("CJK", "IDEOGRAPHIC"), "Chinese"),
    **dict.fromkeys(("HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA"), "Japanese"),
    "HANGUL": "Korean",
}
_LANGUAGES_BY_SCRIPT = {
    "Cyrillic": ("ru", "uk", "be", "bg", "mk", "sr", "kk", "ky", "mn", "tg"),
    "Chinese": ("zh", "ja", "ko"),
    "Japanese": ("ja",),
    "Korean": ("ko",),
    "Greek": ("el",),
    "Arabic": ("ar", "fa", "ur", "ps"),
    "Hebrew": ("he", "yi"),
    "Devanagari": ("hi", "mr", "ne"),
    "Bengali": ("bn",),
    "Tamil": ("ta",),
    "Thai": ("th",),
    "Georgian": ("ka",),
    "Armenian": ("hy",),
}
UNSPACED = frozenset({"Chinese", "Japanese", "Korean", "Thai"})
"""In these, a run of letters can be many words, and a Latin name is written right up against them."""


@lru_cache(maxsize=4096)
def script_of(character: str) -> str | None:
    """None for anything but a letter."""
    if not character.isalpha():
        return None
    name = unicodedata.name(character, "").removeprefix("FULLWIDTH ").removeprefix("HALFWIDTH ")
    first = name.partition(" ")[0]
    return None if not first or first in _SYMBOLS else _ALIASES.get(first, first.title())


def scripts_in(word: str) -> frozenset[str]:
    return frozenset(filter(None, map(script_of, word)))


@lru_cache
def scripts_for(lang: str) -> frozenset[str]:
    """The scripts other than Latin that the language is known to use."""
    return frozenset(script for script, languages in _LANGUAGES_BY_SCRIPT.items() if lang in languages)


def usual_language(scripts: frozenset[str]) -> str | None:
    """The language that a text in these scripts is most likely in."""
    # From the end, so that one kana makes Chinese characters Japanese.
    return next(
        (codes[0] for script, codes in reversed(_LANGUAGES_BY_SCRIPT.items()) if script in scripts), None
    )
