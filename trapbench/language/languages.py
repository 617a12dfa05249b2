"""The scripts that languages are written in, and the short list of those that are told by their words."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_lowercase

from trapbench.core.phrase import Phrase, phrase
from trapbench.language.lexicon import word_set

LATIN = "Latin"
UNDETERMINED = "und"
"""The standard code for a language that could not be named."""

_CYRILLIC = "абвгдежзийклмнопрстуфхцчшщьюя"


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


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    letters: frozenset[str]
    floor: float = 4
    """Only its words above this Zipf frequency are loaded to recognise it in another language's text."""
    handicap: float = 2
    """Further evidence that a phrase needs, for a language that is seldom met or easily told."""
    stray_margin: float | None = None
    """Every word list holds some foreign words. A lone word is called foreign when it is this much more
    common here, which is about what the words that merely seep into other lists show. None: never."""
    tells: re.Pattern[str] | None = None
    """Spellings that give away a word too rare to be listed."""
    script: str = LATIN

    @property
    def is_neighbour(self) -> bool:
        """Met often enough in the others' text that its whole short list is loaded."""
        return self.floor <= 3


def _latin(accented: str = "") -> frozenset[str]:
    return frozenset(ascii_lowercase + accented)


_SLOVAK_TELLS = re.compile(
    r"^(?:ne)?pr[ie]..|^naj|[^aeiouy]i[ea][^aeiouy]|(?:[aieáú]ť|ovia|[^aeiou]i[aeu]|[au]jú|ú|och|ovej|iek|cou|úc[aei])$"
)

SHORT_LIST = {
    language.code: language
    for language in (
        Language("en", "English", _latin(), floor=2, handicap=0.8, stray_margin=1.8),
        Language("cs", "Czech", _latin("áčďéěíňóřšťúůýž"), floor=3, handicap=0.5, stray_margin=2.5),
        Language(
            "sk", "Slovak", _latin("áäčďéíĺľňóôŕšťúýž"), 3, handicap=0, stray_margin=2.5, tells=_SLOVAK_TELLS
        ),
        Language("pl", "Polish", _latin("ąćęłńóśźż"), floor=3, stray_margin=3.7),
        Language("de", "German", _latin("äöüß"), floor=3, stray_margin=3.0),
        Language("sl", "Slovene", _latin("čšž"), floor=3.3),
        Language("hr", "Croatian", _latin("čćđšž"), floor=3.3),
        Language("fr", "French", _latin("àâæçéèêëîïôœùûü"), stray_margin=3.5),
        Language("es", "Spanish", _latin("áéíñóúü"), stray_margin=3.5),
        Language("it", "Italian", _latin("àèéìòù")),
        Language("pt", "Portuguese", _latin("áâãàçéêíóôõú")),
        Language("nl", "Dutch", _latin("éëï")),
        Language("hu", "Hungarian", _latin("áéíóöőúüű")),
        Language("ru", "Russian", frozenset(_CYRILLIC + "ёъыэ"), handicap=0, script="Cyrillic"),
        Language("uk", "Ukrainian", frozenset(_CYRILLIC + "ґєії"), handicap=1, script="Cyrillic"),
    )
}


def language_name(code: str) -> Phrase:
    """For a sentence: "Slovak", "another language (fi)"."""
    if code in SHORT_LIST:
        return Phrase(text=SHORT_LIST[code].name)
    if code == UNDETERMINED:
        return phrase("another language")
    return phrase("another language ({code})", code=code)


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
