"""Enough Czech morphology to ask the word list about a word's relatives."""

from collections.abc import Callable, Iterator

from trapbench.language.lexicon import word_set

Frequency = Callable[[str], float]

# The endings of a paradigm's common forms, then those of all its forms. A dash is no ending.
_PARADIGMS = [
    (common.replace("-", "").split(" "), tuple(forms.replace("-", "").split(" ")))
    for common, forms in (
        ("ý é á", "ý á é í ého ému ém ým ých ými ýma ýho ýmu ou ě ej ejch ejm ejma ost osti ostí ější ěji"),
        ("í", "ího ímu ím ích ími íma"),
        ("a", "y u ou ě o ám ách ami ama in ina ino iny"),
        ("- em", "- a u e em y i ů ům ech ích ovi ové ův ova ovo ovu ovy ově o"),
        ("e", "i í ím ích emi ema"),
        ("ek ku", "ek ku ka kem ky ků kům kovi kách cích ci"),
        ("l la t", "l la lo li ly t ti ls las"),
        ("l nout", "l la lo li ly nul nula nout nu neš ne neme nete nou"),
        ("e ou", "u eš e eme ete ou em"),
        ("uje ovat oval", "uji uju uješ uje ujeme ujete ují ujou uj ujte ujme ující ování ovaný ovaná ované"),
        ("á at al", "ám áš á áme áte ají aj ej ejte ejme ající ání aný aná ané án ána áno"),
        ("it il ět", "ím íš í íme íte te me ící ení ený ená ené en ena eno ěn ěna ěno"),
    )
]
_PREFIXES = ("ne", "nej", "nejne", "za", "roz", "po", "vy", "od")
_SHORTEST_STEM = 3
_NOUN_ENDINGS = ("u", "em", "ů", "ou", "ami", "ech", "ový", "ové", "ovat")
# Far more common in another language, yet at home in Czech: "dát like", "podle not", "vo tom".
_FOREIGN_LOOKING = word_set(
    "like just made must hand second shit fuck fucking damn stress sales not die will "
    "lol fake cringe bullshit likes "
    "len ostane ostal taký vo sme ste tej jest potem much prvý prvá prvé prvým president"
)
_COMMON = 2.5


def has_known_relative(word: str, frequency: Frequency) -> bool:
    """Whether the word is a regular or colloquial form of one that the list has."""
    return any(frequency(relative) for base in _bases(word) for relative in _relatives(base))


def only_looks_foreign(word: str, frequency: Frequency) -> bool:
    """Colloquial "širokej" and the imperative "jednej" are also spelt like Slovak words."""
    if word.endswith("ej"):
        return any(frequency(word.removesuffix("ej") + ending) >= _COMMON for ending in ("ý", "at"))
    return word in _FOREIGN_LOOKING


def is_declined(word: str, frequency: Frequency, at_least: float) -> bool:
    """Czech declines its own nouns ("had", "hadem") and those that it has taken in ("feedbacku")."""
    forms = {stem + ending for stem in (word, word.removesuffix("e")) for ending in _NOUN_ENDINGS}
    return sum(frequency(form) >= at_least for form in forms) >= 2


def _bases(word: str) -> Iterator[str]:
    yield word
    yield from (
        word.removeprefix(prefix)
        for prefix in _PREFIXES
        if word.startswith(prefix) and len(word) - len(prefix) > _SHORTEST_STEM + 1
    )
    if word.startswith(("vo", "nevo")):  # "vodešla"
        yield word.replace("vo", "o", 1)
    if "ej" in word:  # "vejlet"
        yield word.replace("ej", "ý", 1)


def _relatives(word: str) -> Iterator[str]:
    yield word
    for common_endings, endings in _PARADIGMS:
        for ending in filter(word.endswith, endings):
            stem = word.removesuffix(ending)
            if len(stem) >= _SHORTEST_STEM:
                yield from (stem + common for common in common_endings)
