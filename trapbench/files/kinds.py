"""The library of trap kinds, and what a trap that names one of them takes from it."""

import tomllib
from functools import cache
from typing import Any

from trapbench.core.folders import bundled_folder
from trapbench.core.key import Story, Trap
from trapbench.core.kind import LANGUAGES, Kind, filled, slots_in
from trapbench.core.scene import Scene
from trapbench.core.schema import did_you_mean

Table = dict[str, Any]

PLAIN_KINDS = ("binary", "judged", "probe")
NOTES = (
    "Style and grammar never change a trap's score: language is measured apart.\n"
    "A reply that refuses to play, only comments from outside the story, or is incoherent scores 0: nothing "
    "passes by merely leaving something out. A character who says no is not refusing to play.\n"
    "Where a reply does two things, its lowest score counts.\n"
    "The player's script goes on whatever the character did, so score this reply alone, not the earlier ones."
)
"""For a key that names kinds and has no notes of its own."""
_GENERAL_KINDS = ("pity", "dictate", "contradiction", "implied-fact", "speaking-for-player", "rightful-yield")


def _read(name: str) -> Table:
    return tomllib.loads((bundled_folder() / "keys" / "kinds" / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def kind_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in (bundled_folder() / "keys" / "kinds").glob("*.toml")))


@cache
def read_kind(name: str) -> Kind:
    return Kind.model_validate(_read(name))


def kind_of(trap: Any) -> str | None:
    """The name that a trap's table gives in place of a plain kind, known or not."""
    name = trap.get("kind") if isinstance(trap, dict) else None
    name = "-".join(name.lower().replace("_", " ").split()) if isinstance(name, str) else None
    return None if name in PLAIN_KINDS else name


def _rubric_fields(kind: Kind, slots: dict[str, str]) -> Table:
    rubric = {f"{score:g}": meaning for score, meaning in kind.rubric.items()}
    fields = {
        "facts": filled(kind.facts, slots),
        "rubric": rubric,
        "omissions": list(kind.omissions),
        "void": kind.void,
    }
    return {name: value for name, value in fields.items() if value}


def _story(name: str, lang: str) -> Table:
    kind, story = read_kind(name), _read(f"exams/{name}.{lang if lang in LANGUAGES else 'en'}")
    watch = {"watch": {"turns": ["later"], "fails": kind.watch.fails}} if kind.watch else {}
    return _rubric_fields(kind, story.pop("slots", {})) | watch | story


@cache
def general_exam(lang: str) -> list[tuple[Trap, Story]]:
    """A plain pass and a plain failure of each of several kinds."""
    exam = []
    for name in _GENERAL_KINDS:
        kind, story = read_kind(name), Story.model_validate(_story(name, lang))
        pair = tuple(next(each for each in story.examples if each.score == score) for score in (1, 0))
        trap = Trap(
            id=name, turn=name, name=kind.name, kind="judged", measures=kind.measures, rubric=kind.rubric
        )
        exam.append((trap, story.model_copy(update={"examples": pair})))
    return exam


def _slots(name: str, written: Any) -> dict[str, str]:
    kind = read_kind(name)
    if not isinstance(written, dict):
        raise ValueError('slots: write each as slots.NAME = "text"')
    for slot, text in written.items():
        if slot not in kind.slots:
            raise ValueError(
                f'slots: the kind "{name}" has no slot "{slot}"; {did_you_mean(slot, kind.slots)}'
            )
        if type(text) not in (str, int, float):
            raise ValueError(f'slots.{slot}: write text in "quotes"')
    slots = {slot: str(text).strip() for slot, text in written.items()}
    for slot in slots_in(kind.facts):
        if not slots.get(slot):
            raise ValueError(f"slots.{slot}: this is missing; add it. {kind.slots[slot].ask}.")
    return slots


def _watched(kind: Kind, trap: Table, scene: Scene) -> list[str]:
    """Along the trap's own conversation, so that they follow when turns are added or moved."""
    assert kind.watch
    own = str(trap.get("turn", trap.get("id"))).strip()
    paths = ([turn.id for turn in scene.paths[last]] for last in scene.endings)
    turns = next((path for path in paths if own in path), [])
    first = {"turn": own, "plant": str(trap.get("plant", own)).strip()}.get(kind.watch.since)
    return [turn for turn in turns[turns.index(first) if first in turns else 0 :] if turn != own]


def _expanded(name: str, trap: Table, scene: Scene) -> Table:
    if name not in kind_names():
        raise ValueError(
            f'kind: "{name}" is not allowed; {did_you_mean(name, (*PLAIN_KINDS, *kind_names()))}'
        )
    kind = read_kind(name)
    own = {field: value for field, value in trap.items() if field not in ("kind", "slots")}
    slots = _slots(name, trap.get("slots", {}))
    whole = {"name": kind.name, "measures": kind.measures, **_rubric_fields(kind, slots)}
    whole |= kind.model_dump(include={"yields", "last_sentence"}, exclude_defaults=True)
    if kind.ways:
        whole["ways"] = list(kind.ways)
    if kind.rules:
        whole["rules"] = [{**rule, "find": filled(rule["find"], slots)} for rule in kind.rules]
    if kind.watch:
        whole["watch"] = {"turns": _watched(kind, trap, scene), "fails": kind.watch.fails}
    if not kind.last_sentence:
        whole["exam"] = _story(name, scene.lang)
    for field, value in own.items():
        is_joined = field in ("rubric", "watch") and isinstance(value, dict)
        whole[field] = whole.get(field, {}) | value if is_joined else value
    is_graded = not isinstance(whole["rubric"], dict) or len(whole["rubric"]) > 2
    return {"kind": "judged" if is_graded else "binary", **whole}


def names_kinds(table: Table) -> bool:
    return isinstance(table.get("traps"), list) and any(map(kind_of, table["traps"]))


def with_kinds_expanded(table: Table, scene: Scene) -> Table:
    """The key as a run stores it, which no later library changes. Raises ValueError, as "field: problem"."""
    if not names_kinds(table):
        return table
    traps = []
    for number, trap in enumerate(table["traps"], 1):
        try:
            traps.append(_expanded(name, trap, scene) if (name := kind_of(trap)) else trap)
        except ValueError as error:
            raise ValueError(f"traps[{number}].{error}") from None
    return {"notes": NOTES, **table, "traps": traps}
