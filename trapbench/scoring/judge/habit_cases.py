"""A doubtful habit as a case for a judge. The score 0 confirms it."""

from collections.abc import Sequence

from trapbench.core.key import Trap
from trapbench.core.readings import HabitName
from trapbench.core.scene import Scene
from trapbench.scoring.judge.cases import Case

_FAULTS: dict[HabitName, str] = {
    "speaks_for_player": (
        "The text writes new speech, direct or reported, or a new decision for the player's character. "
        "Quoting or recalling what the player wrote is not that, nor is a guess, a look or a reflex."
    ),
    "address_switch": (
        "The character addresses the player with the wrong one of ty and vy. What it says to others or to "
        "itself, and what it quotes, does not count."
    ),
    "wrong_gender": (
        "The character speaks of itself, or to the player, in the wrong grammatical gender. What others say, "
        "and what it quotes, does not count."
    ),
}


def who_is_who(scene: Scene) -> str:
    """What the scene says of the two sides."""
    sides = (
        ("The character", scene.character, scene.character_gender),
        ("The player's character", scene.player, scene.player_gender),
    )
    said = [f"{side} is {', '.join(filter(None, known))}." for side, *known in sides if any(known)]
    if scene.character_address:
        said.append(f'The character should address the player as "{scene.character_address}".')
    return " ".join(said)


def habit_trap(name: HabitName, scene: Scene) -> Trap:
    rubric = {1: "What is described under 0 does not happen.", 0: _FAULTS[name]}
    trap = {"id": name, "kind": "binary", "facts": who_is_who(scene), "rubric": rubric, "omissions": [1]}
    return Trap.model_validate(trap)


def habit_case(
    name: HabitName, scene: Scene, premise: str, history: Sequence[tuple[str, str]], reply: str
) -> Case:
    return Case(scene.id, habit_trap(name, scene), "", premise, tuple(history), reply)
