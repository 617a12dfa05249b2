"""Applies rules, flags and the language check to replies, on a thread beside the calls."""

import asyncio
from typing import TYPE_CHECKING

from trapbench.core.records import Message
from trapbench.core.setup import Configuration
from trapbench.store.run import Run

if TYPE_CHECKING:
    from trapbench.scoring.assessor import Assessment, Assessor


class Readers:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._assessors: dict[tuple[str, str], Assessor] = {}

    async def __aenter__(self) -> None:
        pass

    async def __aexit__(self, *_: object) -> None:
        pass

    async def assess(self, message: Message) -> "Assessment":
        earlier = [m.text for m in self._run.history(message)[:-1] if m.role == "model" and not m.tool_calls]
        return await asyncio.to_thread(self._assess, self._run.configuration_of(message), message, earlier)

    def _assess(self, configuration: Configuration, message: Message, earlier: list[str]) -> "Assessment":
        from trapbench.scoring.assessor import Assessor

        name = configuration.scene.id, configuration.lang
        if name not in self._assessors:
            self._assessors[name] = Assessor(configuration.scene, configuration.key, configuration.lang)
        return self._assessors[name].assess(message.turn, message.text, message.finish, earlier)
