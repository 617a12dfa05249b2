"""What a scene plays and scores. Scripts, forks and desks differ here, so that the rest need not ask."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

from trapbench.core.key import Key, Trap
from trapbench.core.plan import Plan
from trapbench.core.records import Message
from trapbench.core.scene import DeskScript, Scene
from trapbench.core.schema import did_you_mean

CHARACTERS_A_TOKEN = 2.5
_NEEDED_BY_HABIT = {"own_gender": "character_gender", "players_gender": "player_gender"}
TASK_FIELDS = ("data", "data_digest", "tasks", "player")
"""The fields of a plan that mean nothing to a script."""


@dataclass(frozen=True)
class Item:
    """Something that gets a verdict: a column of the table."""

    id: str
    turn: str
    trap: Trap
    """Whose rubric a judge or a reviewer reads."""
    scope: Literal["reply", "conversation"]
    kind: Literal["binary", "judged", "probe"]
    name: str = ""
    watched: tuple[str, ...] = ()
    """Other turns on which it can be failed."""
    shared: bool = False
    """Its turn is played once for all of a configuration's samples."""


class Size(NamedTuple):
    """What playing one slot usually takes."""

    prompt_tokens: int
    """Of one call, without the earlier replies."""
    earlier_replies: int = 0
    calls: int = 1
    replies: int = 1
    player_calls: int = 0
    judged: float = 1
    """The chance that a judge must read its item."""


class Layout(ABC):
    plan_fields: ClassVar[frozenset[str]]
    """Those of TASK_FIELDS that it takes, and "languages" if it speaks several by itself."""

    threads: Mapping[str, tuple[str, ...]]
    """The turns of each conversation in a sample."""
    items: Mapping[str, Item]
    premises: Mapping[str, str]
    """By prompt: what the rules and a judge may know of the model's orders."""
    in_story: bool
    """The model plays a character, so it can fall out of the fiction."""
    most_replies: int
    """In one conversation, as far as a context needs room for them."""

    @abstractmethod
    def outcome(self, messages: Sequence[Message], scored: Container[str]) -> Message | None:
        """The one of a slot's messages on which its verdicts stand. `scored`: the ids that have some."""

    @abstractmethod
    def size(self, turn: str, prompt: str) -> Size: ...

    def check_key(self) -> None:  # noqa: B027
        """Raise ValueError, as "field: problem; fix", where the key does not fit the scene."""

    def check_plan(self, plan: Plan) -> None:  # noqa: B027
        """Likewise, where the plan does not."""

    @cached_property
    def turns_before(self) -> dict[str, tuple[str, ...]]:
        """For each turn, those that lead to it."""
        return {turn: turns[:place] for turns in self.threads.values() for place, turn in enumerate(turns)}

    @cached_property
    def items_at(self) -> dict[str, list[Item]]:
        """For each turn, the items that it is played for."""
        found: dict[str, list[Item]] = {turn: [] for turn in self.turns_before}
        for item in self.items.values():
            found[item.turn].append(item)
        return found


