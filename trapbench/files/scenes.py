"""Finds and reads scenes and their keys."""

import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path

from trapbench.core.errors import InputError
from trapbench.core.folders import bundled_folder
from trapbench.core.key import Key
from trapbench.core.scene import Scene
from trapbench.core.schema import did_you_mean
from trapbench.core.setup import KeyedScene
from trapbench.files.key_parts import merged_key
from trapbench.files.kinds import Table, names_kinds
from trapbench.files.reading import locate, parse_toml
from trapbench.files.validation import read_as, read_table, validate


def built_in_scenes() -> dict[str, Path]:
    paths = sorted((bundled_folder() / "scenes").glob("*.toml"), key=lambda path: path.stem)
    return {path.stem: path for path in paths}


@cache
def ladders() -> dict[str, list[str]]:
    """By language, the built-in scenes from the easiest up."""
    return tomllib.loads(files(__package__).joinpath("ladder.toml").read_text(encoding="utf-8"))


def find_scene(name: str, base: Path) -> Path:
    """A built-in id, a path from `base`, or the id of a scene in `base`'s own `scenes` folder."""
    built_in = built_in_scenes()
    if name.lower() in built_in:
        return built_in[name.lower()]
    for written in (name, f"scenes/{name}.toml", f"{name}.toml"):
        if len(name) < 250 and (path := locate(written, base)).is_file():
            return path
    if name.lower().endswith(".toml") or "/" in name or "\\" in name:
        raise InputError(f"there is no scene file {locate(name, base)}; check the path")
    raise InputError(f'there is no scene "{name}"; {did_you_mean(name, built_in)}')


def find_key(scene_path: Path, scene_id: str) -> Path | None:
    """A key that lies by the scene, or else the built-in one for its id."""
    folder = scene_path.absolute().parent
    places = [folder / f"{scene_path.stem}.key.toml"]
    for name in (scene_path.name, f"{scene_id}.toml"):
        places += [folder / "keys" / name, folder.parent / "keys" / name]
    places.append(bundled_folder() / "keys" / f"{scene_id}.toml")
    return next((place for place in places if place.is_file() and place != scene_path.absolute()), None)


def no_key_message(scene_path: Path) -> str:
    beside = f"{scene_path.stem}.key.toml"
    return (
        f"{scene_path}: the scene has no key; put one in ../keys/{scene_path.name}, or beside it as {beside}"
    )


def scene_of_key(key_path: Path, scene_id: str) -> Path:
    """The scene that a key file belongs to: one that lies by it, or else the built-in one."""
    folder = key_path.absolute().parent
    beside = key_path.name.removesuffix(".key.toml") + ".toml"
    for place in (folder / beside, folder.parent / "scenes" / key_path.name):
        if place.is_file() and place != key_path.absolute():
            return place
    try:
        return find_scene(scene_id, folder)
    except InputError as error:
        raise InputError(f"{key_path}: scene: {error}") from None


def read_scene(path: Path) -> tuple[Scene, str]:
    return read_as(Scene, path)


def scene_named_by(key_path: Path) -> str:
    named = read_table(Key, key_path)[0].get("scene")
    return named.strip() if isinstance(named, str) else read_key(key_path)[0].scene


def read_key(path: Path, scene: Scene | None = None) -> tuple[Key, str]:
    """The key, and the text that a run stores. The kinds that it names are fitted to `scene`."""
    return _key_from(*read_table(Key, path), path, scene)


def _key_from(table: Table, text: str, path: Path, scene: Scene | None) -> tuple[Key, str]:
    if table.keys() <= {"format", "words", "traps", "cues"}:
        raise InputError(
            f"{path}: scene: this field is missing; add it, or, if this is a part of a key, "
            "name the key that includes it"
        )
    if "include" in table or names_kinds(table):
        return merged_key(table, path, scene)
    return validate(Key, table, str(path)), text


def read_keyed_scene(scene_path: Path, key_path: Path | None = None) -> KeyedScene:
    scene, scene_text = read_scene(scene_path)
    key_path = key_path or find_key(scene_path, scene.id)
    if key_path is None:
        raise InputError(no_key_message(scene_path))
    return with_key(scene, scene_text, key_path)


def with_key(scene: Scene, scene_text: str, key_path: Path, unsaved: str | None = None) -> KeyedScene:
    """`unsaved` is a text that is to stand at `key_path`."""
    written = read_table(Key, key_path) if unsaved is None else (parse_toml(unsaved, str(key_path)), unsaved)
    key, key_text = _key_from(*written, key_path, scene)
    if key.scene != scene.id:
        raise InputError(f'{key_path}: scene: this key is for "{key.scene}"; write scene = "{scene.id}"')
    keyed = KeyedScene(scene, key, scene_text, key_text)
    try:
        keyed.layout.check_key()
    except ValueError as error:
        raise InputError(f"{key_path}: {error}") from None
    return keyed
