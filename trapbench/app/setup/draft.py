"""A plan while it is being set up."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from trapbench.authoring.own_scene import own_scene_paths
from trapbench.core.errors import InputError
from trapbench.core.layout import TASK_FIELDS
from trapbench.core.model_spec import ModelSpec
from trapbench.core.padding import can_be_padded
from trapbench.core.plan import JudgeSpec, Plan, PlayerSpec
from trapbench.core.setup import KeyedScene, Setup
from trapbench.core.wording import say
from trapbench.files.plans import check_setup, plan_text, with_absolute_path
from trapbench.files.reading import locate
from trapbench.files.scenes import built_in_scenes, find_scene, read_keyed_scene
from trapbench.files.validation import validate
from trapbench.files.writing import unused_path, write_text
from trapbench.models.samplers import samplers_of
from trapbench.runs.rows import free_name


def scene_names() -> list[str]:
    """The built-in ids, then the paths of the scenes in ./scenes."""
    return [*built_in_scenes(), *(path.as_posix() for path in own_scene_paths())]


def _untidied(spec: ModelSpec) -> ModelSpec:
    levels = tuple(level for level in spec.reasoning if level not in spec.deleted)
    return spec.model_copy(update={"id": None, "hidden": (), "deleted": (), "reasoning": levels})


@dataclass
class Draft:
    scenes: dict[str, KeyedScene] = field(default_factory=dict)
    """By the name that the plan gives the scene."""
    models: list[ModelSpec] = field(default_factory=list)
    judges: list[JudgeSpec] = field(default_factory=list)
    player: PlayerSpec | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    """The plan's other fields, as they would be written."""

    @classmethod
    def like(cls, setup: Setup, *, keep_hand_rows: bool) -> Self:
        plan = setup.plan
        settings = plan.model_dump(
            exclude_defaults=True, exclude={"scene", "key", "models", "judge", "judges", "player"}
        )
        models = [spec for spec in plan.models if not spec.is_deleted]
        if not keep_hand_rows:
            models = [_untidied(spec) for spec in models if spec.is_open]
        return cls(dict(setup.scenes), models, list(plan.panel), plan.player, settings)

    def add_model(self, spec: ModelSpec) -> None:
        """A second preset of one model is named by what it sets."""
        preset = {"t": spec.temperature, **samplers_of(spec)}
        settings = [f"{name}={value:g}" for name, value in preset.items() if value is not None]
        taken = {each.display_name for each in self.models}
        if not spec.name and spec.own_name in taken and settings:
            spec = spec.model_copy(
                update={"name": free_name(" ".join([spec.own_name[:120], *settings]), taken)}
            )
        self.models.append(spec)

    def choose_scenes(self, names: list[str]) -> None:
        self.scenes = {name: read_keyed_scene(find_scene(name, Path())) for name in names}

    @property
    def plan_fields(self) -> set[str]:
        """Those of the optional ones that its scenes take."""
        takes_padding = all(can_be_padded(keyed.scene, keyed.key) for keyed in self.scenes.values())
        taken = {name for keyed in self.scenes.values() for name in keyed.layout.plan_fields}
        return taken | {"padding"} if takes_padding else taken

    def setup(self) -> Setup:
        """Raises InputError, which says what is still missing."""
        if not self.models:
            raise InputError(say("Add a model to begin: press a."))
        if "player" in self.plan_fields and not self.player:
            raise InputError(say("Choose the model that plays the customer."))
        unwanted = {*TASK_FIELDS, "languages", "padding"} - self.plan_fields
        table = {
            name: value
            for name, value in self.settings.items()
            if value not in ("", ()) and name not in unwanted
        }
        if "data" in table:
            table["data"] = str(locate(table["data"], Path()))
        try:
            table["models"] = [with_absolute_path(spec, Path()) for spec in self.models]
            table["judges"] = [with_absolute_path(spec, Path()) for spec in self.judges]
            table["player"] = (
                with_absolute_path(self.player, Path()) if self.player and "player" not in unwanted else None
            )
            plan = validate(Plan, {**table, "scene": list(self.scenes)}, say("Not yet"))
            plan = plan.with_panel(plan.panel).with_unique_names()
            setup = Setup(plan, {keyed.scene.id: keyed for keyed in self.scenes.values()})
            check_setup(setup)
        except ValueError as error:
            raise InputError(say("Not yet: {error}", error=error)) from None
        return setup

    def save(self, path: Path) -> None:
        """An ordinary plan file. A scene that only a past run holds is written beside it."""
        names = [self._findable(name, keyed, path) for name, keyed in self.scenes.items()]
        write_text(path, plan_text(self.setup().plan.model_copy(update={"scene": tuple(names)})))

    @staticmethod
    def _findable(name: str, keyed: KeyedScene, plan_path: Path) -> str:
        try:
            source = find_scene(name, Path())
            found = read_keyed_scene(source)
            if (found.scene, found.key.digest) == (keyed.scene, keyed.key.digest):
                here = name in built_in_scenes() or plan_path.absolute().parent == Path.cwd()
                return name if here else str(source)
        except InputError:
            pass
        copy = unused_path(plan_path.with_name(f"{plan_path.stem}-{keyed.scene.id}.toml"))
        write_text(copy, keyed.scene_text)
        write_text(copy.with_suffix(".key.toml"), keyed.key_text)
        return copy.name
