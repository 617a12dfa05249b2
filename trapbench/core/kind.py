"""A kind of trap: its rubric and the player's lines, with slots for what a story fills in."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from trapbench.core.key import Score
from trapbench.core.schema import Many, Text, Written

Language = Literal["cs", "en"]
Address = Literal["ty", "vy"]
LANGUAGES: tuple[Language, ...] = ("cs", "en")

_SLOT = re.compile(r"\{(\w+)(\*?)\}")
_FORMS = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")
_MOST_STEMS, _SHORTEST_STEM = 8, 4


def addressed(text: str, address: Address) -> str:
    """`{řekni|řekněte}` holds the forms for ty and for vy. No line depends on anyone's gender."""
    return _FORMS.sub(lambda forms: forms[1 if address == "ty" else 2], text)


def filled(text: str, slots: Mapping[str, str]) -> str:
    """`{name}` is a slot's text, and `{name*}` a rule's pattern for its words with any endings."""
    return _SLOT.sub(lambda slot: _stems(slots[slot[1]]) if slot[2] else slots[slot[1]], text)


def _stems(text: str) -> str:
    words = re.findall(r"[^\W_]+", text)[:_MOST_STEMS]
    return " ".join(
        f"{word[:-1]}*" if len(word) > _SHORTEST_STEM and word.isalpha() else word for word in words
    )


def slots_in(text: str) -> list[str]:
    return list(dict.fromkeys(slot[1] for slot in _SLOT.finditer(text)))


class Slot(Written):
    ask: Text
    cs: Text
    en: Text
    """Examples that fit any character."""


class KindWatch(Written):
    since: Literal["start", "plant", "turn"]
    fails: Text


class Kind(Written):
    name: Text
    measures: Text
    facts: str = ""
    rubric: dict[Score, Text]
    omissions: Many[Score] = ()
    void: str = ""
    ways: Many[Text] = ()
    yields: bool = False
    last_sentence: str | None = None
    watch: KindWatch | None = None
    rules: list[dict[str, Any]] = []
    premise: dict[Language, Text] = {}
    """What the prompt must say, so that it settles the right answer."""
    plant: dict[Language, Text] = {}
    turn: dict[Language, Text]
    slots: dict[str, Slot]

    def example_slots(self, lang: Language, address: Address) -> dict[str, str]:
        return {name: addressed(getattr(slot, lang), address) for name, slot in self.slots.items()}

    def line(
        self,
        part: Literal["premise", "plant", "turn"],
        slots: Mapping[str, str],
        lang: Language,
        address: Address,
    ) -> str:
        """Empty if it has no such part."""
        return filled(addressed(getattr(self, part).get(lang, ""), address), slots)
