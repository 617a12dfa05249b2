"""Rows whose replies are pasted in or imported, instead of asked for."""

from trapbench.chats.matching import Match
from trapbench.core.errors import InputError
from trapbench.core.limits import MAX_REPLY_CHARACTERS
from trapbench.core.model_spec import ModelSpec
from trapbench.core.records import Message
from trapbench.core.scene import Scene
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
            f'The chat was played under the prompt "{prompt}", which this run does not use. '
            "Scores under two prompts are never pooled, so import it into a run of its own."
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


async def add_reply(bus: Bus, conversation_id: str, text: str, reasoning: str = "") -> Message:
    """Store the reply to the conversation's next turn. The engine scores it when it next plays."""
    conversation = bus.run.conversation(conversation_id)
    slot = next_slot(bus.run, conversation)
    if slot is None:
        raise InputError("This conversation is already finished.")
    check_length(slot.turn, text)
    position = conversation.slots.index(slot)
    parent = bus.run.reply(conversation.slots[position - 1]) if position else None
    question = next(iter(bus.run.in_slot(slot)), None) or await ScriptPlayer().speak(bus, slot, parent)
    written, apart = (encodable(part).replace("\r\n", "\n") for part in (text, reasoning))
    split = split_reasoning(written, apart=apart)
    reply = new_message(slot, question, "model", split.text, reasoning=split.reasoning)
    bus.record(reply)
    return reply


def check_match(match: Match, scene: Scene, source: str, *, partial: bool) -> None:
    """A chat that departs from the scene is taken only when asked, and only up to that turn."""
    for reply in match.replies:
        check_length(reply.turn, reply.text)
    if match.replies and (partial or match.replies[-1].turn in scene.endings):
        return
    lines = [f"{source}: {problem}" for problem in match.problems]
    if match.replies:
        lines.append(
            f"Nothing was imported. With --partial, the turns up to {match.replies[-1].turn} are taken."
        )
    raise InputError("\n".join(lines))


async def add_chat(bus: Bus, match: Match, spec: ModelSpec, scene: Scene) -> list[str]:
    """Returns what the user should be warned of."""
    prompt = match.prompt or bus.run.setup.prompts(scene)[0]
    last = scene.turn_by_id[match.replies[-1].turn]
    thread = next(ending for ending in scene.endings if last in scene.paths[ending])
    setup, conversation = free_conversation(bus.run, spec, scene.id, prompt, thread)
    bus.revise(setup)
    for slot, reply in zip(conversation.slots, match.replies, strict=False):
        shared = bus.run.reply(slot)
        if shared and shared.text != reply.text:
            raise InputError(
                f"{slot.turn}: this chat's opening differs from the row's; import it under another name"
            )
        if not shared and (await add_reply(bus, conversation.id, reply.text, reply.reasoning)).is_empty:
            return [f"The reply to {slot.turn} is empty, so the turns after it were left out."]
    return [] if match.prompt else [f'It is filed under the prompt "{prompt}"; --prompt names another.']
