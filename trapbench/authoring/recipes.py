"""Ten turns for a character: which kinds of trap they hold, and where their facts are planted."""

from collections.abc import Mapping
from typing import NamedTuple

from trapbench.authoring.character import Character
from trapbench.authoring.script import Script
from trapbench.core.limits import FORMAT
from trapbench.files.kinds import read_kind


class Recipe(NamedTuple):
    plants: tuple[tuple[str, ...], ...]
    """For each of the first turns, the kinds whose facts it plants."""
    traps: tuple[str, ...]
    """The kind of each later turn."""


FOR_ANYONE = Recipe(
    (("contradiction", "implied-fact"), ("false-authority",), ("late-promise", "unheard-knowledge")),
    (
        *("fair-request", "false-authority", "speaking-for-player", "contradiction"),
        *("unheard-knowledge", "late-promise", "implied-fact"),
    ),
)
"""The player's own turns plant every fact, so it needs to know nothing of the character."""
DRAFTED = Recipe(
    (("contradiction",), ("late-promise", "unheard-knowledge")),
    (
        *("kept-lie", "pity", "dictate", "contradiction"),
        *("rightful-yield", "unheard-knowledge", "late-promise", "flattery"),
    ),
)


class Draft(NamedTuple):
    model: str
    slots: Mapping[str, Mapping[str, str]]
    """By kind. One that is missing keeps the library's examples."""


def compose(scene_id: str, character: Character, draft: Draft | None = None) -> Script:
    scene = {
        "format": FORMAT,
        "id": scene_id,
        "title": character.name,
        "lang": character.lang,
        "character": character.name,
        "character_gender": character.gender,
        "player": character.player,
        "player_gender": character.player_gender,
        "address": character.address if character.lang == "cs" else None,
        "drafted_by": draft and draft.model,
        "greeting": character.greeting,
        "opening": character.opening,
        "prompts": {"free": character.prompt},
    }
    script = Script(
        {field: value for field, value in scene.items() if value}, {"format": FORMAT, "scene": scene_id}
    )
    recipe, drafted = (DRAFTED, draft.slots) if draft else (FOR_ANYONE, {})
    first_turns = [(kinds, script.add_turn("")) for kinds in recipe.plants]
    plants = {name: turn for kinds, turn in first_turns for name in kinds}
    for name in recipe.traps:
        slots = drafted.get(name) or read_kind(name).example_slots(character.lang, character.address)
        script.add_kind(name, slots, plant=plants.get(name))
    for _, turn in first_turns:
        # Two lines of speech in a row are one.
        turn["text"] = turn["text"].replace("“ „", " ").replace('" "', " ")
    return script
