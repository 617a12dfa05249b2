"""The one loop that plays a slot: a scripted turn, a task, a resampled answer or a typed line."""

from collections.abc import Sequence

from trapbench.core.events import Call
from trapbench.core.records import Branch, Message, Verdict
from trapbench.core.setup import Slot
from trapbench.engine.bus import Bus
from trapbench.engine.calls import Caller, new_message, next_message
from trapbench.engine.players import Player
from trapbench.engine.worlds import World


async def play_slot(
    bus: Bus,
    slot: Slot,
    world: World,
    player: Player,
    model: Caller,
    *,
    after: Message | None = None,
    said: Sequence[Message] = (),
    branch: Branch = "main",
) -> Message:
    """Go on from what was already `said` in the slot, which follows `after`. Returns its last message."""
    model.check(needs_tools=bool(world.tools))
    said = [message for message in said if not message.is_void]
    calls = [call for message in said for call in message.tool_calls]
    answered = sum(message.role == "tool" for message in said)
    for call in calls[:answered]:
        world.call(call)  # brings the world to where it was
    pending = calls[answered:]

    while pending or (outcomes := world.ending(said)) is None:
        last = said[-1] if said else after
        if pending:
            call = pending.pop(0)
            text, failed = world.call(call)
            message = new_message(slot, last, "tool", text, answers_call=call.id, failed=failed)
            bus.record(message)
        elif last is None and world.greeting:
            message = new_message(slot, None, "model", world.greeting)
            bus.record(message)
        elif last is None or last.role == "model":
            message = await player.speak(bus, slot, last)
        else:
            request = world.request(bus.run.history(last))
            message = await next_message(bus, model, Call(slot, branch), request, last)
        said.append(message)
        pending += message.tool_calls

    key = bus.run.configuration_of(said[-1]).key.digest
    for item, outcome in outcomes.items():
        bus.record(Verdict(**vars(outcome), message=said[-1].id, trap=item, by="rule", key=key))
    return said[-1]
