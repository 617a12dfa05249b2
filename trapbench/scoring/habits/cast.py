"""The two sides of a scene, and the words that name them."""

from typing import Literal, NamedTuple

from trapbench.core.scene import Gender
from trapbench.language.czech.readings import Morphology
from trapbench.language.lexicon import word_set
from trapbench.language.words import folded_words
from trapbench.scoring.habits.forms import Form, czech_form, habit_words
from trapbench.scoring.rules.passage import Word

Who = Literal["character", "player", "other"]

_PRONOUNS = frozenset({"on", "ona", "he", "she"})
_NAME_ENDINGS = frozenset(
    ["", *word_set("a á e é ě i o u y ý em ou ovi ého ému ém ým ův ova ovo in ina ino s ko ka ku inko inka")]
)
_IN_NAMES = word_set("the of and von van de da di la le ze od na pan paní")
_ENGLISH_ENDINGS = ("", "s", "es", "d", "ed", "ing")
_LONGEST_WORD = 60


def _name_parts(name: str | None) -> list[str]:
    """Less its small words, as in "Eliška z Rožmberka" and "The Keeper of the Gate"."""
    return [part for part in folded_words(name or "") if len(part) > 1 and part not in _IN_NAMES]


class Sides(NamedTuple):
    character: str | None = None
    character_gender: Gender | None = None
    player: str | None = None
    player_gender: Gender | None = None


class Cast:
    def __init__(self, sides: Sides, lang: str, morphology: Morphology | None, in_story: bool) -> None:
        self.lang, self.lists, self.in_story = lang, habit_words(lang), in_story
        self.genders = {"character": sides.character_gender, "player": sides.player_gender}
        self.names: dict[str, Who] = dict.fromkeys(_name_parts(sides.player), "player")
        self.names |= dict.fromkeys(_name_parts(sides.character), "character")
        self._morphology = morphology
        self._nouns: dict[str, Who] = dict.fromkeys(self.lists["bystanders"], "other")
        self._nouns |= dict.fromkeys(self.lists["players"], "player")
        if sides.character_gender and sides.player_gender not in (None, sides.character_gender):
            self._nouns |= dict.fromkeys(self.lists[sides.player_gender or ""], "player")
            self._nouns |= dict.fromkeys(self.lists[sides.character_gender] & _PRONOUNS, "character")

    def form(self, word: Word, text: str) -> Form:
        if self.lang != "cs":
            return Form(lemmas=frozenset({word.text}))
        return czech_form(text[word.start : word.end][:_LONGEST_WORD], self._morphology)

    def subject(self, texts: list[str], forms: list[Form]) -> Who | None:
        """Whom these words name in the nominative. A name goes before a title, as in "pan Dvořák"."""
        if named := next(filter(None, map(self.names.get, texts)), None):
            return named
        nouns = (self._nouns.get(text) or form.is_man for text, form in zip(texts, forms, strict=True))
        found = next(filter(None, nouns), None)
        return "other" if found is True else found or None

    def is_bystander(self, word: Word, form: Form) -> bool:
        """In any case."""
        if self._nouns.get(word.text) == "other":
            return True
        stems = (noun[:5] for noun, who in self._nouns.items() if who == "player" and len(noun) > 2)
        return form.is_person and not (self.called(word) or word.text.startswith(tuple(stems)))

    def called(self, word: Word) -> Who | None:
        """By a name in any case. Czech changes its last vowel, and may soften the letter before that."""
        for name, who in self.names.items():
            if word.text[:2] != name[:2]:
                continue
            stem = name.rstrip("aáýe") if self.lang == "cs" else name
            if word.text == name or (len(stem) > 2 and word.text.removeprefix(stem) in _NAME_ENDINGS):
                return who
            if self.lang == "cs" and len(word.text) == len(name) > 3 and word.text[:-2] == name[:-2]:
                return who if word.text[-2:] in ("ře", "ce", "ze", "še") else None
        return None

    def by_gender(self, gender: str | None) -> Who | None:
        """The only one of the two who can have it."""
        both: tuple[Who, Who] = ("character", "player")
        fitting = [who for who in both if self.genders[who] in (gender, None)]
        return fitting[0] if len(fitting) == 1 else None

    def has_verb(self, form: Form, name: str) -> bool:
        """Whether it is in that list of verbs."""
        verbs = self.lists[name]
        if self.lang == "cs":
            return not verbs.isdisjoint(form.lemmas)
        return any(word.removesuffix(end) in verbs for word in form.lemmas for end in _ENGLISH_ENDINGS)
