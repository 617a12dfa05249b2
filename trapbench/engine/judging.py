"""The judge's work in a run: its exam, the traps that it reads, and proofreading."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from trapbench.core.concurrency import all_of
from trapbench.core.errors import ModelError
from trapbench.core.key import Trap
from trapbench.core.plan import JudgeSpec
from trapbench.core.records import JudgeUsage, Message, Verdict
from trapbench.core.setup import KeyedScene
from trapbench.engine.bus import Bus
from trapbench.engine.calls import Caller
from trapbench.models.protocol import Reply, Request
from trapbench.scoring.judge.cases import case_in_run
from trapbench.scoring.judge.exam import exam_result, exam_weakness, sit_exam
from trapbench.scoring.judge.judge import Judge, judge_fault, judge_workload
from trapbench.scoring.judge.proofreading import proofread
from trapbench.scoring.standing import is_believed, standing
from trapbench.store.folder import JUDGE_CALLS
from trapbench.store.judge_cache import JudgeCache

T = TypeVar("T")
FEWEST_AT_ONCE, MOST_AT_ONCE, LOCAL_AT_ONCE = 64, 512, 8


class Judging:
    def __init__(self, bus: Bus, spec: JudgeSpec) -> None:
        run = bus.run
        self._bus = bus
        self._scenes = list(run.setup.scenes.values())
        # Left to itself, the judge keeps pace with all the conversations.
        usual = min(max(2 * len(run.conversations), FEWEST_AT_ONCE), MOST_AT_ONCE)
        at_once = spec.concurrency or (LOCAL_AT_ONCE if spec.is_local else usual)
        self._examined = asyncio.Event()
        self.caller = Caller(bus, spec, judge_workload(spec, self._scenes, at_once), at_once)
        self.judge = Judge(spec, self._ask, JudgeCache(run.folder / JUDGE_CALLS))
        self.left_work = False
        """A fault kept the judge from some of its work."""

    async def examine(self) -> None:
        """No reply is judged before this has ended."""
        await all_of(self._examine(keyed) for keyed in self._scenes)
        self._examined.set()

    async def _examine(self, keyed: KeyedScene) -> None:
        known = self._bus.run.exams.get((self.judge.id, keyed.key.digest))
        if known and known.trusted == self.judge.spec.trust:
            exam = known
        elif sat := await self._guarded(sit_exam(self.judge, keyed)):
            exam = sat
            self._bus.record(exam)
        else:
            return
        tell = self._bus.say if exam.believed else self._bus.warn
        tell(f"The judge {self.judge.spec.display_name} {exam_result(exam)}.")
        if exam.passed and (weakness := exam_weakness(keyed.key)):
            self._bus.warn(f"{keyed.scene.id}: {weakness}")

    async def _ask(self, request: Request) -> Reply:
        reply = await self.caller.ask(request)
        self._bus.record(JudgeUsage(judge=self.judge.id, usage=reply.making.usage))
        return reply

    async def _guarded(self, work: Awaitable[T]) -> T | None:
        try:
            return await work
        except ModelError as error:
            self.left_work = True
            self._bus.warn(f"{judge_fault(self.judge.spec, error)} `trapbench score RUN` finishes its work.")
            return None

    async def _may_read(self, message: Message) -> bool:
        await self._examined.wait()
        run = self._bus.run
        return is_believed(run, self.judge.id, run.configurations[message.configuration].key.digest)

    async def decide(self, message: Message, trap: Trap, trap_id: str) -> None:
        run = self._bus.run
        if not await self._may_read(message):
            return
        given = standing(run, message, trap_id).judge
        if given and given.who == self.judge.id:
            return
        outcome = await self._guarded(self.judge.decide(case_in_run(run, message, trap)))
        if outcome is None:
            return
        key = run.configurations[message.configuration].key.digest
        verdict = Verdict(
            **vars(outcome), message=message.id, trap=trap_id, by="judge", who=self.judge.id, key=key
        )
        now = standing(run, message, trap_id)
        if verdict != (now.unusable or now.judge):
            self._bus.record(verdict)

    def wants_to_proofread(self, message: Message) -> bool:
        done = self._bus.run.proofreadings.get(message.id)
        chosen = self.judge.spec.proofread >= max(message.sample, 1) and message.branch == "main"
        return chosen and not message.is_empty and not (done and done.judge == self.judge.id)

    async def proofread(self, message: Message) -> None:
        if await self._may_read(message):
            lang = self._bus.run.configurations[message.configuration].lang
            if marked := await self._guarded(proofread(self.judge, message, lang)):
                self._bus.record(marked)