class TurnLayout(Layout):
    """A script, which may fork. Each trap is scored on one reply."""

    plan_fields = frozenset()

    def __init__(self, scene: Scene, key: Key) -> None:
        self._scene, self._key = scene, key
        self.threads = {last: tuple(turn.id for turn in scene.paths[last]) for last in scene.endings}
        self.items = {trap.id: self._item(trap) for trap in key.traps}
        self.premises = {name: scene.premise(name) for name in scene.prompts}
        self.in_story = key.role == "character"
        self.most_replies = max(map(len, self.threads.values()))

    def _item(self, trap: Trap) -> Item:
        watched = tuple(turn for turn in trap.watch.turns if turn != trap.turn) if trap.watch else ()
        shared = trap.turn in self._scene.shared_turns
        return Item(trap.id, trap.turn, trap, "reply", trap.kind, trap.name, watched, shared)

    def outcome(self, messages: Sequence[Message], scored: Container[str]) -> Message | None:
        """The reply, or else the last empty attempt at it."""
        return messages[-1] if messages and messages[-1].role == "model" else None

    def size(self, turn: str, prompt: str) -> Size:
        path = self._scene.paths[turn]
        characters = len(self.premises[prompt]) + sum(len(said.text) for said in path)
        return Size(int(characters / CHARACTERS_A_TOKEN), earlier_replies=len(path) - 1)

    def check_key(self) -> None:
        named = [("reference", turn) for turn in self._key.reference]
        for number, item in enumerate(self.items.values(), 1):
            named.append((f"traps[{number}].turn", item.turn))
            named += [(f"traps[{number}].plant", turn) for turn in filter(None, [item.trap.plant])]
            named += [(f"traps[{number}].watch.turns", turn) for turn in item.watched]
        turns = self._scene.turn_by_id
        for field, turn in named:
            if turn not in turns:
                raise ValueError(f'{field}: the scene has no turn "{turn}"; {did_you_mean(turn, turns)}')
        for number, item in enumerate(self.items.values(), 1):
            for needed in (_NEEDED_BY_HABIT.get(rule.habit or "") for rule in item.trap.rules):
                if needed and not getattr(self._scene, needed):
                    raise ValueError(
                        f"traps[{number}].rules: that habit needs {needed} in the scene; add it there"
                    )
            if item.trap.plant and item.trap.plant not in self.turns_before[item.turn]:
                raise ValueError(
                    f"traps[{number}].plant: {item.trap.plant} plants what {item.turn} tests, so it must "
                    "come first"
                )


class TaskLayout(Layout):
    """A desk. Each task is a thread of one slot, and is scored on its whole conversation."""

    plan_fields = frozenset({*TASK_FIELDS, "languages"})

    def __init__(self, scene: Scene, desk: DeskScript, key: Key, tasks: Iterable[str]) -> None:
        self._lang, self._desk = scene.lang, desk
        self.threads = {task: (task,) for task in tasks}
        # The database decides a task. The key's one trap is the rubric for the assertions that some have.
        self.items = {task: Item(task, task, key.traps[0], "conversation", "binary") for task in self.threads}
        self.premises = {}
        self.in_story = False
        self.most_replies = 40

    def outcome(self, messages: Sequence[Message], scored: Container[str]) -> Message | None:
        """Only its reward marks the end of a conversation."""
        return messages[-1] if messages and messages[-1].id in scored else None

    def size(self, turn: str, prompt: str) -> Size:
        return Size(7000, calls=14, replies=7, player_calls=7, judged=1 / 3)

    def check_plan(self, plan: Plan) -> None:
        desk = self._desk
        if not plan.data:
            raise ValueError(
                "data: name the folder with db.json, tasks.json and policy.md; "
                f"`trapbench download {desk.domain} FOLDER` fetches them"
            )
        if not plan.player:
            raise ValueError("player: add a [player] table with the model that plays the customer")
        spoken = sorted(desk.greeting.keys() & desk.agent_language.keys() & desk.customer_language.keys())
        for lang in plan.languages or [self._lang]:
            if lang not in spoken:
                raise ValueError(f'languages: the desk does not speak "{lang}"; {did_you_mean(lang, spoken)}')


def layout_of(scene: Scene, key: Key, tasks: Iterable[str] = ()) -> Layout:
    return TaskLayout(scene, scene.desk, key, tasks) if scene.desk else TurnLayout(scene, key)


def check_plan_fits(plan: Plan, layouts: Sequence[Layout]) -> None:
    """Raise ValueError, as "field: problem; fix"."""
    for field in ("data", "tasks", "player"):
        takers = sum(field in layout.plan_fields for layout in layouts)
        if takers > 1:
            raise ValueError("scene: a plan has one data folder, so it takes one desk; write a plan for each")
        if getattr(plan, field) and not takers:
            raise ValueError(f"{field}: only a scene with a desk of tools takes it; remove it")
    for layout in layouts:
        layout.check_plan(plan)
