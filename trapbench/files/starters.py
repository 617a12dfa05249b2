"""Files and plans to start from."""

import re
import unicodedata
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from trapbench.core.errors import InputError
from trapbench.core.limits import FORMAT
from trapbench.core.model_spec import ModelSpec
from trapbench.core.phrase import marked
from trapbench.core.plan import Plan
from trapbench.core.setup import Setup
from trapbench.files.plans import set_up
from trapbench.files.reading import parse_toml
from trapbench.files.scenes import built_in_scenes
from trapbench.files.validation import validate
from trapbench.files.writing import refuse_existing, toml_text, write_text

DEMO_NOTE = marked(
    "SmolLM2-135M is the bottom of the gradient: it cannot speak Czech and will fail. "
    "It shows how a run looks, with no key and no server."
)


@dataclass(frozen=True)
class Offer:
    """A model that does speak Czech, which the demo downloads only on the user's word."""

    spec: ModelSpec
    description: str


def template(name: str) -> str:
    return files(__package__).joinpath("templates", f"{name}.toml").read_text(encoding="utf-8")


def _demo_plan() -> Plan:
    return validate(Plan, parse_toml(template("demo"), "the demo"), "the demo")


def demo_setup() -> Setup:
    """The demo with its first model alone."""
    plan = _demo_plan()
    return set_up(plan.model_copy(update={"models": plan.models[:1]}), Path.cwd(), "the demo")


def demo_offers() -> dict[str, Offer]:
    descriptions = (marked("Q4_K_M, a download of 0.8 GB"), marked("Q4_0, a download of 2.8 GB, can reason"))
    offers = zip(_demo_plan().models[1:], descriptions, strict=True)
    return {spec.display_name: Offer(spec, description) for spec, description in offers}


def default_scene() -> str:
    return _demo_plan().scene[0]


def starter_plan(scene: str) -> str:
    return template("plan").replace("{{SCENE}}", scene)


def plan_for(scene_id: str, models: list[dict[str, Any]], judge: dict[str, Any] | None) -> str:
    """With no models, the starter plan's own."""
    scene = f"scenes/{scene_id}.toml"
    panel = {"judge": judge} if judge else {}
    if models:
        text = toml_text(
            {"format": FORMAT, "scene": scene, "samples": 5, **panel, "models": models}, ["models"]
        )
    else:
        text = "\n".join([starter_plan(scene), toml_text(panel, ())]).rstrip() + "\n"
    validate(Plan, parse_toml(text, "the plan"), "the plan")
    return text


def scene_id_from(name: str) -> str:
    scene_id = unicodedata.normalize("NFC", name.strip())
    if not re.fullmatch(r"\w[\w-]{0,79}", scene_id):
        raise InputError('A scene\'s name has only letters, digits and hyphens, such as "night-porter".')
    if scene_id.lower() in built_in_scenes():
        raise InputError(f'"{scene_id}" is a built-in scene; choose another name.')
    return scene_id


def new_scene_paths(folder: Path, scene_id: str) -> list[Path]:
    """For a scene, its key, and a plan that plays it. Raises InputError if any of them exists."""
    paths = [folder / place / f"{scene_id}.toml" for place in ("scenes", "keys", "")]
    for path in paths:
        refuse_existing(path)
    return paths


def write_scene_files(
    folder: Path, scene_id: str, scene_text: str, key_text: str, plan_text: str = ""
) -> list[Path]:
    paths = new_scene_paths(folder, scene_id)
    texts = scene_text, key_text, plan_text or plan_for(scene_id, [], None)
    for path, text in zip(paths, texts, strict=True):
        write_text(path, text)
    return paths
