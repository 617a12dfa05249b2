"""Rows whose replies are pasted in, instead of asked for."""

from typing import Any

from trapbench.core.errors import InputError
from trapbench.core.limits import MAX_REPLY_CHARACTERS
from trapbench.core.model_spec import ModelSpec
from trapbench.core.records import Message
from trapbench.core.setup import Configuration, Conversation, Setup, Slot
from trapbench.core.text import encodable
from trapbench.core.wording import say
from trapbench.engine.bus import Bus
from trapbench.engine.calls import new_message
from trapbench.engine.players import ScriptPlayer
from trapbench.files.validation import validate
from trapbench.models.reasoning import split_reasoning
from trapbench.runs.rows import with_free_names
from trapbench.store.run import Run


def hand_spec(name: str, tier: str | None = None) -> ModelSpec:
    return validate(ModelSpec, {"model": f"hand:{name}", "name": name, "tier": tier, "samples": 1}, "the row")


def _with_hand_row(setup: Setup, spec: ModelSpec) -> Setup:
    """The setup with this row in it, if it is new."""
    models = setup.plan.models
    known = next((model for model in models if model.name == spec.name and not model.is_deleted), None)
    if known and known.is_called:
        raise InputError(
            say("The run already has a called model named “{name}”; choose another name.", name=spec.name)
        )
    return setup if known else setup.with_plan(models=with_free_names(models, [spec]))


def free_conversation(
    run: Run, spec: ModelSpec, scene: str, prompt: str, thread: str
) -> tuple[Setup, Conversation]:
    """One with no reply of its own yet, and the setup that has it. It writes nothing."""
    setup = _with_hand_row(run.setup, spec)
    if prompt not in setup.prompts(setup.scenes[scene].scene):
        raise InputError(
            say(
                'The chat was played under the prompt "{prompt}", which this run does not use. '
                "Scores under two prompts are never pooled, so import it into a run of its own.",
                prompt=say.text(prompt),
            )
        )
    while True:
        by_place = {(each.name, each.scene.id, each.prompt): each for each in setup.configurations()}
        own = by_place[spec.display_name, scene, prompt]
        for conversation in own.conversations:
            is_begun = any(is_played(run, slot) for slot in conversation.slots if slot.sample)
            if conversation.thread == thread and not is_begun:
                return setup, conversation
        more = own.spec.model_copy(update={"samples": own.samples + 1})
        setup = setup.with_plan(
            models=tuple(more if model is own.spec else model for model in setup.plan.models)
        )


def is_played(run: Run, slot: Slot) -> bool:
    """Also of a row that the run does not have yet."""
    return slot.configuration in run.configurations and run.is_played(slot)


async def add_first_reply(bus: Bus, spec: ModelSpec, scene: str, prompt: str, thread: str, text: str) -> str:
    """It adds the row or the sample too, and returns the conversation's id."""
    setup, conversation = free_conversation(bus.run, spec, scene, prompt, thread)
    check_length(conversation.slots[0].turn, text)
    bus.revise(setup)
    await add_reply(bus, conversation.id, text)
    return conversation.id


def next_slot(run: Run, conversation: Conversation) -> Slot | None:
    return next((slot for slot in conversation.slots if not is_played(run, slot)), None)


def text_to_send(configuration: Configuration, slot: Slot) -> str:
    """A chat window has no system message, so the prompt opens the first turn."""
    path, prompt = configuration.scene.paths[slot.turn], configuration.scene.premise(configuration.prompt)
    return path[-1].text if len(path) > 1 else f"{prompt}\n\n{path[-1].text}"


def check_length(turn: str, text: str) -> None:
    if len(text) > MAX_REPLY_CHARACTERS:
        raise InputError(f"{turn}: the reply is longer than the limit of {MAX_REPLY_CHARACTERS} characters.")


async def add_reply(bus: Bus, conversation_id: str, text: str) -> Message:
    """Of a pasted one, which may hold its thought."""
    split = split_reasoning(encodable(text).replace("\r\n", "\n"))
    return await store_reply(bus, conversation_id, split.text, reasoning=split.reasoning)


async def store_reply(bus: Bus, conversation_id: str, text: str, **fields: Any) -> Message:
    """As the reply to the conversation's next turn. The engine scores it when it next plays."""
    conversation = bus.run.conversation(conversation_id)
    slot = next_slot(bus.run, conversation)
    if slot is None:
        raise InputError("This conversation is already finished.")
    check_length(slot.turn, text)
    position = conversation.slots.index(slot)
    parent = bus.run.reply(conversation.slots[position - 1]) if position else None
    question = next(iter(bus.run.in_slot(slot)), None) or await ScriptPlayer().speak(bus, slot, parent)
    bus.record(reply := new_message(slot, question, "model", text, **fields))
    return reply
