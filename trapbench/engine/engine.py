"""Plays whatever a run still lacks: every configuration times every sample, side by side."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from functools import partial

from trapbench.core.concurrency import all_of
from trapbench.core.errors import CallFailedError, ModelUnavailableError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.records import Failure, Message
from trapbench.core.setup import Configuration, Conversation, Slot
from trapbench.core.wording import say
from trapbench.engine.bus import Bus
from trapbench.engine.calls import Caller, derive_seed
from trapbench.engine.forecast import at_once, estimate, hosts_line, hosts_of, padding_lines, workload_of
from trapbench.engine.judging import Judging
from trapbench.engine.loop import play_slot
from trapbench.engine.panel import Panel
from trapbench.engine.players import ModelPlayer, ScriptPlayer
from trapbench.engine.scorer import Scorer
from trapbench.engine.unscorable import unscorable_sentence
from trapbench.engine.voting import Voting
from trapbench.engine.work import Backlog, Work
from trapbench.engine.worlds import PlainWorld, Worlds
from trapbench.scoring.checks import CODE_WARNING
from trapbench.scoring.review import lacks_votes
from trapbench.store.folder import JUDGE_CALLS
from trapbench.store.judge_cache import JudgeCache
from trapbench.store.run import slot_of

PRICE_WAIT_SECONDS = 3


async def play(bus: Bus, work: Work) -> bool:
    """True if nothing is left that `resume` would try again.

    Cancel it to stop. All that was finished is on disk, and the next call goes on from there.
    """
    return await _Engine(bus, work).run()


class _Engine:
    def __init__(self, bus: Bus, work: Work) -> None:
        self._bus, self._run, self._work = bus, bus.run, work
        setup, plan = bus.run.setup, bus.run.setup.plan
        self._backlog = Backlog(bus.run, work)
        specs = list(filter(self._backlog.has_work, plan.models))
        # With nothing to play, a scene's data is not needed and may be gone.
        self._worlds = Worlds(setup if specs else setup.with_plan(data=None))
        fixed_text, resamples = self._worlds.fixed_text, sum(self._run.resamples.values())
        self._models = [
            Caller(bus, spec, workload_of(self._backlog.configurations(spec), fixed_text, resamples))
            for spec in specs
        ]
        self._player = None
        if specs and plan.player:
            served = [
                each for each in self._run.configurations.values() if "player" in each.layout.plan_fields
            ]
            workload = replace(workload_of(served, fixed_text), levels=(plan.player.level,), has_tools=False)
            self._player = Caller(bus, plan.player, workload, plan.player.concurrency)
        self._panel = Panel(
            bus,
            plan.panel,
            list(setup.scenes.values()),
            JudgeCache(self._run.folder / JUDGE_CALLS),
            remedy=say("`trapbench score RUN` finishes its work."),
            conversations=len(self._run.conversations),
        )
        self._voting = Voting(bus, self._panel) if plan.panel else None
        self._scorer = Scorer(bus, self._voting, afresh=work.rescore, run_code=work.run_code)
        self._local_models_played = asyncio.Event()
        self._local_memory = asyncio.Lock()
        self._described: dict[Caller, asyncio.Task[None]] = {}
        self._slot_locks: dict[Slot, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._failed: set[Slot] = set()
        self._stopped: set[str] = set()

    @property
    def _callers(self) -> list[Caller]:
        serving = (self._player, *(member.caller for member in self._panel.members))
        return [*self._models, *(caller for caller in serving if caller)]

    async def run(self) -> bool:
        self._bus.forget_warnings()
        self._bus.listeners.append(self._scorer.hear)
        if self._work.run_code:
            self._bus.warn(say.later(CODE_WARNING))
        try:
            await all_of([self._scorer.work(), self._play()], beside=self._bus.writer.keep_synced())
        finally:
            self._bus.listeners.remove(self._scorer.hear)
            for task in self._described.values():
                task.cancel()
            await asyncio.gather(*self._described.values(), return_exceptions=True)
            await asyncio.gather(*(caller.close() for caller in self._callers))
        unplayed = any(self._backlog.has_work(model.spec) for model in self._models)
        return self._end_judging() and not unplayed

    def _end_judging(self) -> bool:
        """Whether it is finished. A rescoring is not, while some of its answers are of no use."""
        if self._voting and not self._panel.left_work:
            self._voting.seat_jury()
        unanswered = +self._panel.unanswered
        for name, count in unanswered.items():
            self._bus.warn(
                say(
                    "The judge {judge} gave no usable answer to {count} of its questions, and no claim "
                    "rests on those replies. `trapbench score RUN` asks again, or review them in the app.",
                    judge=name,
                    count=count,
                )
            )
        is_rescoring = self._work.rescore or len(self._run.juries) > 1
        return not self._panel.left_work and not (is_rescoring and (unanswered or lacks_votes(self._run)))

    async def _play(self) -> None:
        announce = bool(self._models) and self._work.conversations
        if announce:
            self._bus.say(estimate(self._run.setup, {}, self._run).work_line)
            if sentence := unscorable_sentence(self._run.setup):
                self._bus.say(sentence + " " + say("To add one later: trapbench score RUN --judge MODEL"))
        called = self._backlog.models_to_call()
        if not announce and (hosts := hosts_of(called)):
            self._bus.say(hosts_line(hosts))
        callers = (caller for caller in self._callers if caller.spec in called)
        self._described = {caller: asyncio.create_task(self._describe(caller)) for caller in callers}
        if announce:
            await self._announce_cost()
        local = [model for model in self._models if model.spec.is_local]
        remote = [self._play_model(model) for model in self._models if not model.spec.is_local]
        if self._voting and not self._run.juries:
            self._voting.seat_jury()
        exams = self._panel.examine(
            self._run.exams,
            self._until_ready,
            again=self._work.rescore,
            proofreading=[(each.keyed, each.lang) for each in self._run.configurations.values()],
            known_proofreading=self._run.proofreading_exams,
        )
        await all_of([*remote, self._play_local_models(local), exams])
        self._scorer.no_more_replies()

    async def _announce_cost(self) -> None:
        if asking := [task for caller, task in self._described.items() if not caller.spec.is_local]:
            await asyncio.wait(asking, timeout=PRICE_WAIT_SECONDS)
        facts = {caller.spec.display_name: caller.facts for caller in self._callers if caller.facts}
        self._bus.say(
            say("Estimated cost: {cost}.", cost=estimate(self._run.setup, facts, self._run).cost_text)
        )
        for line in padding_lines(self._run.setup, facts):
            self._bus.say(line)

    async def _describe(self, caller: Caller) -> None:
        await caller.describe()
        name = caller.spec.stored_name
        if caller not in self._models or caller.facts is None:
            return
        facts, known = caller.facts.model_copy(update={"name": name}), self._run.facts.get(name)
        if self._run.has_replies(name):
            # Rows that were played are neither merged nor split.
            facts = facts.model_copy(update={"reasons": known.reasons if known else None})
        if facts == known:
            return
        self._bus.record(facts)
        if facts.reasons is False and len(caller.spec.reasoning) > 1:
            self._bus.say(
                say(
                    "{model} does not reason, so it runs once and not at each level.",
                    model=caller.spec.display_name,
                )
            )

    async def _play_local_models(self, local: list[Caller]) -> None:
        await all_of(self._play_model(model) for model in local)
        self._local_models_played.set()

    async def _until_ready(self, judge: Judging) -> None:
        """One local model is in memory at a time, so a local judge comes after the local contestants."""
        if judge.spec.is_local:
            await self._local_models_played.wait()

    async def _play_model(self, model: Caller) -> None:
        await self._described[model]
        if self._player:
            await self._described[self._player]
        async with self._local_memory if model.spec.is_local else contextlib.nullcontext():
            await all_of(
                self._play_configuration(each, model) for each in self._backlog.configurations(model.spec)
            )
            await model.close()

    async def _play_configuration(self, configuration: Configuration, model: Caller) -> None:
        jobs: list[Callable[[], Awaitable[None]]] = [
            partial(self._play_conversation, each, model) for each in self._backlog.unfinished(configuration)
        ]
        for question in self._backlog.resampled_questions(configuration):
            so_far = len(self._run.resampled(question))
            takes = range(self._run.missing_resamples(question))
            jobs += [partial(self._resample, question, f"{so_far}+{take}", model) for take in takes]
        waiting = iter(jobs)

        async def work() -> None:
            try:
                for job in waiting:
                    await job()
            except ModelUnavailableError as error:
                self._note_stop(configuration.spec, error)

        await all_of(work() for _ in range(min(at_once(configuration), len(jobs))))

    async def _play_conversation(self, conversation: Conversation, model: Caller) -> None:
        """Whichever conversation first reaches a shared slot plays it, and the others wait."""
        run, last = self._run, None
        for slot in conversation.slots:
            async with self._slot_locks[slot]:
                if not run.is_played(slot) and slot not in self._failed:
                    world = self._worlds.open(conversation, slot, run.manifest.seed)
                    simulated = self._player and world.brief and ModelPlayer(self._player, world.brief)
                    player = simulated or ScriptPlayer()
                    with self._failure_noted(slot):
                        await play_slot(
                            self._bus, slot, world, player, model, after=last, said=run.in_slot(slot)
                        )
            if (last := run.reply(slot)) is None:
                return

    async def _resample(self, question: Message, take: str, model: Caller) -> None:
        slot, seed = slot_of(question), derive_seed(self._run.manifest.seed, question.id, take)
        world = PlainWorld(self._run.configuration_of(question), seed, f"{question.id}|{take}")
        with self._failure_noted(slot):
            await play_slot(self._bus, slot, world, ScriptPlayer(), model, said=[question], branch="resample")

    @contextlib.contextmanager
    def _failure_noted(self, slot: Slot) -> Iterator[None]:
        try:
            yield
        except CallFailedError as error:
            configuration = self._run.configurations[slot.configuration]
            self._failed.add(slot)
            self._bus.record(
                Failure(name=configuration.spec.stored_name, reason=str(error), **slot._asdict())
            )
            self._bus.warn(
                say("{row}: a conversation stopped: {error}", row=configuration.label, error=error)
            )

    def _note_stop(self, spec: ModelSpec, error: ModelUnavailableError) -> None:
        if spec.stored_name not in self._stopped:
            self._stopped.add(spec.stored_name)
            self._bus.record(Failure(name=spec.stored_name, reason=str(error)))
            self._bus.warn(f"{spec.display_name}: {error}")
