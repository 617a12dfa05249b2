"""Applies rules, flags and the language check to replies: in this process, or beside it when they pour in."""

import asyncio
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple, cast

from trapbench.core.errors import ModelUnavailableError
from trapbench.core.folders import cache_folder
from trapbench.core.processes.child import Child, environment_without_keys
from trapbench.core.records import Analysis, Finish, Flag, Outcome
from trapbench.core.setup import Setup
from trapbench.store.folder import LOGS
from trapbench.store.run import Run

MANY_CONVERSATIONS = 20
"""With so many at services, reading their replies would hold up their streams and the screen."""


@dataclass(frozen=True, slots=True)
class Unread:
    scene: str
    lang: str
    turn: str
    text: str
    finish: Finish
    earlier: list[str]


class Read(NamedTuple):
    """What an Assessor gives, in a type that unpickles without importing the rules."""

    flags: tuple[Flag, ...]
    language: Analysis
    outcomes: dict[str, Outcome]


class Readers:
    """One for each scene and language. They are slow to import and load, so neither happens before this."""

    def __init__(self, setup: Setup) -> None:
        from trapbench.scoring.assessor import Assessor
        from trapbench.scoring.flags.reader import FlagReader

        scenes = setup.scenes.values()
        self._scripts = {s.scene.id: Assessor(s.scene, s.key) for s in scenes if not s.scene.desk}
        desk_languages = [lang for s in scenes if s.scene.desk for lang in setup.languages(s.scene)]
        self._desks = {lang: FlagReader(lang, in_story=False) for lang in desk_languages}
        for assessor in self._scripts.values():
            assessor.load()
        for reader in self._desks.values():
            reader.load()

    def read(self, reply: Unread) -> Read:
        if assessor := self._scripts.get(reply.scene):
            found = assessor.assess(reply.turn, reply.text, reply.finish, reply.earlier)
            return Read(found.flags, found.language, found.outcomes)
        flagged = self._desks[reply.lang].read(reply.text, reply.finish, reply.earlier)
        return Read(flagged.flags, flagged.language, {})


class ReadingService:
    """If the process beside this one cannot start or dies, its work is done here."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._child: Child | None = None
        self._answers: deque[asyncio.Future[Read | None]] = deque()
        self._listening: asyncio.Task[None] | None = None
        self._here: Readers | None = None
        self._turn = asyncio.Lock()

    async def start(self) -> None:
        run = self._run
        at_services = (
            t
            for t in run.conversations
            if t.configuration.spec.is_called and not t.configuration.spec.is_local
        )
        if sum(not run.is_finished(talk) for talk in at_services) < MANY_CONVERSATIONS:
            return
        environment = environment_without_keys() | {"TRAPBENCH_CACHE": str(cache_folder().absolute())}
        try:
            self._child = await Child.start(
                f"{__name__}_process", "the scorer", run.folder / LOGS / "scorer.log", environment
            )
        except ModelUnavailableError:
            return
        self._child.send(run.setup)
        self._listening = asyncio.create_task(self._listen(self._child))

    async def _listen(self, child: Child) -> None:
        try:
            while True:
                found = cast(Read, await child.receive())
                if not (answer := self._answers.popleft()).cancelled():
                    answer.set_result(found)
        except ModelUnavailableError:
            self._child = None
            for answer in self._answers:
                if not answer.cancelled():
                    answer.set_result(None)

    async def read(self, reply: Unread) -> Read:
        if self._child:
            self._answers.append(answer := asyncio.get_running_loop().create_future())
            self._child.send(reply)
            if found := await answer:
                return cast(Read, found)
        async with self._turn:
            self._here = self._here or await asyncio.to_thread(Readers, self._run.setup)
            await asyncio.sleep(0)  # streams and keys get their turn between any two replies
            return self._here.read(reply)

    async def close(self) -> None:
        if self._listening:
            self._listening.cancel()
            await asyncio.wait([self._listening])
        if self._child:
            await self._child.stop()
