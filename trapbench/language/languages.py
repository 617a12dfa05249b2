"""The short list: the languages that the check can tell apart by their words."""

import re
from dataclasses import dataclass
from string import ascii_lowercase

from trapbench.core.phrase import Phrase, phrase

UNDETERMINED = "und"
"""The standard code for a language that could not be named."""

_CYRILLIC = "абвгдежзийклмнопрстуфхцчшщьюя"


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
    script: str = "Latin"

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
    return (
        phrase("another language") if code == UNDETERMINED else phrase("another language ({code})", code=code)
    )
