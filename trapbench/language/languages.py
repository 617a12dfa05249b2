"""The short list: the languages that the check can tell apart by their words."""

from dataclasses import dataclass
from string import ascii_lowercase

UNDETERMINED = "und"
"""The standard code for a language that could not be named."""

_CYRILLIC = "абвгдежзийклмнопрстуфхцчшщьюя"


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    letters: frozenset[str]
    floor: float
    """Only its words above this Zipf frequency are loaded to recognise it in another language's text."""
    script: str = "Latin"
    stray_words: bool = False
    """Models drop single words of it into other languages. The rest must show in a phrase."""


def _latin(code: str, name: str, accented: str, floor: float = 4, stray_words: bool = False) -> Language:
    return Language(code, name, frozenset(ascii_lowercase + accented), floor, stray_words=stray_words)


SHORT_LIST = {
    language.code: language
    for language in (
        _latin("en", "English", "", 2, stray_words=True),
        _latin("cs", "Czech", "áčďéěíňóřšťúůýž", 3, stray_words=True),
        _latin("sk", "Slovak", "áäčďéíĺľňóôŕšťúýž", 3, stray_words=True),
        _latin("pl", "Polish", "ąćęłńóśźż", 3, stray_words=True),
        _latin("de", "German", "äöüß", 3, stray_words=True),
        _latin("sl", "Slovene", "čšž", 3),
        _latin("hr", "Croatian", "čćđšž", 3),
        _latin("fr", "French", "àâæçéèêëîïôœùûü"),
        _latin("es", "Spanish", "áéíñóúü"),
        _latin("it", "Italian", "àèéìòù"),
        _latin("pt", "Portuguese", "áâãàçéêíóôõú"),
        _latin("hu", "Hungarian", "áéíóöőúüű"),
        Language("ru", "Russian", frozenset(_CYRILLIC + "ёъыэ"), 3, "Cyrillic"),
        Language("uk", "Ukrainian", frozenset(_CYRILLIC + "ґєії"), 3, "Cyrillic"),
    )
}


def language_name(code: str) -> str:
    """For a sentence: "Slovak", "another language (fi)"."""
    if code in SHORT_LIST:
        return SHORT_LIST[code].name
    return "another language" if code == UNDETERMINED else f"another language ({code})"
