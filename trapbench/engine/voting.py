"""Puts a run's replies to the panel, and stores the votes that the run lacks."""

from collections.abc import Sequence

from trapbench.core.layout import Item
from trapbench.core.readings import HabitCheck, Proofreading, doubtful
from trapbench.core.records import Message, Outcome, Verdict
from trapbench.engine.bus import Bus
from trapbench.engine.panel import Panel
from trapbench.scoring.judge.answers import QUOTED
from trapbench.scoring.judge.cases import case_in_run, watch_case
from trapbench.scoring.judge.habit_cases import habit_case, who_is_who
from trapbench.scoring.judge.proofreading import Text
from trapbench.scoring.jury import Bench
from trapbench.scoring.standing import is_for_judges, judges_verdicts, standing


class Voting:
    def __init__(self, bus: Bus, panel: Panel) -> None:
        self._bus, self._run, self._panel = bus, bus.run, panel

    async def on_reply(self, message: Message, item: Item) -> None:
        bench = await self._bench(message, item)
        rule = standing(self._run, message, item.id).rule
        if is_for_judges(message, item, rule, bench) and (voters := self._yet_to_vote(bench, message, item)):
            case = case_in_run(self._run, message, item)
            await self._panel.read(case, voters, lambda who, outcome: self._note(message, item, who, outcome))

    async def on_watch(self, replies: Sequence[Message], item: Item) -> None:
        covers = tuple(reply.id for reply in replies)

        def note(who: str, outcome: Outcome) -> None:
            fields = dict(outcome.fields)
            quoted = replies[fields.pop(QUOTED, -1)]
            self._note(quoted, item, who, outcome.model_copy(update={"fields": fields}), covers)

        if voters := self._yet_to_vote(await self._bench(replies[-1], item), replies[-1], item, covers):
            await self._panel.read(watch_case(self._run, replies, item), voters, note)

    async def proofread(self, message: Message) -> None:
        member, done = self._panel.proofreader, self._run.proofreadings.get(message.id)
        if member is None or message.is_empty or (done and done.judge == member.judge.id):
            return
        own = self._run.configuration_of(message)
        if member.spec.proofread < max(message.sample, 1) or message.branch != "main":
            return
        asked = [said.text for said in self._run.history(message) if said.role == "player"]
        text = Text(message.text, own.lang, who_is_who(own.scene), "".join(asked[-1:]))
        if marked := await self._panel.proofread(member, text, own.keyed):
            self._bus.record(Proofreading(message=message.id, judge=member.judge.id, **marked._asdict()))

    async def confirm_habits(self, message: Message) -> None:
        own = self._run.configuration_of(message)
        for name in doubtful(self._run.habits(message)):
            history = [(said.role, said.text) for said in self._run.history(message)[:-1]]
            case = habit_case(name, own.scene, own.layout.premises.get(own.prompt, ""), history, message.text)
            if answer := await self._panel.confirm(case, own.keyed):
                self._bus.record(
                    HabitCheck(message=message.id, name=name, judge=answer[0], confirmed=answer[1])
                )

    def seat_jury(self) -> None:
        """It takes an earlier jury's place only with its first verdict, or with none left to give."""
        if self._run.juries[-1:] != [self._panel.jury]:
            self._bus.record(self._panel.jury)

    async def _bench(self, message: Message, item: Item) -> Bench:
        return await self._panel.bench(self._run.configuration_of(message).scene.id, item.trap.id)

    def _yet_to_vote(
        self, bench: Bench, message: Message, item: Item, covers: tuple[str, ...] = ()
    ) -> set[str]:
        given = judges_verdicts(self._run, message, item.id)
        voters = bench.voters(self._run.configuration_of(message).spec.model)
        return {exam.judge for exam in voters} - {
            who for who, vote in given.items() if vote.is_answer and vote.covers == covers
        }

    def _note(
        self, message: Message, item: Item, who: str, outcome: Outcome, covers: tuple[str, ...] = ()
    ) -> None:
        key = self._run.configuration_of(message).key.digest
        verdict = Verdict(
            **vars(outcome), message=message.id, trap=item.id, by="judge", who=who, key=key, covers=covers
        )
        if verdict != judges_verdicts(self._run, message, item.id).get(who):
            self.seat_jury()
            self._bus.record(verdict)
