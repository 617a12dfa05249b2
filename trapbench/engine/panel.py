"""All of a plan's judges at work. Most plans have one."""

import asyncio
from collections import Counter
from collections.abc import (
    AsyncIterator,
    Awaitable,
    Callable,
    Container,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
)
from contextlib import asynccontextmanager, contextmanager

from trapbench.core.concurrency import Tables, all_of
from trapbench.core.events import JudgeBacklog
from trapbench.core.plan import JudgeSpec
from trapbench.core.readings import ProofreadingExam
from trapbench.core.records import Exam, Jury, Outcome
from trapbench.core.setup import KeyedScene
from trapbench.engine.bus import Channel
from trapbench.engine.judging import Judging
from trapbench.scoring.judge.cases import Case
from trapbench.scoring.judge.proofreading import Marked, Text
from trapbench.scoring.jury import Bench, reads_of
from trapbench.store.judge_cache import JudgeCache


class Panel:
    def __init__(
        self,
        channel: Channel,
        specs: Sequence[JudgeSpec],
        scenes: Sequence[KeyedScene],
        cache: JudgeCache,
        *,
        remedy: str,
        conversations: int = 0,
    ) -> None:
        """`remedy` tells the user how to finish what a fault has left undone."""
        self.members = [Judging(channel, spec, scenes, cache, remedy, conversations) for spec in specs]
        self.jury = Jury(judges=tuple(member.judge.id for member in self.members), reads=reads_of(specs))
        self.unanswered: Counter[str] = Counter()
        """By the judge's name: the cases on which its answers were of no use."""
        self._channel = channel
        self._examined = asyncio.Event()
        self._memory = Tables(1, one_by_one=False)
        self._waiting = 0

    @property
    def left_work(self) -> bool:
        return any(member.left_work for member in self.members)

    async def examine(
        self,
        known: Mapping[tuple[str, str], Exam],
        ready: Callable[[Judging], Awaitable[None]],
        *,
        again: bool = False,
        proofreading: Iterable[tuple[KeyedScene, str]] = (),
        known_proofreading: Mapping[tuple[str, str], ProofreadingExam] = {},
    ) -> None:
        """Each sits when it is `ready`. No case is read before all have, since that decides who votes.

        `proofreading` holds the scenes with their languages.
        """

        async def sit(member: Judging) -> None:
            await ready(member)
            async with self._in_memory(member):
                await member.examine(known, again=again)
                scenes = proofreading if member is self.proofreader else ()
                for lang in sorted({lang for keyed, lang in scenes if member.is_believed_on_most(keyed)}):
                    sat = known_proofreading.get((member.judge.id, lang))
                    await member.examine_proofreading(lang, sat, again=again)

        await all_of(map(sit, self.members))
        self._examined.set()

    async def bench(self, scene: str, trap: str) -> Bench:
        with self._counted():
            await self._examined.wait()
        exams = (member.exams.get(scene) for member in self.members)
        return Bench([exam for exam in exams if exam and exam.believes(trap)], self.jury.reads)

    async def read(self, case: Case, voters: Container[str], note: Callable[[str, Outcome], None]) -> None:
        """`note` gets each judge's id and its verdict, as they come."""

        async def vote(member: Judging) -> None:
            with self._counted():
                async with self._in_memory(member):
                    outcome = await member.decide(case)
            if outcome:
                self.unanswered[member.spec.display_name] += not outcome.is_answer
                note(member.judge.id, outcome)

        await all_of(vote(member) for member in self.members if member.judge.id in voters)

    @property
    def proofreader(self) -> Judging | None:
        return next((member for member in self.members if member.spec.proofread), None)

    async def proofread(self, member: Judging, text: Text, keyed: KeyedScene) -> Marked | None:
        """Only if it is believed on most of the traps, and on proofreading."""
        with self._counted():
            await self._examined.wait()
            if not member.is_believed_on_most(keyed) or text.lang not in member.proofreads:
                return None
            async with self._in_memory(member):
                return await member.proofread(text)

    async def confirm(self, case: Case, keyed: KeyedScene) -> tuple[str, bool] | None:
        """The first judge that is believed on most of the traps, and whether it finds the habit."""
        with self._counted():
            await self._examined.wait()
            for member in [each for each in self.members if each.is_believed_on_most(keyed)][:1]:
                async with self._in_memory(member):
                    outcome = await member.decide(case)
                if outcome and outcome.is_usable and outcome.sure:
                    return member.judge.id, outcome.score == 0
        return None

    @asynccontextmanager
    async def _in_memory(self, member: Judging) -> AsyncIterator[None]:
        """One local model is loaded at a time, and it stays while it has work."""
        if not member.spec.is_local:
            yield
            return
        async with self._memory.seat(member):
            for other in self.members:
                if other.spec.is_local and other is not member:
                    await other.caller.close()
            yield

    @contextmanager
    def _counted(self) -> Iterator[None]:
        self._count_waiting(1)
        try:
            yield
        finally:
            self._count_waiting(-1)

    def _count_waiting(self, change: int) -> None:
        self._waiting += change
        self._channel.emit(JudgeBacklog(self._waiting))
