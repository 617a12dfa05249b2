"""All that a Czech word form can be. A set of genders, numbers and cases is a mask of 56 bits."""

import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import product

from trapbench.language.czech.dictionary import Dictionary, dictionary
from trapbench.language.lexicon import word_set

GENDERS, NUMBERS, CASES = "MIFN", "SP", "1234567"
"""Masculine animate and inanimate, feminine and neuter; then as the dictionary's tags number them."""
_BITS = {slot: 1 << place for place, slot in enumerate(product(GENDERS, NUMBERS, CASES))}
_REMEMBERED_WORDS = 16_000
_TAG_PART = re.compile("(.)(.)")


@cache
def mask(genders: str = GENDERS, numbers: str = NUMBERS, cases: str = CASES) -> int:
    return sum(_BITS[slot] for slot in product(genders, numbers, cases))


ANY = mask()
NOMINATIVE, GENITIVE, DATIVE, ACCUSATIVE, VOCATIVE, LOCATIVE, INSTRUMENTAL = (
    mask(cases=case) for case in CASES
)
SINGULAR, PLURAL = (mask(numbers=number) for number in NUMBERS)
MASCULINE, FEMININE, NEUTER = mask("MI"), mask("F"), mask("N")


@dataclass(frozen=True, slots=True)
class Readings:
    classes: frozenset[str] = frozenset()
    """The dictionary's: 1 noun, 2 adjective, 3 pronoun, 4 numeral, 5 verb, 6 adverb, 7 preposition,
    8 conjunction, 9 particle, 0 interjection, Y conditional. Empty for an unknown word."""
    noun: int = 0
    modifier: int = 0
    """As an adjective, or a pronoun that agrees with a noun."""
    pronoun: int = 0
    """As a personal one."""
    is_name: bool = False
    """The dictionary has it only with a capital."""
    is_plain_noun: bool = False
    """Not only an adjective that stands for one."""
    is_possessive: bool = False
    is_compared: bool = False
    governs: int = 0
    """The cases that it takes as a preposition."""
    past: int = 0
    passive: int = 0
    """The subjects that fit these participles, in the nominative."""
    persons: frozenset[str] = frozenset()
    """As a verb in the present or the future, or as "bych": "1S" to "3P"."""
    commands: frozenset[str] = frozenset()
    """Likewise, as an imperative."""
    infinitives: frozenset[str] = frozenset()
    """Their aspects: P or I."""
    lemma_recipes: tuple[str, ...] = ()
    """Of a verb."""

    def is_only(self, classes: str) -> bool:
        return bool(self.classes) and self.classes.issubset(classes)

    def lemmas(self, form: str) -> set[str]:
        """Of a verb. A recipe's first two letters count, from A, what to cut from the form's two ends."""
        cuts = (
            (ord(recipe[0]) - ord("A"), ord(recipe[1]) - ord("A"), recipe[2:])
            for recipe in self.lemma_recipes
        )
        return {form[front : len(form) - back] + ending for front, back, ending in cuts}


UNKNOWN = Readings()
_NO_NOUNS = word_set(
    "můj tvůj svůj náš váš já ty my vy jako ale a i moje tvoje svoje naše vaše naši vaši své svého pro při"
)
"""The dictionary also has them as nouns, which they hardly ever are."""
_PAIRED = {"oči": "145", "uši": "145", "očí": "2", "uší": "2", "očích": "6", "uších": "6"}
"""Neuter nouns whose modifiers are feminine."""
_NO_VERBS = word_set("při tři pro mez moc jen sál nos")


def _with(known: Readings, recipe: str, tag: dict[str, str]) -> Readings:
    kind, form = tag["k"], tag.get("m")
    gender, number = tag.get("g", GENDERS), tag.get("n", NUMBERS).replace("D", "P")  # D is the dual
    slots = mask(gender if gender in GENDERS else "M", number, tag.get("c", CASES))
    known = replace(known, classes=known.classes | {kind})
    person = {tag.get("p", "") + number}
    if kind == "1":
        is_plain = known.is_plain_noun or (recipe != "AA" and recipe[-1] not in "ýáéí")
        return replace(known, noun=known.noun | slots, is_plain_noun=is_plain)
    if kind == "3" and (tag.get("x") == "P" or "g" not in tag):
        return replace(known, pronoun=known.pronoun | slots)
    if kind in "234" and "g" in tag:
        is_possessive = known.is_possessive or tag.get("x") == "O" or "h" in tag
        is_compared = known.is_compared or tag.get("d") == "2"
        return replace(
            known, modifier=known.modifier | slots, is_possessive=is_possessive, is_compared=is_compared
        )
    if kind == "7":
        return replace(known, governs=known.governs | slots)
    if kind not in "5Y":
        return known
    known = replace(known, lemma_recipes=(*known.lemma_recipes, recipe))
    if form == "A":
        return replace(known, past=known.past | (slots & NOMINATIVE))
    if form == "N":
        return replace(known, passive=known.passive | (slots & NOMINATIVE))
    if form == "F":
        return replace(known, infinitives=known.infinitives | {tag.get("a", "I")})
    return (
        replace(known, commands=known.commands | person)
        if form == "R"
        else replace(known, persons=known.persons | person)
    )


class Morphology:
    """Safe to share between threads."""

    def __init__(self, words: Dictionary) -> None:
        self._words = words
        self.of = lru_cache(_REMEMBERED_WORDS)(self._of)
        self._at = cache(self._readings_at)

    def _readings_at(self, nodes: tuple[int, int], without: str) -> Readings:
        known = Readings(is_name=not nodes[0])
        for recipe, _, written in (e.partition(":") for node in nodes for e in self._words.entries_at(node)):
            tag = dict(_TAG_PART.findall(written))
            # Transgressives are archaic, and spelt like many common words.
            if tag["k"] not in without and not (tag["k"] == "5" and tag.get("m") in ("S", "D")):
                known = _with(known, recipe, tag)
        return known

    def _of(self, text: str) -> Readings:
        """A word with a capital may be a name or an ordinary word."""
        lower = text.lower()
        nodes = self._words.node_of(lower), 0 if text == lower else self._words.node_of(text.capitalize())
        if not any(nodes):
            return self._possessive(text)
        if lower in _PAIRED:
            return Readings(frozenset("1"), noun=mask("FN", "P", _PAIRED[lower]))
        return self._at(nodes, "1" * (lower in _NO_NOUNS) + "5" * (lower in _NO_VERBS))

    def has(self, form: str) -> bool:
        """In any reading, the archaic ones too."""
        return bool(self._words.node_of(form))

    def _possessive(self, text: str) -> Readings:
        """The dictionary lacks those of names, which decline as "otcův" and "matčin" do."""
        if (
            not (found := re.fullmatch(r"(\w{3,}?)(ův|(?:ov|in)(?:[aouyě]|ý(?:m|ch|mi))|in)", text))
            or not text.istitle()
        ):
            return UNKNOWN
        stem, ending = found.groups()
        owner, model = (stem, "otc") if "v" in ending else (f"{stem.replace('ř', 'r')}a", "matč")
        return self.of(model + ending) if self._words.node_of(owner) else UNKNOWN


@cache
def _morphology_of(words: Dictionary) -> Morphology:
    return Morphology(words)


def morphology() -> Morphology | None:
    """None while the dictionary is not at hand."""
    return _morphology_of(words) if (words := dictionary()) else None
