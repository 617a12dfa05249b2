"""Scores replies as they land, while later turns are being played."""

import asyncio

from trapbench.core.events import Event, Recorded
from trapbench.core.layout import Item
from trapbench.core.phrase import phrase
from trapbench.core.records import Author, Message, Outcome, Reading, Verdict
from trapbench.engine.bus import Bus
from trapbench.engine.judging import Judging
from trapbench.engine.reader import Reader
from trapbench.language import fasttext_model
from trapbench.scoring.checks import run_check
from trapbench.scoring.judge.cases import Case, case_in_run
from trapbench.scoring.standing import standing

READ_AT_ONCE = 64


async def score_reply(
    case: Case, ruled: Outcome | None, judging: Judging | None, *, run_code: bool
) -> tuple[Author, Outcome] | None:
    """What follows the rules, in a run or on a loose reply: an exact check, or the judge if needed."""
    if case.trap.is_checked:
        return "rule", await run_check(case.trap, case.reply, case.finish, run_code=run_code)
    if judging and _needs_judge(case, ruled, judging.judge.spec.read_all):
        outcome = await judging.decide(case)
        return ("judge", outcome) if outcome else None
    return None


def _needs_judge(case: Case, ruled: Outcome | None, read_all: bool) -> bool:
    if ruled is None:
        return bool(case.reply.strip()) or case.finish == "filtered"
    if ruled.flag == "empty":
        return False
    return ruled.score is None or not ruled.sure or (read_all and ruled.flag is None)


class Scorer:
    """Adds only what differs from the stored verdicts, so that it may go over a run any number of times."""

    def __init__(self, bus: Bus, judging: Judging | None, *, afresh: bool, run_code: bool) -> None:
        self._bus, self._run, self._judging = bus, bus.run, judging
        self._afresh = afresh or self._run.damaged_lines > 0  # a damaged line may have held a verdict
        self._run_code = run_code
        self._reader = Reader(self._run)
        self._seats = asyncio.Semaphore(READ_AT_ONCE)
        self._queue: asyncio.Queue[Message | Verdict | None] = asyncio.Queue()
        self._jobs = asyncio.TaskGroup()
        for message in self._run.messages.values():
            self.hear(Recorded(message))
            for verdicts in self._run.verdicts(message).values():
                self.hear(Recorded(verdicts[0]))

    def hear(self, event: Event) -> None:
        match event:
            case Recorded(Message(is_reply=True) as message) if message.branch != "takeover":
                if message.configuration in self._run.configurations:
                    self._queue.put_nowait(message)
            case Recorded(Verdict() as verdict) if self._is_ending(verdict):
                self._queue.put_nowait(verdict)

    def _is_ending(self, verdict: Verdict) -> bool:
        """The first verdict on a whole conversation, which its world gave."""
        message = self._run.messages[verdict.message]
        configuration = self._run.configurations.get(message.configuration)
        item = configuration and configuration.layout.items.get(verdict.trap)
        return bool(
            item and item.scope == "conversation" and self._run.verdicts(message)[item.id][0] is verdict
        )

    def no_more_replies(self) -> None:
        self._queue.put_nowait(None)

    async def work(self) -> None:
        fasttext_model.start_fetch()
        try:
            async with self._reader, self._jobs:
                while record := await self._queue.get():
                    if isinstance(record, Verdict):
                        self._score_ending(record)
                    else:
                        await self._seats.acquire()
                        self._jobs.create_task(self._score(record)).add_done_callback(
                            lambda _: self._seats.release()
                        )
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        self._add_missing_fasttext()

    async def _score(self, message: Message) -> None:
        configuration = self._run.configuration_of(message)
        items = [item for item in configuration.layout.items.values() if item.scope == "reply"]
        reading = self._run.readings.get(message.id)
        if reading is None or reading.key != configuration.key.digest or self._afresh:
            await self._apply_rules(message, items)
        for item in items:
            if item.turn == message.turn or standing(self._run, message, item.id).rule:
                self._jobs.create_task(self._settle(message, item))
        if self._judging and self._is_to_be_proofread(message, self._judging):
            self._jobs.create_task(self._proofread(message, self._judging))

    async def _apply_rules(self, message: Message, items: list[Item]) -> None:
        found = await self._reader.assess(message)
        for item in items:
            if outcome := found.outcomes.get(item.id):
                self._note(message, item, "rule", outcome)
            elif standing(self._run, message, item.id).rule and not item.trap.is_checked:
                score = None if item.turn == message.turn else 1
                self._note(message, item, "rule", Outcome.because(phrase("no rule applies"), score=score))
        # The reading comes last, since it marks the reply as done.
        stored = self._run.readings.get(message.id)
        reading = Reading(
            message=message.id,
            key=self._run.configuration_of(message).key.digest,
            flags=found.flags,
            language=found.language,
            fasttext=fasttext_model.identify(message.text) or (stored and stored.fasttext),
        )
        if reading != stored:
            self._bus.record(reading)

    def _score_ending(self, ending: Verdict) -> None:
        message = self._run.messages[ending.message]
        configuration = self._run.configuration_of(message)
        if standing(self._run, message, ending.trap).rule is None:
            self._bus.record(ending.model_copy(update={"key": configuration.key.digest}))
        if ending.score is None:
            self._jobs.create_task(self._settle(message, configuration.layout.items[ending.trap]))

    async def _settle(self, message: Message, item: Item) -> None:
        before, judging = standing(self._run, message, item.id), self._judging
        # What an allowed run of the code found stands, also when running it is not allowed now.
        if item.trap.code and before.rule and not self._run_code:
            return
        if judging and before.judge and before.judge.who == judging.judge.id:
            judging = None
        case = case_in_run(self._run, message, item)
        if scored := await score_reply(case, before.rule, judging, run_code=self._run_code):
            self._note(message, item, *scored)
        recheck, judged = item.trap.recheck, standing(self._run, message, item.id).judge
        if recheck and judged and judged.fields.get(recheck.when) is True:
            checked = self._run.configuration_of(message).layout.items[recheck.trap]
            if checked.trap.is_checked:
                await self._settle(message, checked)

    def _note(self, message: Message, item: Item, by: Author, outcome: Outcome) -> None:
        who = self._judging.judge.id if self._judging and by == "judge" else ""
        key = self._run.configuration_of(message).key.digest
        verdict = Verdict(**vars(outcome), message=message.id, trap=item.id, by=by, who=who, key=key)
        now = standing(self._run, message, item.id)
        if verdict != (now.rule if by == "rule" else now.unusable or now.judge):
            self._bus.record(verdict)

    def _is_to_be_proofread(self, message: Message, judging: Judging) -> bool:
        done = self._run.proofreadings.get(message.id)
        chosen = judging.judge.spec.proofread >= max(message.sample, 1) and message.branch == "main"
        return chosen and not message.is_empty and not (done and done.judge == judging.judge.id)

    async def _proofread(self, message: Message, judging: Judging) -> None:
        configuration = self._run.configuration_of(message)
        if marked := await judging.proofread(message, configuration.scene.id, configuration.lang):
            self._bus.record(marked)

    def _add_missing_fasttext(self) -> None:
        """Its model may have arrived only after the first replies were read."""
        for reading in list(self._run.readings.values()):
            message = self._run.messages.get(reading.message)
            if message and reading.fasttext is None and (lang := fasttext_model.identify(message.text)):
                self._bus.record(reading.model_copy(update={"fasttext": lang}))
