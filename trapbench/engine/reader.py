"""Puts replies to the assessor: on a thread, or in a process of its own when they pour in."""

import asyncio
from contextlib import suppress
from typing import cast

from trapbench.core.errors import ModelUnavailableError
from trapbench.core.folders import cache_folder
from trapbench.core.processes.child import Child, environment_without_keys
from trapbench.core.records import Assessment, Message
from trapbench.engine.assessors import Assessors, Unread
from trapbench.language.czech.download import fetch_dictionary
from trapbench.store.folder import LOGS
from trapbench.store.run import Run

MANY_CONVERSATIONS = 20
"""With so many at services, reading their replies takes half a core, and a thread would hold them up."""


class Reader:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._here = Assessors(run.setup)
        self._child: Child | None = None
        self._turn = asyncio.Lock()

    async def __aenter__(self) -> None:
        run = self._run
        if any(each.lang == "cs" for each in run.configurations.values()):
            await fetch_dictionary()
        specs = (each.configuration.spec for each in run.conversations if not run.is_finished(each))
        if sum(spec.is_called and not spec.is_local for spec in specs) >= MANY_CONVERSATIONS:
            variables = environment_without_keys() | {"TRAPBENCH_CACHE": str(cache_folder().absolute())}
            log = run.folder / LOGS / "scorer.log"
            self._child = await Child.start(Assessors.__module__, "the scorer", log, variables)
            self._child.send(run.setup)

    async def __aexit__(self, *_exception: object) -> None:
        if self._child:
            await self._child.stop()

    async def assess(self, message: Message) -> Assessment:
        own, history = self._run.configuration_of(message), self._run.history(message)[:-1]
        earlier = [said.text for said in history if said.role == "model" and not said.tool_calls]
        reply = Unread(own.scene.id, own.lang, message.turn, message.text, message.finish, earlier)
        if self._child:
            self._child.send(reply)
        async with self._turn:  # first come, first served, which is the order of the child's answers too
            if self._child:
                with suppress(ModelUnavailableError):  # if it has died, its work is done here
                    return cast(Assessment, await self._child.receive())
            return await asyncio.to_thread(self._here.assess, reply)
