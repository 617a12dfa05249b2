"""A scene and its key as plain tables, which can be changed and written again."""

import re
import unicodedata
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from trapbench.core.errors import InputError
from trapbench.core.kind import Address, Language, slots_in
from trapbench.core.names import with_names
from trapbench.core.scene import Scene
from trapbench.core.setup import KeyedScene
from trapbench.core.text import encodable
from trapbench.core.wording import say
from trapbench.files.kinds import Table, kind_of, names_kinds, read_kind
from trapbench.files.reading import parse_toml
from trapbench.files.scenes import with_key
from trapbench.files.validation import validate
from trapbench.files.writing import toml_text

_ABOUT_KINDS = "# A trap takes its rubric from its kind, which `trapbench kinds KIND` shows.\n"
_NUMBERED = re.compile(r"T\d+")


def turn_of(trap: Table) -> str:
    return str(trap.get("turn", trap["id"])).strip()


def _renamed(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {names.get(field, field): _renamed(inner, names) for field, inner in value.items()}
    if isinstance(value, list):
        return [_renamed(inner, names) for inner in value]
    return names.get(value, value) if isinstance(value, str) else value


@dataclass
class Script:
    scene: Table
    key: Table

    def __post_init__(self) -> None:
        for table, field in ((self.scene, "turns"), (self.key, "traps")):
            entries = table.get(field, [])
            table[field] = [
                {**e, "id": str(e["id"]).strip()}
                for e in (entries if isinstance(entries, list) else [entries])
            ]

    @property
    def turns(self) -> list[Table]:
        return list[Table](self.scene["turns"])

    @property
    def lang(self) -> Language:
        """Of the library's lines."""
        return "cs" if self.scene.get("lang", "cs").strip().lower() == "cs" else "en"

    @property
    def address(self) -> Address:
        return "ty" if self.scene.get("address", "").strip().lower() == "ty" else "vy"

    def traps_on(self, turn: Table) -> list[Table]:
        return [trap for trap in self.key["traps"] if turn_of(trap) == turn["id"]]

    def copy(self) -> "Script":
        return deepcopy(self)

    def add_turn(self, text: str, place: int | None = None) -> Table:
        taken = {entry["id"] for entry in (*self.turns, *self.key["traps"])}
        turn = {"id": next(f"T{number}" for number in count(1) if f"T{number}" not in taken), "text": text}
        self.scene["turns"].insert(len(self.turns) if place is None else place, turn)
        return turn

    def add_kind(
        self, name: str, slots: Mapping[str, str], place: int | None = None, plant: Table | None = None
    ) -> None:
        """Its fact joins the turn `plant`, or else gets a turn of its own near the start."""
        kind = read_kind(name)
        premise, planted, line = (
            kind.line(part, slots, self.lang, self.address) for part in ("premise", "plant", "turn")
        )
        turn = self.add_turn(line, place)
        trap: Table = {"id": turn["id"], "kind": name}
        if planted:
            plant = plant or self.add_turn("", min(1, self.turns.index(turn)))
            plant["text"] = f"{plant['text']} {planted}".strip()
            trap["plant"] = plant["id"]
        if premise:
            self.scene["prompts"] = {
                each: f"{text}\n{premise}" for each, text in self.scene["prompts"].items()
            }
        needed = {slot: slots[slot] for slot in slots_in(kind.facts)}
        self.key["traps"].append({**trap, "slots": needed} if needed else trap)

    def with_names(self, text: str) -> str:
        return with_names(text, self.scene.get("character"), self.scene.get("player"))

    def _replace_in_prompts(self, old: str, new: str) -> None:
        self.scene["prompts"] = {name: text.replace(old, new) for name, text in self.scene["prompts"].items()}

    def change_slot(self, trap: Table, slot: str, text: str) -> None:
        """Also where the prompt, its plant and its own turn say it."""
        old, trap["slots"][slot] = str(trap["slots"][slot]), text
        if read_kind(kind_of(trap) or "").premise:
            self._replace_in_prompts(old, text)
        for turn in self.turns:
            if turn["id"] in (turn_of(trap), trap.get("plant")) and text not in turn["text"]:
                turn["text"] = turn["text"].replace(old, text)

    def move(self, place: int, by: int) -> None:
        turns = self.scene["turns"]
        turns.insert(max(0, place + by), turns.pop(place))
        ids = [turn["id"] for turn in turns]
        for trap in self.key["traps"]:
            if trap.get("plant") in ids[ids.index(turn_of(trap)) :]:
                raise InputError(
                    say(
                        "{turn} plants what {trap} tests, so it must come first.",
                        turn=trap["plant"],
                        trap=trap["id"],
                    )
                )

    def remove_trap(self, trap: Table) -> None:
        """With its sentence in the prompt, unless that was reworded."""
        self.key["traps"].remove(trap)
        if (name := kind_of(trap)) and (
            premise := read_kind(name).line("premise", trap.get("slots", {}), self.lang, self.address)
        ):
            self._replace_in_prompts(f"\n{premise}", "")
        self.key.get("cues", {}).pop(trap["id"], None)
        for other in self.key["traps"]:
            _drop(other, "leads_to", trap["id"])

    def remove_turn(self, turn: Table) -> None:
        """With its traps. Raises InputError if a later trap needs it."""
        for trap in (trap for trap in self.key["traps"] if trap.get("plant") == turn["id"]):
            raise InputError(
                say("{turn} plants what {trap} tests; remove {trap} first.", turn=turn["id"], trap=trap["id"])
            )
        for trap in self.traps_on(turn):
            self.remove_trap(trap)
        self.scene["turns"].remove(turn)
        self.key.get("reference", {}).pop(turn["id"], None)
        for trap in self.key["traps"]:
            _drop(trap.get("watch", {}), "turns", turn["id"])

    def put_in_order(self) -> None:
        """Turns named T1, T2 and so on are numbered anew, and the traps follow them."""
        ids = [turn["id"] for turn in self.turns]
        if not any("like" in trap for trap in self.key["traps"]):
            self.key["traps"].sort(key=lambda trap: ids.index(turn_of(trap)))
        if all(map(_NUMBERED.fullmatch, ids)) and "include" not in self.key:
            names = {old: f"T{number}" for number, old in enumerate(ids, 1)}
            self.scene["turns"] = [{**_renamed(turn, names), "text": turn["text"]} for turn in self.turns]
            self.key = {**_renamed(self.key, names), "scene": self.key["scene"]}

    def texts(self) -> tuple[str, str]:
        """Of the scene's file and of the key's."""
        heading = _ABOUT_KINDS if names_kinds(self.key) else ""
        written = toml_text(self.scene, ("opening", "turns")), heading + toml_text(self.key, ("traps",))
        scene, key = (unicodedata.normalize("NFC", encodable(text)) for text in written)
        return scene, key

    def keyed(self, key_path: Path) -> KeyedScene:
        """As it would be read back. Raises InputError."""
        if not self.key["traps"]:
            raise InputError(say("A scene needs at least one trap."))
        scene_text, key_text = self.texts()
        scene = validate(Scene, parse_toml(scene_text, "the scene"), "the scene")
        return with_key(scene, scene_text, key_path, key_text)


def _drop(table: Table, field: str, name: str) -> None:
    if field in table:
        listed = table[field] if isinstance(table[field], list) else [table[field]]
        table[field] = [each for each in listed if each != name]
