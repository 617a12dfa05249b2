"""Scores replies as they land, while later turns are being played."""

import asyncio
from collections.abc import Coroutine, Sequence
from typing import Any

from trapbench.core.events import Event, Recorded
from trapbench.core.key import Trap
from trapbench.core.records import Analysis, Flag, Message, Outcome, Reading, Verdict
from trapbench.core.setup import Configuration
from trapbench.engine.bus import Bus
from trapbench.engine.judging import Judging
from trapbench.engine.readers import ReadingService, Unread
from trapbench.language import fasttext_model
from trapbench.scoring.checks import run_check
from trapbench.scoring.standing import needs_judge, standing

READ_AT_ONCE = 64


class Scorer:
    """Adds only what differs from the stored verdicts, so that it may go over a run any number of times."""

    def __init__(self, bus: Bus, judging: Judging | None, *, afresh: bool, run_code: bool) -> None:
        self._bus, self._run, self._judging = bus, bus.run, judging
        self._afresh = afresh or self._run.damaged_lines > 0  # a damaged line may have held a verdict
        self._run_code = run_code
        self._reading = ReadingService(self._run)
        self._seats = asyncio.Semaphore(READ_AT_ONCE)
        self._queue: asyncio.Queue[Message | Verdict | None] = asyncio.Queue()
        self._jobs = asyncio.TaskGroup()
        self.waiting = 0
        """Judge calls and checks that have not ended."""
        for message in self._run.messages.values():
            self._queue.put_nowait(message)
            for verdict in self._run.verdicts(message).get(message.turn, []):
                if self._is_reward(verdict):
                    self._queue.put_nowait(verdict)

    def hear(self, event: Event) -> None:
        record = event.record if isinstance(event, Recorded) else None
        if isinstance(record, Message) or (isinstance(record, Verdict) and self._is_reward(record)):
            self._queue.put_nowait(record)

    def _is_reward(self, verdict: Verdict) -> bool:
        """The first verdict on a conversation at a desk, which the desk itself gives."""
        message = self._run.messages[verdict.message]
        row = self._run.configurations.get(message.configuration)
        return bool(row and row.scene.desk) and self._run.verdicts(message)[verdict.trap][0] is verdict

    def no_more_replies(self) -> None:
        self._queue.put_nowait(None)

    async def work(self) -> None:
        fasttext_model.start_fetch()
        try:
            await self._reading.start()
            async with self._jobs:
                while item := await self._queue.get():
                    if isinstance(item, Verdict):
                        self._finish_reward(item)
                    elif self._is_scored(item):
                        await self._seats.acquire()
                        self._jobs.create_task(self._score(item)).add_done_callback(
                            lambda _: self._seats.release()
                        )
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            await self._reading.close()
        self._add_missing_fasttext()

    def _is_scored(self, message: Message) -> bool:
        """At a desk, only what the model itself said to the customer."""
        row = self._run.configurations.get(message.configuration)
        if row is None or message.role != "model" or message.branch == "takeover":
            return False
        return not row.scene.desk or (message.making is not None and not message.tool_calls)

    def _start(self, job: Coroutine[Any, Any, None]) -> None:
        def ended(_task: object) -> None:
            self.waiting -= 1

        self.waiting += 1
        self._jobs.create_task(job).add_done_callback(ended)

    async def _score(self, message: Message) -> None:
        row = self._run.configurations[message.configuration]
        traps = () if row.scene.desk else row.key.traps
        reading = self._run.readings.get(message.id)
        if reading is None or reading.key != row.key.digest or self._afresh:
            await self._apply_rules(message, row, traps)
        for trap in traps:
            if trap.turn == message.turn or standing(self._run, message, trap.id).rule:
                self._go_further(message, trap, row)
        if self._judging and self._judging.wants_to_proofread(message):
            self._start(self._judging.proofread(message))

    async def _apply_rules(self, message: Message, row: Configuration, traps: Sequence[Trap]) -> None:
        earlier = [m.text for m in self._run.history(message)[:-1] if m.role == "model" and not m.tool_calls]
        found = await self._reading.read(
            Unread(row.scene.id, row.lang, message.turn, message.text, message.finish, earlier)
        )
        await self._bus.take_turn()
        for trap in traps:
            if outcome := found.outcomes.get(trap.id):
                self._note_rule(message, trap.id, outcome)
            elif standing(self._run, message, trap.id).rule and not (trap.number or trap.code):
                watched = trap.turn != message.turn
                self._note_rule(
                    message, trap.id, Outcome(score=1 if watched else None, reason="no rule applies")
                )
        # The reading comes last, since it marks the reply as done.
        self._note_reading(message, row, found.flags, found.language)

    def _go_further(self, message: Message, trap: Trap, row: Configuration) -> None:
        if trap.number or trap.code:
            self._start(self._check(message, trap))
        elif self._judging and not message.is_empty:
            rule = standing(self._run, message, trap.id).rule
            if needs_judge(rule, self._judging.judge.spec.read_all):
                self._start(self._judge(self._judging, message, trap, row))
        elif trap.recheck:
            self._start(self._recheck(message, trap, row))

    async def _judge(self, judging: Judging, message: Message, trap: Trap, row: Configuration) -> None:
        await judging.decide(message, trap, trap.id)
        await self._recheck(message, trap, row)

    async def _recheck(self, message: Message, trap: Trap, row: Configuration) -> None:
        verdict = standing(self._run, message, trap.id).judge
        if trap.recheck and verdict and verdict.fields.get(trap.recheck.when) is True:
            await self._check(message, row.key.trap_by_id[trap.recheck.trap])

    async def _check(self, message: Message, trap: Trap) -> None:
        # What an allowed run of the code found stands, also when running it is not allowed now.
        if standing(self._run, message, trap.id).rule and trap.code and not self._run_code:
            return
        outcome = await run_check(trap, message.text, message.finish, run_code=self._run_code)
        self._note_rule(message, trap.id, outcome)

    def _finish_reward(self, reward: Verdict) -> None:
        message = self._run.messages[reward.message]
        key = self._run.configurations[message.configuration].key
        if standing(self._run, message, reward.trap).rule is None:
            self._bus.record(reward.model_copy(update={"key": key.digest}))
        if self._judging and reward.score is None:
            self._start(self._judging.decide(message, key.traps[0], reward.trap))

    def _note_rule(self, message: Message, trap: str, outcome: Outcome) -> None:
        key = self._run.configurations[message.configuration].key.digest
        verdict = Verdict(**vars(outcome), message=message.id, trap=trap, by="rule", key=key)
        if verdict != standing(self._run, message, trap).rule:
            self._bus.record(verdict)

    def _note_reading(
        self, message: Message, row: Configuration, flags: tuple[Flag, ...], language: Analysis
    ) -> None:
        stored = self._run.readings.get(message.id)
        fasttext = fasttext_model.identify(message.text) or (stored and stored.fasttext)
        reading = Reading(
            message=message.id, key=row.key.digest, flags=flags, language=language, fasttext=fasttext
        )
        if reading != stored:
            self._bus.record(reading)

    def _add_missing_fasttext(self) -> None:
        """Its model may have arrived only after the first replies were read."""
        for reading in list(self._run.readings.values()):
            message = self._run.messages.get(reading.message)
            if message and reading.fasttext is None and (lang := fasttext_model.identify(message.text)):
                self._bus.record(reading.model_copy(update={"fasttext": lang}))
