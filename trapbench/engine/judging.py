"""One judge at work, in a run or on loose replies: its exam, the cases that it reads, and proofreading."""

from collections.abc import Awaitable, Mapping, Sequence
from typing import TypeVar

from trapbench.core.concurrency import Tables, all_of
from trapbench.core.errors import ModelError
from trapbench.core.plan import JudgeSpec
from trapbench.core.readings import ProofreadingExam
from trapbench.core.records import Exam, JudgeUsage, Outcome
from trapbench.core.setup import KeyedScene
from trapbench.core.wording import say
from trapbench.engine.bus import Channel
from trapbench.engine.calls import Caller
from trapbench.models.protocol import Reply, Request
from trapbench.scoring.judge.cases import Case
from trapbench.scoring.judge.exam import NoResultError, exam_sentence, exam_weaknesses, sit_exam
from trapbench.scoring.judge.judge import Judge, judge_workload
from trapbench.scoring.judge.proofreading import Marked, Text, proofread
from trapbench.scoring.judge.proofreading_exam import paper, proofreading_sentence, sit_proofreading_exam
from trapbench.store.judge_cache import JudgeCache

T = TypeVar("T")

FEWEST_AT_ONCE, MOST_AT_ONCE, LOCAL_AT_ONCE = 64, 512, 8


def must_sit(exam: Exam | None, spec: JudgeSpec, *, again: bool = False) -> bool:
    """With `again`, also unless it has passed on every trap."""
    if exam is None or exam.trusted != spec.trust:
        return True
    has_no_result = any(marks.passed is None for marks in exam.traps.values())
    return not exam.trusted and (has_no_result or (again and not (exam.passed and exam.traps)))


def must_sit_proofreading(exam: ProofreadingExam | None, spec: JudgeSpec, lang: str, *, again: bool) -> bool:
    return not spec.trust and bool(paper(lang)) and (exam is None or (again and not exam.passed))


class Judging:
    """A judge that cannot be reached answers None."""

    def __init__(
        self,
        channel: Channel,
        spec: JudgeSpec,
        scenes: Sequence[KeyedScene],
        cache: JudgeCache,
        remedy: str,
        conversations: int,
    ) -> None:
        # Left to itself, the judge keeps pace with all the conversations.
        usual = min(max(2 * conversations, FEWEST_AT_ONCE), MOST_AT_ONCE)
        at_once = spec.concurrency or (LOCAL_AT_ONCE if spec.is_local else usual)
        self.spec = spec
        self.caller = Caller(channel, spec, judge_workload(spec, scenes, at_once), at_once)
        self.judge = Judge(spec, self._ask, cache)
        self.exams: dict[str, Exam] = {}
        """By scene."""
        self.proofreads: set[str] = set()
        """The languages in which its proofreading is believed."""
        self.left_work = False
        """A fault kept the judge from some of its work."""
        self._channel, self._scenes, self._remedy = channel, scenes, remedy
        self._conversations = Tables(at_once, one_by_one=True)

    async def examine(self, known: Mapping[tuple[str, str], Exam], *, again: bool) -> None:
        """`known` is by judge and key."""
        await all_of(
            self._examine(keyed, known.get((self.judge.id, keyed.key.digest)), again)
            for keyed in self._scenes
        )

    async def _examine(self, keyed: KeyedScene, exam: Exam | None, again: bool) -> None:
        if must_sit(exam, self.spec, again=again):
            try:
                sat = await sit_exam(self.judge, keyed)
            except (ModelError, NoResultError) as error:
                # With no new result, the last one stands.
                self._warn(error)
                self.left_work |= not (exam and exam.passed)
            else:
                if sat != exam:
                    self._channel.record(sat)
                exam = sat
        if exam is None:
            return
        self.exams[keyed.scene.id] = exam
        self.left_work |= must_sit(exam, self.spec)
        tell = self._channel.say if exam.passed or exam.trusted else self._channel.warn
        tell(exam_sentence(exam, say))
        for weakness in exam_weaknesses(keyed.key) if exam.passed else ():
            self._channel.warn(f"{keyed.scene.id}: {weakness}")

    async def decide(self, case: Case) -> Outcome | None:
        """A conversation's cases go in turn, so that each finds its history in the server's cache."""
        async with self._conversations.seat(case.conversation or object()):
            return await self._guarded(self.judge.decide(case))

    async def examine_proofreading(self, lang: str, known: ProofreadingExam | None, *, again: bool) -> None:
        """In a language that has no exam, its exam on the traps must do."""
        exam = known
        if must_sit_proofreading(known, self.spec, lang, again=again):
            exam = await self._guarded(sit_proofreading_exam(self.judge, lang))
            if exam and exam != known:
                self._channel.record(exam)
        if self.spec.trust or not paper(lang) or (exam and exam.passed):
            self.proofreads.add(lang)
        if exam and not self.spec.trust:
            (self._channel.say if exam.passed else self._channel.warn)(proofreading_sentence(exam, say))

    def is_believed_on_most(self, keyed: KeyedScene) -> bool:
        exam = self.exams.get(keyed.scene.id)
        return exam is not None and exam.believes_most(keyed.key.trap_by_id)

    async def proofread(self, text: Text) -> Marked | None:
        return await self._guarded(proofread(self.judge, text))

    async def _guarded(self, work: Awaitable[T]) -> T | None:
        try:
            return await work
        except (ModelError, NoResultError) as error:
            self.left_work = True
            self._warn(error)
            return None

    def _warn(self, error: Exception) -> None:
        self._channel.warn(
            say(
                "The judge {judge}: {error}. {remedy}",
                judge=self.spec.display_name,
                error=str(error).rstrip("."),
                remedy=self._remedy,
            )
        )

    async def _ask(self, request: Request) -> Reply:
        reply = await self.caller.ask(request)
        self._channel.record(
            JudgeUsage(judge=self.judge.id, usage=reply.making.usage, served_by=reply.making.served_by)
        )
        return reply
