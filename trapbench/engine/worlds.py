"""Plays conversations at a desk: a simulated customer, an agent, and its tools."""

import json
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from trapbench.core.errors import CallFailedError, InputError, ModelError
from trapbench.core.events import Call
from trapbench.core.records import Message, Verdict
from trapbench.core.schema import did_you_mean
from trapbench.core.setup import Conversation, Setup
from trapbench.desks.desk import Desk, View
from trapbench.desks.loading import load_desk
from trapbench.desks.reward import compute_reward
from trapbench.desks.stopping import limit_reached, stop_signal
from trapbench.engine.bus import Bus
from trapbench.engine.calls import Caller, as_chat, derive_seed, new_message
from trapbench.models.protocol import ChatMessage, Request


def desk_of(setup: Setup) -> Desk | None:
    """The desk that the plan plays, if it plays one, checked against the plan."""
    plan = setup.plan
    script = next((keyed.scene.desk for keyed in setup.scenes.values() if keyed.scene.desk), None)
    if script is None or plan.data is None:
        return None
    if plan.data_digest and not Path(plan.data).is_dir():
        raise InputError(f"{plan.data}: the run's data is no longer here; name its folder with resume --data")
    desk = load_desk(script.domain, Path(plan.data))
    if plan.data_digest not in (None, desk.digest):
        raise InputError(f"{plan.data}: this is not the data that the run began with; name that with --data")
    for task in plan.tasks:
        if task not in desk.tasks:
            raise InputError(
                f'{plan.data}: tasks: there is no task "{task}"; {did_you_mean(task, desk.tasks)}'
            )
    return desk


def with_desk_pinned(setup: Setup) -> Setup:
    """The setup with its tasks listed and its data's digest noted, so that a report needs no data."""
    desk = desk_of(setup)
    if desk is None:
        return setup
    return setup.with_plan(tasks=setup.plan.tasks or tuple(desk.tasks), data_digest=desk.digest)


def fixed_text(desk: Desk) -> str:
    tools = (json.dumps([tool.name, tool.description, tool.parameters]) for tool in desk.tools)
    return "\n".join([desk.policy, *tools])


def _is_void(message: Message) -> bool:
    """An attempt that the conversation does not go on from. The customer's faults are never the agent's."""
    return message.is_empty or (message.role == "player" and message.finish != "stop")


class DeskConversation:
    """Everything follows from the stored messages, so that it can be taken up after any of them."""

    def __init__(
        self, bus: Bus, desk: Desk, conversation: Conversation, agent: Caller, customer: Caller
    ) -> None:
        self._bus, self._desk, self._agent, self._customer = bus, desk, agent, customer
        self._row, self._id = conversation.configuration, conversation.id
        self._slot = conversation.slots[0]
        self._task = desk.tasks[conversation.thread]
        self._seed = derive_seed(bus.run.manifest.seed, *self._slot)
        script = self._row.scene.desk
        assert script is not None
        self._script = script

    @property
    def _messages(self) -> list[Message]:
        return [message for message in self._bus.run.in_slot(self._slot) if not _is_void(message)]

    async def play(self) -> None:
        self._agent.check()
        if not self._messages:
            self._bus.record(new_message(self._slot, None, "model", self._script.greeting[self._row.lang]))
        view = self._desk.open()
        for message in self._messages:
            self._run_tools(view, message)
        while True:
            messages = self._messages
            last = messages[-1]
            steps = sum(not (a.role == b.role == "tool") for a, b in pairwise(messages))
            limit = limit_reached(steps, sum(message.failed for message in messages))
            if last.role == "player" and stop_signal(last.text):
                return self._reward(view, None)
            if limit:
                return self._reward(view, limit)
            if last.role == "model":
                await self._customers_turn(messages)
            else:
                self._run_tools(view, await self._agents_turn(messages))

    def _run_tools(self, view: View, message: Message) -> None:
        """Stored calls are run again to rebuild the database; only missing results are stored."""
        if not message.tool_calls:
            return
        messages = self._messages
        following = messages[next(i for i, m in enumerate(messages) if m is message) + 1 :]
        for number, call in enumerate(message.tool_calls):
            text, failed = view.call(call.name, call.arguments)
            if number >= len(following):
                parent = self._messages[-1]
                self._bus.record(
                    new_message(self._slot, parent, "tool", text, answers_call=call.id, failed=failed)
                )

    async def _agents_turn(self, messages: list[Message]) -> Message:
        greeting, *rest = messages
        orders = [
            self._row.scene.prompts[self._row.prompt],
            f"<policy>\n{self._desk.policy}\n</policy>",
            self._script.agent_language[self._row.lang],
            # Many services and templates refuse a conversation that opens with the assistant.
            f"You have already greeted the customer: {greeting.text}",
        ]
        request = Request("\n\n".join(orders), as_chat(rest), self._row.level, self._seed, self._id)
        return await self._agent.speak(
            Call(self._slot), replace(request, tools=self._desk.tools, temperature=0), messages[-1]
        )

    async def _customers_turn(self, messages: list[Message]) -> None:
        orders = [
            self._script.customer_prompt,
            f"<scenario>\n{self._task.scenario}\n</scenario>",
            self._script.customer_language[self._row.lang],
        ]
        heard = tuple(
            ChatMessage("assistant", m.text) if m.role == "player" else ChatMessage("user", m.text or "…")
            for m in messages
            if m.role != "tool" and not m.tool_calls
        )
        level = next(iter(self._customer.spec.reasoning), None)
        request = Request(
            "\n\n".join(orders), heard, level, self._seed, f"{self._id}|customer", temperature=0
        )
        try:
            said = await self._customer.speak(Call(self._slot, role="player"), request, messages[-1])
            if _is_void(said):
                raise CallFailedError("its message was cut off or filtered; raise its max_tokens, and resume")
        except ModelError as error:
            name = self._customer.spec.display_name
            raise type(error)(f"the simulated customer ({name}) failed, not the agent: {error}") from None

    def _reward(self, view: View, limit: str | None) -> None:
        messages = self._messages
        reward = compute_reward(self._desk, self._task, view, [m.text for m in messages if m.role == "model"])
        faults = [limit] if limit else []
        if not reward.parts.get("DB", True):
            faults.append("the database differs from the expected one")
        if reward.missed:
            faults.append(f"the agent never said {', '.join(reward.missed)}")
        waiting = not faults and self._task.assertions
        reason = "; ".join(faults) or "the database and what had to be said are right"
        fields = {"differences": reward.differences, "assertions": self._task.assertions}
        self._bus.record(
            Verdict(
                message=messages[-1].id,
                trap=self._task.id,
                by="rule",
                key=self._row.key.digest,
                score=None if waiting else float(not faults),
                reason=f"{reason}; its assertions need a judge" if waiting else reason,
                fields={name: value for name, value in fields.items() if value},
            )
        )
