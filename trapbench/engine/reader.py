"""Puts replies to the assessor: on a thread, or in a process of its own when they pour in."""

import asyncio
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, cast

from trapbench.core.errors import ModelUnavailableError
from trapbench.core.folders import cache_folder
from trapbench.core.processes.child import Child, environment_without_keys
from trapbench.core.processes.parent import Parent, serve
from trapbench.core.records import Assessment, Finish, Message
from trapbench.core.setup import Setup
from trapbench.language.czech import dictionary
from trapbench.store.folder import LOGS
from trapbench.store.run import Run

if TYPE_CHECKING:
    from trapbench.scoring.assessor import Assessor

MANY_CONVERSATIONS = 20
"""With so many at services, reading their replies takes half a core, and a thread would hold them up."""


class Unread(NamedTuple):
    scene: str
    lang: str
    turn: str
    text: str
    finish: Finish
    earlier: list[str]


class Assessors:
    """One for each scene and language. They are slow to import, so that waits until one is needed."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self.of = cache(self._make)

    def _make(self, scene: str, lang: str) -> "Assessor":
        from trapbench.scoring.assessor import Assessor

        keyed = self._setup.scenes[scene]
        return Assessor(keyed.scene, keyed.key, lang, self._setup.plan.stock_phrases)

    def assess(self, reply: Unread) -> Assessment:
        return self.of(reply.scene, reply.lang).assess(reply.turn, reply.text, reply.finish, reply.earlier)


class Reader:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._here = Assessors(run.setup)
        self._child: Child | None = None
        self._turn = asyncio.Lock()

    async def __aenter__(self) -> None:
        run = self._run
        if any(each.lang == "cs" for each in run.configurations.values()):
            await dictionary.fetch()
        specs = (each.configuration.spec for each in run.conversations if not run.is_finished(each))
        if sum(spec.is_called and not spec.is_local for spec in specs) >= MANY_CONVERSATIONS:
            variables = environment_without_keys() | {"TRAPBENCH_CACHE": str(cache_folder().absolute())}
            log = run.folder / LOGS / "scorer.log"
            self._child = await Child.start(__name__, "the scorer", log, variables)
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


def _work(parent: Parent) -> None:
    setup: Setup = parent.inbox.get()
    assessors = Assessors(setup)
    for configuration in setup.configurations():
        assessors.of(configuration.scene.id, configuration.lang).load()
    while True:
        parent.send(assessors.assess(parent.inbox.get()))


if __name__ == "__main__":
    serve(_work, niceness=10)  # a verdict can wait for a moment, and the next turn should not
