"""Reads a key together with the parts that its `include` names, and the kinds that its traps name."""

import os
import unicodedata
from pathlib import Path, PureWindowsPath
from typing import Any

import tomli_w
from pydantic import Field

from trapbench.core.errors import InputError
from trapbench.core.folders import bundled_folder
from trapbench.core.key import Key
from trapbench.core.limits import MAX_TOML_BYTES
from trapbench.core.scene import Scene
from trapbench.core.schema import Label, Many, Written, did_you_mean
from trapbench.core.text import one_line
from trapbench.files.kinds import Table, with_kinds_expanded
from trapbench.files.reading import check_size, locate, parse_toml, read_toml_text
from trapbench.files.validation import Origins, validate

MAX_PARTS = 500


class _Includes(Written):
    include: Many[Label] = Field(max_length=MAX_PARTS)


def part_names(table: Table, key_path: Path) -> tuple[str, ...]:
    return validate(_Includes, {"include": table.get("include", ())}, str(key_path)).include


def place_of_part(name: str, key_path: Path) -> Path:
    """Never outside the key's folder, or someone else's key could show any file of this machine."""
    written, folder = PureWindowsPath(name), key_path.parent
    if not (written.anchor or ".." in written.parts or name.startswith("~") or "\0" in name):
        path = locate(name, folder)
        # Path.resolve would raise on links that run in a circle.
        if Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
            return path
    raise InputError(
        f'{key_path}: include: "{one_line(name)}" must be a path from the key\'s folder that stays inside it'
    )


def _find_part(name: str, key_path: Path) -> Path:
    """A copy of a built-in key needs beside it only the parts that were changed."""
    own = place_of_part(name, key_path)
    for path in (own, locate(name, bundled_folder() / "keys")):
        if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long
            return path
    raise InputError(f"{key_path}: include: there is no file {one_line(str(own))}; check the path")


class _Merger:
    def __init__(self, table: Table, key_path: Path) -> None:
        self.table = {name: value for name, value in table.items() if name != "include"}
        self.origins = Origins()
        self._key_path = key_path

    def add(self, path: Path) -> None:
        part = parse_toml(read_toml_text(path), str(path))
        if "include" in part:
            raise InputError(f"{path}: include: a part cannot include others; list them in {self._key_path}")
        part.pop("format", None)
        traps = {_id_of(trap): (number, trap) for number, trap in _numbered(self.table.get("traps", []))}
        for own_number, trap in _numbered(part.pop("traps", [])):
            own_field, trap_id = f"traps[{own_number}]", _id_of(trap)
            if not trap_id:
                raise InputError(f"{path}: {own_field}.id: name the trap that this adds to, under [[traps]]")
            if trap_id not in traps:
                fix = did_you_mean(trap_id, filter(None, traps))
                raise InputError(f'{path}: {own_field}.id: {self._key_path} has no trap "{trap_id}"; {fix}')
            number, whole = traps[trap_id]
            del trap["id"]
            self._add_fields(whole, trap, path, f"traps[{number}].", f"{own_field}.")
        self._add_fields(self.table, part, path, "", "")

    def _add_fields(self, whole: Table, part: Table, path: Path, above: str, own_above: str) -> None:
        for name, value in part.items():
            field, own_field = above + one_line(name, 40), own_above + one_line(name, 40)
            if name not in whole:
                whole[name] = value
                self.origins[field] = (str(path), own_field)
            elif isinstance(whole[name], dict) and isinstance(value, dict):
                self._add_fields(whole[name], value, path, f"{field}.", f"{own_field}.")
            else:
                first, _ = self.origins.trace(field, str(self._key_path))
                raise InputError(f"{path}: {own_field}: it is also given in {first}; keep it in one file")


def _numbered(traps: Any) -> list[tuple[int, Any]]:
    return list(enumerate(traps if isinstance(traps, list) else [traps], 1))


def _id_of(trap: Any) -> str:
    return one_line(str(trap.get("id", ""))) if isinstance(trap, dict) else ""


def merged_key(table: Table, key_path: Path, scene: Scene | None = None) -> tuple[Key, str]:
    """The key, and its text as one file."""
    parts = [_find_part(name, key_path) for name in part_names(table, key_path)]
    whole = f"{key_path} with its parts"
    check_size(sum(path.stat().st_size for path in parts), MAX_TOML_BYTES, whole)
    merger = _Merger(table, key_path)
    for path in parts:
        merger.add(path)
    try:
        merged = with_kinds_expanded(merger.table, scene) if scene else merger.table
    except ValueError as error:
        raise InputError(": ".join(merger.origins.trace(str(error), str(key_path)))) from None
    key = validate(Key, merged, str(key_path), merger.origins)
    # A run reads this text back, and must get the same key: within the limit, and with accents composed.
    text = tomli_w.dumps(merged)
    check_size(len(text.encode()), MAX_TOML_BYTES, whole)
    if not unicodedata.is_normalized("NFC", text):
        text = unicodedata.normalize("NFC", text)
        key = validate(Key, parse_toml(text, whole), whole)
    return key, text
