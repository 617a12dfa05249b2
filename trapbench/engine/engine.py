"""Plays whatever a run still lacks: every configuration times every sample, side by side."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from trapbench.core.concurrency import all_of
from trapbench.core.errors import CallFailedError, ModelUnavailableError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.records import Failure, Message
from trapbench.core.setup import Configuration, Conversation, Slot
from trapbench.engine.bus import Bus
from trapbench.engine.calls import Caller
from trapbench.engine.forecast import estimate
from trapbench.engine.judging import Judging
from trapbench.engine.players import ScriptPlayer
from trapbench.engine.scorer import Scorer
from trapbench.engine.workloads import at_once, workload_of
from trapbench.engine.worlds import DeskConversation, desk_of, fixed_text
from trapbench.scoring.checks import CODE_WARNING
from trapbench.store.run import slot_of

PRICE_WAIT_SECONDS = 3


@dataclass(frozen=True)
class Work:
    """What the engine is to do besides scoring, which it always does."""

    conversations: bool = True
    resamples: bool = True
    rescore: bool = False
    """Apply the rules again to replies that already have their verdicts."""
    run_code: bool = False
    """Only the user can set this, on the command line or in the app; no file can."""


class Engine:
    """Cancel `run` to stop. All that was finished is on disk, and a new Engine goes on from there."""

    def __init__(self, bus: Bus, work: Work) -> None:
        self._bus, self._run, self._work = bus, bus.run, work
        plan = self._run.setup.plan
        specs = [spec for spec in plan.models if spec.is_called and self._has_work(spec)]
        self._desk = desk_of(self._run.setup) if specs else None
        desk_text = fixed_text(self._desk) if self._desk else ""
        resamples = sum(self._run.resamples.values())
        self._callers = [
            Caller(bus, spec, workload_of(self._rows(spec), desk_text, resamples)) for spec in specs
        ]
        self._customer = None
        if self._desk and plan.player:
            desk_rows = [row for row in self._run.configurations.values() if row.scene.desk]
            workload = replace(workload_of(desk_rows, self._desk.policy), levels=(plan.player.level,))
            self._customer = Caller(bus, plan.player, workload, plan.player.concurrency)
        self._judging = Judging(bus, plan.judge) if plan.judge else None
        self._scorer = Scorer(bus, self._judging, afresh=work.rescore, run_code=work.run_code)
        self._local_memory = asyncio.Lock()
        self._described: dict[Caller, asyncio.Task[None]] = {}
        self._stopped: set[str] = set()

    @property
    def judge_calls_waiting(self) -> int:
        return self._scorer.waiting

    @property
    def _all_callers(self) -> list[Caller]:
        serving = (self._customer, self._judging and self._judging.caller)
        return [*self._callers, *(caller for caller in serving if caller)]

    async def run(self) -> bool:
        """True if nothing is left that `resume` would try again."""
        self._bus.forget_warnings()
        self._bus.listeners.append(self._scorer.hear)
        if self._work.run_code:
            self._bus.warn(CODE_WARNING)
        try:
            await all_of([self._scorer.work(), self._play()], beside=self._bus.writer.keep_synced())
        finally:
            self._bus.listeners.remove(self._scorer.hear)
            for task in self._described.values():
                task.cancel()
            await asyncio.gather(*self._described.values(), return_exceptions=True)
            await asyncio.gather(*(caller.close() for caller in self._all_callers))
        unplayed = any(self._has_work(caller.spec) for caller in self._callers)
        return not unplayed and not (self._judging and self._judging.left_work)

    async def _play(self) -> None:
        announce = bool(self._callers) and self._work.conversations
        if announce:
            self._bus.say(estimate(self._run.setup, {}, self._run).work_line)
        self._described = {
            caller: asyncio.create_task(self._describe(caller)) for caller in self._all_callers
        }
        if announce:
            await self._announce_cost()
        local = [caller for caller in self._callers if caller.spec.is_local]
        remote = [self._play_model(caller) for caller in self._callers if not caller.spec.is_local]
        await all_of([*remote, self._play_local_models_and_examine(local)])
        self._scorer.no_more_replies()

    async def _announce_cost(self) -> None:
        if asking := [task for caller, task in self._described.items() if not caller.spec.is_local]:
            await asyncio.wait(asking, timeout=PRICE_WAIT_SECONDS)
        facts = {caller.spec.display_name: caller.facts for caller in self._all_callers if caller.facts}
        self._bus.say(f"Estimated cost: {estimate(self._run.setup, facts, self._run).cost_text}.")

    async def _describe(self, caller: Caller) -> None:
        await caller.describe()
        name = caller.spec.display_name
        if caller not in self._callers or caller.facts is None:
            return
        facts, known = caller.facts.model_copy(update={"name": name}), self._run.facts.get(name)
        if self._run.has_replies(name):
            # Rows that were played are neither merged nor split.
            facts = facts.model_copy(update={"reasons": known.reasons if known else None})
        if facts == known:
            return
        self._bus.record(facts)
        if facts.reasons is False and len(caller.spec.reasoning) > 1:
            self._bus.say(f"{name} does not reason, so it runs once and not at each level.")

    async def _play_local_models_and_examine(self, local: list[Caller]) -> None:
        """One local model is in memory at a time, so a local judge comes after the local contestants."""
        judging = self._judging
        playing = all_of(self._play_model(caller) for caller in local)
        if judging and not judging.caller.spec.is_local:
            await all_of([playing, self._examine(judging)])
            return
        await playing
        if judging:
            await self._examine(judging)

    async def _examine(self, judging: Judging) -> None:
        await self._described[judging.caller]
        await judging.examine()

    async def _play_model(self, caller: Caller) -> None:
        await self._described[caller]
        if self._customer:
            await self._described[self._customer]
        script = ScriptPlayer(self._bus, caller)
        async with self._local_memory if caller.spec.is_local else contextlib.nullcontext():
            await all_of(self._play_row(row, caller, script) for row in self._rows(caller.spec))
            await caller.close()

    async def _play_row(self, row: Configuration, caller: Caller, script: ScriptPlayer) -> None:
        jobs: list[tuple[Conversation | Message, Callable[[], Awaitable[None]]]] = []
        for talk in self._unfinished(row):
            jobs.append((talk, partial(self._play_conversation, talk, caller, script)))
        for question in self._resampled_questions(row):
            so_far = len(self._run.resampled(question))
            takes = range(self._run.missing_resamples(question))
            jobs += [(question, partial(script.resample, question, f"{so_far}+{take}")) for take in takes]
        waiting = iter(jobs)

        async def work() -> None:
            for subject, job in waiting:
                try:
                    await job()
                except CallFailedError as error:
                    self._note_failure(row, subject, error)
                except ModelUnavailableError as error:
                    self._note_stop(row.name, error)
                    return

        await all_of(work() for _ in range(min(at_once(row), len(jobs))))

    async def _play_conversation(self, talk: Conversation, caller: Caller, script: ScriptPlayer) -> None:
        if not (talk.configuration.scene.desk and self._desk and self._customer):
            return await script.play(talk)
        if caller.facts and caller.facts.calls_tools is False:
            raise CallFailedError("this model cannot call tools, which a desk needs; choose one that can")
        return await DeskConversation(self._bus, self._desk, talk, caller, self._customer).play()

    def _note_failure(
        self, row: Configuration, subject: Conversation | Message, error: CallFailedError
    ) -> None:
        slot: Slot
        if isinstance(subject, Message):
            slot = slot_of(subject)
        else:
            slot = next(slot for slot in subject.slots if not self._run.is_played(slot))
        self._bus.record(Failure(name=row.name, reason=str(error), **slot._asdict()))
        self._bus.warn(f"{row.label}: a conversation stopped: {error}")

    def _note_stop(self, name: str, error: ModelUnavailableError) -> None:
        if name not in self._stopped:
            self._stopped.add(name)
            self._bus.record(Failure(name=name, reason=str(error)))
            self._bus.warn(f"{name}: {error}")

    def _rows(self, spec: ModelSpec) -> list[Configuration]:
        return [row for row in self._run.configurations.values() if row.name == spec.name]

    def _has_work(self, spec: ModelSpec) -> bool:
        return any(
            any(self._unfinished(row)) or any(self._resampled_questions(row)) for row in self._rows(spec)
        )

    def _unfinished(self, row: Configuration) -> Iterator[Conversation]:
        return (
            talk for talk in row.conversations if self._work.conversations and not self._run.is_finished(talk)
        )

    def _resampled_questions(self, row: Configuration) -> Iterator[Message]:
        for message_id in self._run.resamples if self._work.resamples else ():
            question = self._run.messages.get(message_id)
            if question and question.configuration == row.id and self._run.missing_resamples(question) > 0:
                yield question
