"""A plan with its scenes and keys read, and the configurations and conversations that follow from it."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from trapbench.core.key import Key
from trapbench.core.layout import Item, Layout, layout_of
from trapbench.core.model_spec import Level, ModelSpec, RowLevel
from trapbench.core.padding import padded
from trapbench.core.plan import Plan
from trapbench.core.records import SHARED_SAMPLE
from trapbench.core.scene import Scene


class Slot(NamedTuple):
    """One turn of one sample, or one task of it."""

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

    @cached_property
    def layout(self) -> Layout:
        """As far as it is known without a plan, which may choose tasks."""
        return layout_of(self.scene, self.key)

    def with_padding(self, count: int) -> "KeyedScene":
        return replace(self, scene=padded(self.scene, self.key, count)) if count else self


class Table(NamedTuple):
    """What the rows of one table have in common."""

    scene: str
    prompt: str
    lang: str
    padding: int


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
    layout: Layout
    cannot_reason: bool = False
    """Levels were asked for, but the model is known not to reason, so it runs once."""
    padding: int = 0

    @property
    def table(self) -> Table:
        return Table(self.scene.id, self.prompt, self.lang, self.padding)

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

    @property
    def row_level(self) -> RowLevel:
        return self.level or "default"

    @property
    def is_hidden(self) -> bool:
        return self.row_level in self.spec.hidden

    def slot(self, sample: int, turn: str) -> Slot:
        return Slot(self.id, SHARED_SAMPLE if turn in self.scene.shared_turns else sample, turn)

    def watched_slots(self, sample: int, item: Item) -> list[Slot]:
        """In the scene's order. The turns before a fork belong to the shared sample alone."""
        turns = (turn for turn in self.layout.turns_before if turn in item.watched)
        is_shared = sample == SHARED_SAMPLE
        return [self.slot(sample, turn) for turn in turns if (turn in self.scene.shared_turns) == is_shared]

    @cached_property
    def conversations(self) -> tuple["Conversation", ...]:
        samples, threads = range(1, self.samples + 1), self.layout.threads
        return tuple(Conversation(self, sample, thread) for sample in samples for thread in threads)

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        """Every slot once, shared turns included."""
        return tuple(dict.fromkeys(slot for each in self.conversations for slot in each.slots))


@dataclass(frozen=True, eq=False)
class Conversation:
    configuration: Configuration
    sample: int
    thread: str

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        turns = self.configuration.layout.threads[self.thread]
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

    def languages(self, keyed: KeyedScene) -> list[str]:
        spoken = self.plan.languages if "languages" in keyed.layout.plan_fields else ()
        return list(dict.fromkeys(spoken)) or [keyed.scene.lang]

    def configurations(self, cannot_reason: Container[str] = ()) -> Iterator[Configuration]:
        # A chat that was played by hand has no padding.
        asked = sorted(set(self.plan.padding)) or [0]
        for whole, padding in product(self.scenes.values(), sorted({0, *asked})):
            models = [spec for spec in self.plan.models if padding in (asked if spec.is_called else [0])]
            yield from self._rows(whole.with_padding(padding), padding, models, cannot_reason)

    def _rows(
        self, keyed: KeyedScene, padding: int, models: list[ModelSpec], cannot_reason: Container[str]
    ) -> Iterator[Configuration]:
        scene, layout = keyed.scene, layout_of(keyed.scene, keyed.key, self.plan.tasks)
        for prompt, lang, spec in product(self.prompts(scene), self.languages(keyed), models):
            runs_once = spec.stored_name in cannot_reason and bool(spec.reasoning)
            table = f"{scene.id}|{prompt}|{lang}" + (f"|+{padding}" if padding else "")
            for level in (None,) if runs_once else spec.reasoning or (None,):
                if (level or "default") in spec.deleted:
                    continue
                yield Configuration(
                    id=f"{spec.stored_name}|{level or 'default'}|{table}",
                    spec=spec,
                    level=level,
                    keyed=keyed,
                    prompt=prompt,
                    lang=lang,
                    samples=spec.samples or self.plan.samples or scene.samples,
                    layout=layout,
                    cannot_reason=runs_once,
                    padding=padding,
                )
