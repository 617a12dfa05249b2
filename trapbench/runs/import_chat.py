"""Adds a saved chat to a run, as a row that was run by hand."""

from trapbench.chats.matching import Match
from trapbench.core.errors import InputError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.scene import Scene
from trapbench.engine.bus import Bus
from trapbench.runs.paste import add_reply, check_length, free_conversation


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
    conversation = bus.run.conversation(free_conversation(bus, spec, scene.id, prompt, thread))
    for slot, reply in zip(conversation.slots, match.replies, strict=False):
        shared = bus.run.reply(slot)
        if shared and shared.text != reply.text:
            raise InputError(
                f"{slot.turn}: this chat's opening differs from the row's; import it under another name"
            )
        if not shared and (await add_reply(bus, conversation.id, reply.text, reply.reasoning)).is_empty:
            return [f"The reply to {slot.turn} is empty, so the turns after it were left out."]
    return [] if match.prompt else [f'It is filed under the prompt "{prompt}"; --prompt names another.']
