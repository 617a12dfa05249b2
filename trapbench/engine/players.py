"""Plays conversations whose player is a script."""

import asyncio
from collections import defaultdict

from trapbench.core.errors import CallFailedError
from trapbench.core.events import Call
from trapbench.core.records import Message
from trapbench.core.setup import Configuration, Conversation, Slot
from trapbench.engine.bus import Bus
from trapbench.engine.calls import Caller, as_chat, derive_seed, new_message
from trapbench.models.protocol import Request
from trapbench.store.run import Run, slot_of


def request_after(run: Run, question: Message, seed: int, conversation: str) -> Request:
    row = run.configurations[question.configuration]
    return Request(
        row.scene.prompts[row.prompt], as_chat(run.history(question)), row.level, seed, conversation
    )


def players_turn(bus: Bus, row: Configuration, slot: Slot, parent: Message | None) -> Message:
    """The script's message in this slot, stored once however often it is answered."""
    if stored := bus.run.in_slot(slot):
        return stored[0]
    question = new_message(slot, parent, "player", row.scene.turn_by_id[slot.turn].text)
    bus.record(question)
    return question


class ScriptPlayer:
    def __init__(self, bus: Bus, caller: Caller) -> None:
        self._bus = bus
        self._caller = caller
        self._turn_locks: dict[Slot, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._failed: dict[Slot, CallFailedError] = {}

    async def play(self, conversation: Conversation) -> None:
        """Whichever conversation first reaches a shared turn plays it, and the others wait."""
        reply = None
        for slot in conversation.slots:
            async with self._turn_locks[slot]:
                reply = self._bus.run.reply(slot) or await self._play_turn(conversation, slot, reply)

    async def _play_turn(self, conversation: Conversation, slot: Slot, parent: Message | None) -> Message:
        if slot in self._failed:
            raise self._failed[slot]
        self._caller.check()
        run = self._bus.run
        question = players_turn(self._bus, conversation.configuration, slot, parent)
        seed = derive_seed(run.manifest.seed, slot.configuration, slot.sample)
        try:
            return await self._caller.speak(
                Call(slot), request_after(run, question, seed, conversation.id), question
            )
        except CallFailedError as error:
            self._failed[slot] = error
            raise

    async def resample(self, question: Message, take: str) -> None:
        run = self._bus.run
        request = request_after(
            run, question, derive_seed(run.manifest.seed, question.id, take), f"{question.id}|{take}"
        )
        await self._caller.speak(Call(slot_of(question), "resample"), request, question)
