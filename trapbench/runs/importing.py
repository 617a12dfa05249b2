"""Saved chats become samples of a row."""

from collections.abc import Sequence

from trapbench.chats.likeness import quoted
from trapbench.chats.matching import Match
from trapbench.core.errors import InputError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.scene import Scene
from trapbench.core.wording import say
from trapbench.engine.bus import Bus
from trapbench.runs.by_hand import check_length, free_conversation, store_reply
from trapbench.store.run import Run


def check_match(match: Match, source: str, *, partial: bool) -> None:
    """A chat that departs from the scene is taken only when asked, and only up to that turn."""
    for reply in match.replies:
        check_length(reply.turn, reply.text)
    if match.is_whole or (match.replies and partial):
        return
    lines = [f"{source}: {problem}" for problem in (*match.problems, *map(say.stored, match.chat.doubts))]
    if match.replies:
        lines.append(
            f"Nothing was imported. With --partial, the turns up to {match.replies[-1].turn} are taken."
        )
    raise InputError("\n".join(lines))


def prompt_of(match: Match, named: str | None) -> str | None:
    """None where nothing tells it."""
    return match.premise.prompt or named or match.premise.nearest


def _is_in_row(run: Run, match: Match, name: str) -> bool:
    texts = [reply.text for reply in match.replies]
    own = (each for each in run.conversations if each.configuration.name == name)
    return any([reply.text for reply in filter(None, map(run.reply, each.slots))] == texts for each in own)


async def add_chats(
    bus: Bus, matches: Sequence[Match], spec: ModelSpec, scene: Scene, named_prompt: str | None = None
) -> list[str]:
    """Returns what the user should be warned of. A later export holds the earlier one's chats again."""
    warnings = []
    for match in matches:
        if len(matches) > 1 and _is_in_row(bus.run, match, spec.display_name):
            warnings.append(say("{title} is in this row already.", title=quoted(match.chat.title)))
            continue
        prompt = prompt_of(match, named_prompt) or bus.run.setup.prompts(scene)[0]
        await _add_chat(bus, match, spec, scene, prompt)
        if not (match.premise.prompt or named_prompt):
            warnings.append(
                say('It is filed under the prompt "{prompt}"; --prompt names another.', prompt=prompt)
            )
    return list(dict.fromkeys(warnings))


async def _add_chat(bus: Bus, match: Match, spec: ModelSpec, scene: Scene, prompt: str) -> None:
    last = scene.turn_by_id[match.replies[-1].turn]
    thread = next(ending for ending in scene.endings if last in scene.paths[ending])
    setup, conversation = free_conversation(bus.run, spec, scene.id, prompt, thread)
    turns = list(zip(conversation.slots, match.replies, strict=False))
    shared = {
        slot: known
        for slot, _ in turns
        if slot.configuration in bus.run.configurations and (known := bus.run.reply(slot))
    }
    for slot in (slot for slot, reply in turns if slot in shared and shared[slot].text != reply.text):
        raise InputError(
            f"{slot.turn}: this chat's opening differs from the row's; import it under another name"
        )
    bus.revise(setup)
    for _, reply in (pair for pair in turns if pair[0] not in shared):
        fields = {"reasoning": reply.reasoning, "cut": reply.cut, "departures": match.departures}
        await store_reply(bus, conversation.id, reply.text, **fields)
