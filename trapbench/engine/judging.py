"""A judge at work, in a run or on loose replies: its exam, the cases that it reads, and proofreading."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeVar

from trapbench.core.concurrency import all_of
from trapbench.core.errors import ModelError
from trapbench.core.events import JudgeBacklog
from trapbench.core.plan import JudgeSpec
from trapbench.core.records import Exam, JudgeUsage, Message, Outcome, Proofreading
from trapbench.core.setup import KeyedScene
from trapbench.core.wording import ENGLISH
from trapbench.engine.bus import Channel
from trapbench.engine.calls import Caller
from trapbench.models.protocol import Reply, Request
from trapbench.scoring.judge.cases import Case
from trapbench.scoring.judge.exam import exam_sentence, exam_weakness, sit_exam
from trapbench.scoring.judge.judge import Judge, judge_workload
from trapbench.scoring.judge.proofreading import proofread
from trapbench.store.judge_cache import JudgeCache

T = TypeVar("T")

FEWEST_AT_ONCE, MOST_AT_ONCE, LOCAL_AT_ONCE = 64, 512, 8


class Judging:
    """A judge that is not believed, or cannot be reached, answers None."""

    def __init__(
        self,
        channel: Channel,
        spec: JudgeSpec,
        scenes: Sequence[KeyedScene],
        cache: JudgeCache,
        *,
        remedy: str,
        conversations: int = 0,
    ) -> None:
        """`remedy` tells the user how to finish what a fault has left undone."""
        # Left to itself, the judge keeps pace with all the conversations.
        usual = min(max(2 * conversations, FEWEST_AT_ONCE), MOST_AT_ONCE)
        at_once = spec.concurrency or (LOCAL_AT_ONCE if spec.is_local else usual)
        self.caller = Caller(channel, spec, judge_workload(spec, scenes, at_once), at_once)
        self.judge = Judge(spec, self._ask, cache)
        self.left_work = False
        """A fault kept the judge from some of its work."""
        self._channel, self._scenes, self._remedy = channel, scenes, remedy
        self._examined = asyncio.Event()
        self._believed: set[str] = set()
        """By scene."""
        self._waiting = 0

    async def examine(self, known: Mapping[tuple[str, str], Exam]) -> None:
        """`known` is by judge and key. No case is read before this has ended."""
        await all_of(
            self._examine(keyed, known.get((self.judge.id, keyed.key.digest))) for keyed in self._scenes
        )
        self._examined.set()

    async def _examine(self, keyed: KeyedScene, exam: Exam | None) -> None:
        if exam is None or exam.trusted != self.judge.spec.trust:
            if (exam := await self._guarded(sit_exam(self.judge, keyed))) is None:
                return
            self._channel.record(exam)
        if exam.believed:
            self._believed.add(keyed.scene.id)
        tell = self._channel.say if exam.believed else self._channel.warn
        tell(exam_sentence(exam, ENGLISH))
        if exam.passed and (weakness := exam_weakness(keyed.key)):
            self._channel.warn(f"{keyed.scene.id}: {weakness}")

    async def decide(self, case: Case) -> Outcome | None:
        return await self._if_believed(case.scene, lambda: self.judge.decide(case))

    async def proofread(self, message: Message, scene: str, lang: str) -> Proofreading | None:
        return await self._if_believed(scene, lambda: proofread(self.judge, message, lang))

    async def _if_believed(self, scene: str, work: Callable[[], Awaitable[T]]) -> T | None:
        self._count_waiting(1)
        try:
            await self._examined.wait()
            return await self._guarded(work()) if scene in self._believed else None
        finally:
            self._count_waiting(-1)

    def _count_waiting(self, change: int) -> None:
        self._waiting += change
        self._channel.emit(JudgeBacklog(self._waiting))

    async def _guarded(self, work: Awaitable[T]) -> T | None:
        try:
            return await work
        except ModelError as error:
            self.left_work = True
            name = self.judge.spec.display_name
            self._channel.warn(f"The judge {name}: {str(error).rstrip('.')}. {self._remedy}")
            return None

    async def _ask(self, request: Request) -> Reply:
        reply = await self.caller.ask(request)
        self._channel.record(JudgeUsage(judge=self.judge.id, usage=reply.making.usage))
        return reply
