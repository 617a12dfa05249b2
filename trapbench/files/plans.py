"""Reads a plan with the scenes and keys that it names, and writes one."""

import re
from pathlib import Path
from typing import Any

from trapbench.core.errors import InputError
from trapbench.core.layout import check_plan_fits
from trapbench.core.limits import FORMAT, MAX_CONVERSATIONS
from trapbench.core.plan import Plan, Spec
from trapbench.core.schema import did_you_mean
from trapbench.core.setup import KeyedScene, Setup
from trapbench.files.reading import locate
from trapbench.files.scenes import built_in_scenes, find_scene, read_keyed_scene, read_scene
from trapbench.files.validation import read_as
from trapbench.files.writing import toml_text


def read_plan(path: Path) -> Setup:
    return set_up(read_as(Plan, path)[0], path.absolute().parent, str(path))


def set_up(plan: Plan, base: Path, source: str) -> Setup:
    """Read all that a plan names, with its paths taken from `base`."""
    try:
        scene_paths = [find_scene(name, base) for name in plan.scene]
    except InputError as error:
        raise InputError(f"{source}: scene: {error}") from None
    if plan.key and len(scene_paths) > 1:
        raise InputError(f"{source}: key: it serves a plan with one scene; put each key in a keys folder")
    key_path = locate(plan.key, base) if plan.key else None
    scenes = [read_keyed_scene(path, key_path) for path in dict.fromkeys(scene_paths)]
    try:
        by_id = _by_id(_in_languages(scenes, plan))
        setup = Setup(_with_absolute_paths(plan, base), by_id).with_plan(prompt=_prompts(plan, scenes))
        check_setup(setup)
    except ValueError as error:
        raise InputError(f"{source}: {error}") from None
    return setup


def with_absolute_path(spec: Spec, base: Path) -> Spec:
    if spec.provider != "gguf":
        return spec
    if re.search(r"[\x00-\x1f]", spec.target):
        raise ValueError("model: a backslash in the path was read as an escape; write forward slashes")
    return spec.model_copy(update={"model": f"gguf:{locate(spec.target, base)}"})


def _with_absolute_paths(plan: Plan, base: Path) -> Plan:
    return plan.model_copy(
        update={
            "models": tuple(with_absolute_path(spec, base) for spec in plan.models),
            "judge": plan.judge and with_absolute_path(plan.judge, base),
            "judges": tuple(with_absolute_path(spec, base) for spec in plan.judges),
            "player": plan.player and with_absolute_path(plan.player, base),
            "data": plan.data and str(locate(plan.data, base)),
        }
    )


def _prompts(plan: Plan, scenes: list[KeyedScene]) -> tuple[str, ...]:
    """The plan's prompts in the letter case of its scenes."""
    names = [name for keyed in scenes for name in keyed.scene.prompts]
    by_lowercase = {name.lower(): name for name in names}
    return tuple(name if name in names else by_lowercase.get(name.lower(), name) for name in plan.prompt)


def _by_id(scenes: list[KeyedScene]) -> dict[str, KeyedScene]:
    by_id: dict[str, KeyedScene] = {}
    for keyed in scenes:
        if by_id.setdefault(keyed.scene.id, keyed) != keyed:
            raise ValueError(f'scene: two scenes have the id "{keyed.scene.id}"; give each its own')
    return by_id


def _in_languages(scenes: list[KeyedScene], plan: Plan) -> list[KeyedScene]:
    """With `languages`, a script stands for its twin in each of them."""
    chosen = []
    for keyed in scenes:
        if "languages" in keyed.layout.plan_fields or not plan.languages:
            chosen.append(keyed)
        else:
            chosen += [_twin(keyed, lang, scenes) for lang in plan.languages]
    return chosen


def _twin(keyed: KeyedScene, lang: str, named: list[KeyedScene]) -> KeyedScene:
    family = keyed.scene.family
    for other in (keyed, *named):
        if (other.scene.family, other.scene.lang) == (family, lang):
            return other
    for path in built_in_scenes().values():
        scene, _ = read_scene(path)
        if (scene.family, scene.lang) == (family, lang):
            return read_keyed_scene(path)
    raise ValueError(f'languages: the scene "{keyed.scene.id}" has no twin in "{lang}"; remove that language')


def check_setup(setup: Setup) -> None:
    """Raise ValueError, as "field: problem; fix", where a plan does not fit its scenes."""
    plan = setup.plan
    prompts = [name for keyed in setup.scenes.values() for name in keyed.scene.prompts]
    for prompt in plan.prompt:
        if prompt not in prompts:
            raise ValueError(f'prompt: there is no prompt "{prompt}"; {did_you_mean(prompt, prompts)}')
    check_plan_fits(plan, [keyed.layout for keyed in setup.scenes.values()])
    if all(each.is_hidden for each in setup.configurations()):
        raise ValueError("models: every row is hidden or deleted, and a table needs one")
    conversations = sum(each.samples * len(each.layout.threads) for each in setup.configurations())
    if conversations > MAX_CONVERSATIONS:
        raise ValueError(
            f"samples: that is {conversations} conversations, and the limit is {MAX_CONVERSATIONS}"
        )


def check_can_begin(setup: Setup) -> None:
    """Raise InputError for what a new run must not play, though a saved one may have."""
    for scene_id, keyed in setup.scenes.items():
        try:
            keyed.scene.check_names()
        except ValueError as error:
            raise InputError(f'The scene "{scene_id}": {error}') from None


def plan_text(plan: Plan) -> str:
    table: dict[str, Any] = {"format": FORMAT, **plan.model_dump(mode="json", exclude_defaults=True)}
    for field in ("scene", "prompt"):
        if len(table.get(field, ())) == 1:
            table[field] = table[field][0]
    return toml_text(table, ("judges", "models"))
