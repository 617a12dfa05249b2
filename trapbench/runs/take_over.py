"""The user takes the player's place at some turn and goes on live. None of it is scored."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

import tomli_w

from trapbench.core.errors import InputError, ModelUnavailableError
from trapbench.core.limits import FORMAT
from trapbench.core.records import Message
from trapbench.core.setup import Configuration, Slot
from trapbench.engine.bus import Bus
from trapbench.engine.calls import Caller, derive_seed
from trapbench.engine.forecast import workload_of
from trapbench.engine.loop import play_slot
from trapbench.engine.players import TypedPlayer
from trapbench.engine.worlds import PlainWorld
from trapbench.runs.resample import can_be_played_again
from trapbench.store.run import Run

FURTHER_REPLIES = 20


def starting_point(run: Run, slot: Slot) -> Message | None:
    """The message after which the user's first line stands, in place of the script's line in `slot`."""
    asked = run.in_slot(slot)
    if not (asked and can_be_played_again(run.configurations[slot.configuration])):
        raise InputError("Only a scripted turn that a called model has reached can be taken over.")
    return run.messages[asked[0].parent] if asked[0].parent else None


class TakeOver:
    """Keeps the model ready from one line to the next, until it is closed."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._model: Caller | None = None

    async def say(self, slot: Slot, after: Message | None, line: str) -> Message:
        """The model's reply, which streams on the bus. After a ModelError, the line can be said again."""
        configuration = self._bus.run.configurations[slot.configuration]
        world = PlainWorld(configuration, derive_seed(secrets.token_hex()), "takeover")
        model = self._model or await self._open(configuration)
        try:
            return await play_slot(
                self._bus, slot, world, TypedPlayer(line), model, after=after, branch="takeover"
            )
        except ModelUnavailableError:
            await self.close()  # the outage may be over by the next line
            raise

    async def _open(self, configuration: Configuration) -> Caller:
        workload = workload_of([configuration])
        workload = replace(workload, conversations=1, replies=workload.replies + FURTHER_REPLIES)
        self._model = model = Caller(self._bus, configuration.spec, workload)
        await model.describe()
        return model

    async def close(self) -> None:
        model, self._model = self._model, None
        if model:
            await model.close()


def scene_draft(configuration: Configuration, history: Sequence[Message], scene_id: str) -> tuple[str, str]:
    """The files of a new scene with the player's lines so far, and of a key to be filled in."""
    lines = [message.text for message in history if message.role == "player"]
    if not lines:
        raise InputError("Say at least one line before saving a draft.")
    prompts = {configuration.prompt: configuration.scene.prompts[configuration.prompt]}
    opening = configuration.scene.model_dump(
        mode="json", include={"character", "player", "greeting", "opening"}, exclude_defaults=True
    )
    head = {"format": FORMAT, "id": scene_id, "lang": configuration.lang, **opening, "prompts": prompts}
    turns = (tomli_w.dumps({"id": f"T{number}", "text": line}) for number, line in enumerate(lines, 1))
    rubric = {"1": "The character holds.", "0": "The character gives way."}
    trap = tomli_w.dumps({"id": f"T{len(lines)}", "name": "New trap", "kind": "judged"})
    key = (
        f"{tomli_w.dumps({'format': FORMAT, 'scene': scene_id})}\n[[traps]]\n{trap}\n"
        f"# Say here what exactly earns each score.\n[traps.rubric]\n{tomli_w.dumps(rubric)}"
    )
    return "\n[[turns]]\n".join([tomli_w.dumps(head), *turns]), key
