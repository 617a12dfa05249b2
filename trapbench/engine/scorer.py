"""Scores replies as they land, while later turns are being played."""

import asyncio

from trapbench.core.events import Event, Recorded
from trapbench.core.layout import Item
from trapbench.core.phrase import phrase
from trapbench.core.readings import Reading
from trapbench.core.records import Message, Outcome, Verdict
from trapbench.engine.bus import Bus
from trapbench.engine.reader import Reader
from trapbench.engine.voting import Voting
from trapbench.language import fasttext_model
from trapbench.language.czech.dictionary import dictionary
from trapbench.scoring.checks import run_check
from trapbench.scoring.standing import standing

READ_AT_ONCE = 64


class Scorer:
    """Adds only what differs from the stored verdicts, so that it may go over a run any number of times."""

    def __init__(self, bus: Bus, voting: Voting | None, *, afresh: bool, run_code: bool) -> None:
        self._bus, self._run, self._voting = bus, bus.run, voting
        self._afresh = afresh or self._run.damaged_lines > 0  # a damaged line may have held a verdict
        self._run_code = run_code
        self._reader = Reader(self._run)
        self._seats = asyncio.Semaphore(READ_AT_ONCE)
        self._queue: asyncio.Queue[Message | Verdict | None] = asyncio.Queue()
        self._jobs = asyncio.TaskGroup()
        self._open_watches: dict[tuple[str, int, str], tuple[Message, Item]] = {}
        """Those of which a turn is still to come, by configuration, sample and item."""
        # Conversation by conversation, as a judge's cache wants them.
        for message in sorted(
            self._run.messages.values(), key=lambda each: (each.configuration, each.sample)
        ):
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
                        self._watch(record)
                        await self._seats.acquire()
                        self._jobs.create_task(self._score(record)).add_done_callback(
                            lambda _: self._seats.release()
                        )
                for message, item in list(self._open_watches.values()):
                    self._read_watch(message, item)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        self._add_missing_fasttext()

    async def _score(self, message: Message) -> None:
        configuration = self._run.configuration_of(message)
        items = [item for item in configuration.layout.items.values() if item.scope == "reply"]
        reading = self._run.readings.get(message.id)
        if reading is None or reading.key != configuration.key.digest or self._afresh:
            await self._apply_rules(message, items)
        elif self._lacks_language(reading, configuration.lang):
            found = await self._reader.assess(message)
            self._bus.record(reading.model_copy(update=found.of_language))
        for item in items:
            if item.turn == message.turn:
                self._jobs.create_task(self._settle(message, item))
        if self._voting:
            self._jobs.create_task(self._voting.proofread(message))
            self._jobs.create_task(self._voting.confirm_habits(message))

    @staticmethod
    def _lacks_language(reading: Reading, lang: str) -> bool:
        """It was read by an earlier version, or before the dictionary came. Its verdicts stand."""
        return not reading.sought or (
            lang == "cs" and not reading.language.has_grammar and bool(dictionary())
        )

    def _watch(self, message: Message) -> None:
        """A watch is read when its last turn is in, or else when no more will come."""
        configuration = self._run.configuration_of(message)
        for item in configuration.layout.items.values() if message.branch == "main" else ():
            if message.turn in item.watched and item.trap.is_read:
                self._open_watches[configuration.id, message.sample, item.id] = message, item
                slots = configuration.watched_slots(message.sample, item)
                if message.turn == slots[-1].turn and all(map(self._run.is_played, slots)):
                    self._read_watch(message, item)

    def _read_watch(self, message: Message, item: Item) -> None:
        configuration = self._run.configuration_of(message)
        del self._open_watches[configuration.id, message.sample, item.id]
        played = map(self._run.reply, configuration.watched_slots(message.sample, item))
        if self._voting and (replies := [reply for reply in played if reply and reply.text.strip()]):
            self._jobs.create_task(self._voting.on_watch(replies, item))

    async def _apply_rules(self, message: Message, items: list[Item]) -> None:
        found = await self._reader.assess(message)
        for item in items:
            if outcome := found.outcomes.get(item.id):
                self._note(message, item, outcome)
            elif standing(self._run, message, item.id).rule and not item.trap.is_checked:
                score = None if item.turn == message.turn else 1
                self._note(message, item, Outcome.because(phrase("no rule applies"), score=score))
        # The reading comes last, since it marks the reply as done.
        stored = self._run.readings.get(message.id)
        reading = Reading(
            message=message.id,
            key=self._run.configuration_of(message).key.digest,
            flags=found.flags,
            **found.of_language,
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
        """What follows the rules: an exact check, or the judges."""
        if item.trap.is_checked:
            # What an allowed run of the code found stands, also when running it is not allowed now.
            if self._run_code or not (item.trap.code and standing(self._run, message, item.id).rule):
                self._note(
                    message,
                    item,
                    await run_check(item.trap, message.text, message.finish, run_code=self._run_code),
                )
            return
        if self._voting:
            await self._voting.on_reply(message, item)
        recheck, judged = item.trap.recheck, standing(self._run, message, item.id).judge
        if recheck and judged and judged.fields.get(recheck.when) is True:
            checked = self._run.configuration_of(message).layout.items[recheck.trap]
            if checked.trap.is_checked:
                await self._settle(message, checked)

    def _note(self, message: Message, item: Item, outcome: Outcome) -> None:
        key = self._run.configuration_of(message).key.digest
        verdict = Verdict(**vars(outcome), message=message.id, trap=item.id, by="rule", key=key)
        if verdict != standing(self._run, message, item.id).rule:
            self._bus.record(verdict)

    def _add_missing_fasttext(self) -> None:
        """Its model may have arrived only after the first replies were read."""
        for reading in list(self._run.readings.values()):
            message = self._run.messages.get(reading.message)
            if message and reading.fasttext is None and (lang := fasttext_model.identify(message.text)):
                self._bus.record(reading.model_copy(update={"fasttext": lang}))
