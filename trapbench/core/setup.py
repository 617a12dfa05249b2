"""A plan with its scenes and keys read, and the configurations and conversations that follow from it."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from trapbench.core.key import Key
from trapbench.core.model_spec import Level, ModelSpec
from trapbench.core.plan import Plan
from trapbench.core.records import SHARED_SAMPLE
from trapbench.core.scene import Scene


class Slot(NamedTuple):
    """One turn of one sample; at a desk, one task of one sample."""

    configuration: str
    sample: int
    turn: str


@dataclass(frozen=True)
class KeyedScene:
    """A scene and its key, with the text of their files."""

    scene: Scene
    key: Key
    scene_text: str
    key_text: str


@dataclass(frozen=True, eq=False)
class Configuration:
    """One model at one reasoning level on one scene, prompt and language: a row of the table."""

    id: str
    spec: ModelSpec
    level: Level | None
    keyed: KeyedScene
    prompt: str
    lang: str
    samples: int
    threads: tuple[str, ...]
    """What tells one sample's conversations apart: their last turns, or a desk's tasks."""
    cannot_reason: bool = False
    """Levels were asked for, but the model is known not to reason, so it runs once."""

    @property
    def name(self) -> str:
        return self.spec.display_name

    @property
    def scene(self) -> Scene:
        return self.keyed.scene

    @property
    def key(self) -> Key:
        return self.keyed.key

    @property
    def reasoning(self) -> str:
        return "off" if self.cannot_reason else self.level or "default"

    @property
    def label(self) -> str:
        return f"{self.name} ({self.level})" if self.level else self.name

    def slot(self, sample: int, turn: str) -> Slot:
        return Slot(self.id, SHARED_SAMPLE if turn in self.scene.shared_turns else sample, turn)

    @cached_property
    def conversations(self) -> tuple["Conversation", ...]:
        samples = range(1, self.samples + 1)
        return tuple(Conversation(self, sample, thread) for sample in samples for thread in self.threads)

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        """Every slot once, shared turns included."""
        return tuple(dict.fromkeys(slot for talk in self.conversations for slot in talk.slots))


@dataclass(frozen=True, eq=False)
class Conversation:
    configuration: Configuration
    sample: int
    thread: str

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        scene = self.configuration.scene
        turns = [self.thread] if scene.desk else [turn.id for turn in scene.paths[self.thread]]
        return tuple(self.configuration.slot(self.sample, turn) for turn in turns)

    @property
    def id(self) -> str:
        return f"{self.configuration.id}|{self.sample}|{self.thread}"


@dataclass(frozen=True)
class Setup:
    plan: Plan
    """Its models are named and its paths absolute."""
    scenes: dict[str, KeyedScene]
    """By scene id."""

    def with_plan(self, **changes: Any) -> "Setup":
        return replace(self, plan=self.plan.model_copy(update=changes).with_unique_names())

    def prompts(self, scene: Scene) -> list[str]:
        """The plan's prompts that this scene has, or else its default one."""
        chosen = [name for name in dict.fromkeys(self.plan.prompt) if name in scene.prompts]
        return chosen or [next(iter(scene.prompts))]

    def languages(self, scene: Scene) -> list[str]:
        return (
            list(dict.fromkeys(self.plan.languages)) if scene.desk and self.plan.languages else [scene.lang]
        )

    def configurations(self, cannot_reason: Container[str] = ()) -> Iterator[Configuration]:
        for keyed in self.scenes.values():
            for prompt in self.prompts(keyed.scene):
                for lang in self.languages(keyed.scene):
                    for spec in self.plan.models:
                        yield from self._levels(spec, keyed, prompt, lang, spec.name in cannot_reason)

    def _levels(
        self, spec: ModelSpec, keyed: KeyedScene, prompt: str, lang: str, cannot_reason: bool
    ) -> Iterator[Configuration]:
        scene = keyed.scene
        levels: tuple[Level | None, ...] = (None,) if cannot_reason else spec.reasoning or (None,)
        for level in levels:
            yield Configuration(
                id=f"{spec.name}|{level or 'default'}|{scene.id}|{prompt}|{lang}",
                spec=spec,
                level=level,
                keyed=keyed,
                prompt=prompt,
                lang=lang,
                samples=spec.samples or self.plan.samples or scene.samples,
                threads=tuple(dict.fromkeys(self.plan.tasks)) if scene.desk else scene.endings,
                cannot_reason=cannot_reason and bool(spec.reasoning),
            )
