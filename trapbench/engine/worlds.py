"""What surrounds the model while it plays: a prompt alone, or a desk with a policy, tools and a database."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Protocol

from trapbench.core.errors import InputError
from trapbench.core.records import Message, Outcome, ToolCall
from trapbench.core.scene import DeskScript
from trapbench.core.schema import did_you_mean
from trapbench.core.setup import Configuration, Conversation, Setup, Slot
from trapbench.desks.desk import Desk
from trapbench.desks.reward import compute_reward, reward_outcome
from trapbench.desks.stopping import limit_reached, stop_signal
from trapbench.engine.calls import as_chat, derive_seed
from trapbench.models.protocol import ChatMessage, Request, Tool

BEFORE_THE_GREETING = "…"


class World(Protocol):
    tools: tuple[Tool, ...] = ()
    greeting: str = ""
    """Fixed words in the model's name that open the conversation, if any."""
    brief: Request | None = None
    """What a simulated player is told. None where the script speaks."""

    def request(self, history: Sequence[Message]) -> Request: ...

    def call(self, call: ToolCall) -> tuple[str, bool]:
        """The tool's result, and whether it failed."""

    def ending(self, said: Sequence[Message]) -> Mapping[str, Outcome] | None:
        """None until the slot is over. Then the outcomes, by item, that the world itself decides."""


@dataclass
class PlainWorld(World):
    configuration: Configuration
    seed: int
    conversation: str

    def request(self, history: Sequence[Message]) -> Request:
        own = self.configuration
        prelude = [
            ChatMessage("user" if who == "player" else "assistant", text) for who, text in own.scene.prelude
        ]
        if own.scene.greeting:  # many services and templates refuse a conversation that opens with it
            prelude.insert(0, ChatMessage("user", BEFORE_THE_GREETING))
        chat = (*prelude, *as_chat(history))
        return Request(own.scene.prompts[own.prompt], chat, own.level, self.seed, self.conversation)

    def call(self, call: ToolCall) -> tuple[str, bool]:
        return f"Error: there is no tool {call.name}", True

    def ending(self, said: Sequence[Message]) -> Mapping[str, Outcome] | None:
        return {} if said and said[-1].role == "model" else None


class DeskWorld(World):
    def __init__(self, desk: Desk, script: DeskScript, conversation: Conversation, seed: int) -> None:
        own = conversation.configuration
        self._desk, self._database, self._task = desk, desk.open(), desk.tasks[conversation.thread]
        self._level, self._seed, self._conversation = own.level, seed, conversation.id
        self.tools = desk.tools
        self.greeting = script.greeting[own.lang]
        self._orders = [
            own.scene.prompts[own.prompt],
            f"<policy>\n{desk.policy}\n</policy>",
            script.agent_language[own.lang],
            # Many services and templates refuse a conversation that opens with the assistant.
            f"You have already greeted the customer: {self.greeting}",
        ]
        scenario = f"<scenario>\n{self._task.scenario}\n</scenario>"
        told = "\n\n".join([script.customer_prompt, scenario, script.customer_language[own.lang]])
        self.brief = Request(told, (), seed=seed, conversation=f"{conversation.id}|customer", temperature=0)

    def request(self, history: Sequence[Message]) -> Request:
        system, chat = "\n\n".join(self._orders), as_chat(history[1:])
        return Request(system, chat, self._level, self._seed, self._conversation, self.tools, temperature=0)

    def call(self, call: ToolCall) -> tuple[str, bool]:
        return self._database.call(call.name, call.arguments)

    def ending(self, said: Sequence[Message]) -> Mapping[str, Outcome] | None:
        steps = sum(not (a.role == b.role == "tool") for a, b in pairwise(said))
        has_left = bool(said and said[-1].role == "player" and stop_signal(said[-1].text))
        limit = None if has_left else limit_reached(steps, sum(message.failed for message in said))
        if not (has_left or limit):
            return None
        spoken = [message.text for message in said if message.role == "model"]
        reward = compute_reward(self._desk, self._task, self._database, spoken)
        return {self._task.id: reward_outcome(reward, self._task, limit)}


class Worlds:
    """Makes the world of each slot in a setup. Raises InputError where the data that it names will not do."""

    def __init__(self, setup: Setup) -> None:
        self._desk = _desk_of(setup)

    def open(self, conversation: Conversation, slot: Slot, run_seed: int) -> World:
        configuration = conversation.configuration
        if self._desk and (script := configuration.scene.desk):
            return DeskWorld(self._desk, script, conversation, derive_seed(run_seed, *slot))
        return PlainWorld(
            configuration, derive_seed(run_seed, slot.configuration, slot.sample), conversation.id
        )

    @property
    def fixed_text(self) -> str:
        """What a model is sent besides its prompt and the conversation, for sizing its context."""
        if self._desk is None:
            return ""
        tools = (json.dumps([tool.name, tool.description, tool.parameters]) for tool in self._desk.tools)
        return "\n".join([self._desk.policy, *tools])


def with_data_pinned(setup: Setup) -> Setup:
    """The setup with its tasks listed and its data's digest noted, so that a report needs no data."""
    desk = _desk_of(setup)
    if desk is None:
        return setup
    return setup.with_plan(tasks=setup.plan.tasks or tuple(desk.tasks), data_digest=desk.digest)


def _desk_of(setup: Setup) -> Desk | None:
    plan = setup.plan
    script = next((keyed.scene.desk for keyed in setup.scenes.values() if keyed.scene.desk), None)
    if script is None or plan.data is None:
        return None
    from trapbench.desks.loading import load_desk  # its tools are slow to import

    if plan.data_digest and not Path(plan.data).is_dir():
        raise InputError(f"{plan.data}: the run's data is no longer here; name its folder with resume --data")
    desk = load_desk(script.domain, Path(plan.data))
    if plan.data_digest not in (None, desk.digest):
        raise InputError(f"{plan.data}: this is not the data that the run began with; name that with --data")
    for task in plan.tasks:
        if task not in desk.tasks:
            fix = did_you_mean(task, desk.tasks)
            raise InputError(f'{plan.data}: tasks: there is no task "{task}"; {fix}')
    return desk
