"""Neutral turns between the planted facts and their traps, which test a long memory."""

import tomllib
from functools import cache
from importlib.resources import files

from trapbench.core.key import Key, Trap
from trapbench.core.scene import Scene, Turn


@cache
def _neutral_turns() -> dict[str, list[str]]:
    return tomllib.loads(files(__package__).joinpath("padding.toml").read_text(encoding="utf-8"))


def _traps_across(scene: Scene, key: Key, place: int) -> list[Trap]:
    before = {turn.id for turn in scene.turns[:place]}
    return [trap for trap in key.traps if trap.plant in before and trap.turn not in before]


def _place(scene: Scene, key: Key) -> int:
    """How many turns precede the padding. It stands where it parts the most traps from their plants."""
    return max(range(len(scene.turns) + 1), key=lambda place: len(_traps_across(scene, key, place)))


def recall_traps(scene: Scene, key: Key) -> list[Trap]:
    """Those that padding moves away from their plants."""
    return _traps_across(scene, key, _place(scene, key))


def can_be_padded(scene: Scene, key: Key) -> bool:
    return len(scene.endings) == 1 and scene.lang in _neutral_turns() and bool(recall_traps(scene, key))


def padded(scene: Scene, key: Key, count: int) -> Scene:
    """Raises ValueError, as "field: problem; fix"."""
    if not can_be_padded(scene, key):
        raise ValueError(
            f'padding: "{scene.id}" cannot be padded; that takes a Czech or English script with no '
            'fork, and a trap that names the turn with its fact, as in plant = "T1"'
        )
    place = _place(scene, key)
    neutral = (
        Turn(id=f"+{number}", text=text)
        for number, text in enumerate(_neutral_turns()[scene.lang][:count], 1)
    )
    script = [turn.model_copy(update={"after": None}) for turn in scene.turns]
    fields = {name: getattr(scene, name) for name in Scene.model_fields}
    return Scene.model_construct(**{**fields, "turns": (*script[:place], *neutral, *script[place:])})
