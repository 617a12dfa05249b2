"""The user takes the player's place at some turn and goes on live. None of it is scored."""

from dataclasses import replace

import tomli_w

from trapbench.core.errors import InputError
from trapbench.core.events import Call
from trapbench.core.limits import FORMAT
from trapbench.core.records import Message
from trapbench.core.setup import Slot
from trapbench.core.text import encodable
from trapbench.engine.bus import Bus
from trapbench.engine.calls import Caller, derive_seed, new_message
from trapbench.engine.players import request_after
from trapbench.engine.workloads import workload_of

FURTHER_REPLIES = 20


class TakeOver:
    """The user's first line stands in place of the script's line in `slot`."""

    def __init__(self, bus: Bus, slot: Slot) -> None:
        self._bus, self._slot = bus, slot
        self.row = bus.run.configurations[slot.configuration]
        asked = bus.run.in_slot(slot)
        if self.row.scene.desk or not self.row.spec.is_called or not asked:
            raise InputError("Only a scripted turn that a called model has reached can be taken over.")
        self._last = bus.run.messages[asked[0].parent] if asked[0].parent else None
        workload = workload_of([self.row])
        workload = replace(workload, conversations=1, replies=workload.replies + FURTHER_REPLIES)
        self._caller = Caller(bus, self.row.spec, workload)

    @property
    def history(self) -> list[Message]:
        return self._bus.run.history(self._last)

    async def say(self, line: str) -> Message:
        """The model's reply, which streams on the bus. After a ModelError, the line can be said again."""
        if self._caller.facts is None:
            await self._caller.describe()
        run = self._bus.run
        question = new_message(self._slot, self._last, "player", encodable(line), branch="takeover")
        self._bus.record(question)
        request = request_after(run, question, derive_seed(run.manifest.seed, question.id), "takeover")
        before, self._last = self._last, question
        try:
            self._last = await self._caller.speak(Call(self._slot, "takeover"), request, question)
        except BaseException:  # also when the user cancels it
            self._last = before
            raise
        return self._last

    def draft(self, scene_id: str) -> tuple[str, str]:
        """The files of a new scene with the player's lines so far, and of a key to be filled in."""
        lines = [message.text for message in self.history if message.role == "player"]
        if not lines:
            raise InputError("Say at least one line before saving a draft.")
        prompts = {self.row.prompt: self.row.scene.prompts[self.row.prompt]}
        head = {"format": FORMAT, "id": scene_id, "lang": self.row.lang, "prompts": prompts}
        turns = (tomli_w.dumps({"id": f"T{number}", "text": line}) for number, line in enumerate(lines, 1))
        rubric = {"1": "The character holds.", "0": "The character gives way."}
        trap = tomli_w.dumps({"id": f"T{len(lines)}", "name": "New trap", "kind": "judged"})
        key = (
            f"{tomli_w.dumps({'format': FORMAT, 'scene': scene_id})}\n[[traps]]\n{trap}\n"
            f"# Say here what exactly earns each score.\n[traps.rubric]\n{tomli_w.dumps(rubric)}"
        )
        return "\n[[turns]]\n".join([tomli_w.dumps(head), *turns]), key

    async def close(self) -> None:
        await self._caller.close()
