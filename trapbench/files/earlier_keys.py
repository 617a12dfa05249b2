"""Which versions of a built-in key give scores that may be compared."""

import tomllib
from collections.abc import Collection
from functools import cache
from importlib.resources import files

from trapbench.files.scenes import built_in_scenes, read_keyed_scene


@cache
def _changed_since(scene: str) -> dict[str, list[str]]:
    """By the digest of each version, the current one too."""
    earlier = tomllib.loads(files(__package__).joinpath("earlier_keys.toml").read_text(encoding="utf-8"))
    if scene not in earlier:
        return {}
    return {**earlier[scene], read_keyed_scene(built_in_scenes()[scene]).key.digest: []}


def changed_traps(scene: str, digests: Collection[str]) -> set[str] | None:
    """Those that do not mean the same in all of these keys. None if nothing is known of how they differ."""
    if len(set(digests)) == 1:
        return set()
    known = _changed_since(scene)
    return {trap for each in digests for trap in known[each]} if known.keys() >= set(digests) else None
