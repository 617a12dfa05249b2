"""What can be done with an open run. An action asks its questions, then opens a screen or starts work."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from textual import work as worker

from trapbench.app.run.compare import CompareScreen
from trapbench.app.run.live import LivePane
from trapbench.app.session import Session
from trapbench.app.signals import RunClosed
from trapbench.app.widgets.form import Entry, FormDialog, Switch, confirm
from trapbench.app.widgets.screen import BaseScreen
from trapbench.core.errors import UNFINISHED, InputError
from trapbench.core.setup import Slot
from trapbench.core.wording import say
from trapbench.engine.bus import Bus
from trapbench.engine.work import SCORING_ONLY, Backlog, Work
from trapbench.files.starters import demo_offers
from trapbench.models.remote.consent import Sending, give_consent
from trapbench.models.remote.endpoint import unconsented
from trapbench.report.document import Replies
from trapbench.runs.doctor import downloadable
from trapbench.runs.resample import ask_to_resample
from trapbench.scoring.checks import CODE_WARNING


class RunActions(BaseScreen[None]):
    def __init__(self, session: Session, live: LivePane) -> None:
        super().__init__()
        self.session = session
        self.live = live

    def show_live(self) -> None:
        raise NotImplementedError

    def play(self, work: Work) -> None:
        run = self.session.run
        # Most runs name no secret, and for them the backlog need not be worked out.
        if unconsented(run.setup.plan.entries) and (
            sendings := unconsented(Backlog(run, work).models_to_call())
        ):
            self._ask_consent(sendings, lambda: self.play(work))
        elif task := self.session.queue(replace(work, run_code=self.session.run_code)):
            self._announce_end(task, quietly=work == SCORING_ONLY)

    @worker
    async def _ask_consent(self, sendings: list[Sending], go_on: Callable[[], object]) -> None:
        for sending in sendings:
            if not await confirm(
                self, say("Send a secret?"), say.stored(sending.question), say("Send it"), wary=True
            ):
                self.tell(say("Nothing was sent."), warning=True)
                return
            with self.errors_shown():
                give_consent([sending])
        go_on()

    @worker(group="playing")
    async def _announce_end(self, task: "asyncio.Task[None]", *, quietly: bool) -> None:
        await asyncio.wait([task])
        if task.cancelled():
            return
        task.result()
        if quietly:
            return
        if self.session.status == UNFINISHED:
            self.tell(say("Some work failed. Mend the cause, then press r to try it again."), warning=True)
        elif report := self.session.report:
            self.tell(say("Finished. Press 2 for the curve. The Markdown table is in {path}", path=report))

    async def action_resume(self) -> None:
        with self.errors_shown():
            if self.session.paused:
                await self.session.pause(False)
            else:
                self.play(Work())

    @worker
    async def action_leave(self) -> None:
        if self.session.playing and not await confirm(
            self, say("Stop the run?"), say("It can be resumed later."), say("Stop")
        ):
            return
        self.post_message(RunClosed())

    def action_export(self) -> None:
        from trapbench.app.run.export import export

        export(self, self.session)

    async def action_review(self) -> None:
        from trapbench.app.review.screen import ReviewScreen

        with self.errors_shown():
            await self.session.make_writable()
            self.app.push_screen(ReviewScreen(self.session))

    def action_search(self) -> None:
        from trapbench.app.run.replies import SearchScreen

        self.app.push_screen(SearchScreen(self.session), self._go_to)

    def show_replies(self, replies: Replies) -> None:
        from trapbench.app.run.replies import RepliesScreen

        if replies.leads:
            self.app.push_screen(RepliesScreen(self.session, replies), self._go_to)
        else:
            self.tell(say("There is nothing behind this cell."))

    def _go_to(self, message: str | None) -> None:
        if message:
            self.show_live()
            self.live.select(*self.session.find(message))

    def action_compare(self) -> None:
        from trapbench.app.run.pair import PairScreen

        with self.errors_shown():
            self.app.push_screen(PairScreen(self.session) if self.session.pair else self._turn_across_rows())

    def action_rows(self) -> None:
        from trapbench.app.run.rows import RowsScreen

        if self.session.playing:
            self.tell(say("Stop the run first (s), or let it finish."), warning=True)
        else:
            self.app.push_screen(RowsScreen(self.session))

    def _turn_across_rows(self) -> CompareScreen:
        _, conversation, slot = self.live.selected
        own = conversation.configuration
        groups = {each.table: each for each in self.session.results.groups}
        turn = (slot or conversation.slots[0]).turn
        return CompareScreen(self.session, groups[own.table], turn, conversation.sample)

    def _chosen_slot(self) -> Slot:
        self.show_live()
        if slot := self.live.selected[2]:
            return slot
        raise InputError(say("Choose a turn first, with the arrow keys in the grid."))

    def action_resample(self) -> None:
        with self.errors_shown():
            slot = self._chosen_slot()

            async def start(answers: FormDialog) -> None:
                await self.session.do(ask_to_resample, slot, answers.number("times"))
                self.play(Work(conversations=False))
                self.tell(say("The answers appear under the turn, and their table in Report."))

            text = say("It is answered again on the same history, one call each time, and enters no total.")
            self.app.push_screen(
                FormDialog(
                    say("Play {turn} again", turn=slot.turn),
                    text,
                    [Entry("times", say("Times"), "10")],
                    say("Play"),
                    start,
                )
            )

    async def action_take_over(self) -> None:
        from trapbench.app.run.take_over import TakeOverScreen

        with self.errors_shown():
            screen = TakeOverScreen(self.session, slot := self._chosen_slot())
            await self.session.make_writable()
            spec = self.session.run.configurations[slot.configuration].spec
            self._ask_consent(unconsented([spec]), lambda: self.app.push_screen(screen))

    def action_by_hand(self) -> None:
        from trapbench.app.run.by_hand import play_by_hand

        with self.errors_shown():
            play_by_hand(self, self.session, self.live.selected[1], lambda: self.play(SCORING_ONLY))

    @worker
    async def action_import_chat(self) -> None:
        from trapbench.app.run.importing import import_chats

        await import_chats(self, self.session, self.live.selected[1], lambda: self.play(SCORING_ONLY))

    async def action_extend(self) -> None:
        from trapbench.app.setup.screen import SetupScreen
        from trapbench.core.setup import Setup
        from trapbench.runs.extend import extend

        async def go_on(setup: Setup, run_code: bool) -> None:
            for remark in await self.session.do(extend, setup):
                self.tell(remark, warning=True)
            self.session.run_code = run_code
            self.app.pop_screen()
            self.play(Work())

        if self.session.playing:
            self.tell(say("Stop the run first (s), or let it finish."), warning=True)
            return
        with self.errors_shown():
            await self.session.make_writable()
            self.app.push_screen(SetupScreen(go_on, extending=self.session.run))

    @worker
    async def action_run_code(self) -> None:
        if await confirm(self, say("Run the models' code?"), say.later(CODE_WARNING), say("Run it")):
            self.session.run_code = True
            self.play(SCORING_ONLY)

    def action_more_models(self) -> None:
        taken = {spec.name for spec in self.session.run.setup.plan.models}
        offers = {name: offer for name, offer in demo_offers().items() if name not in taken}
        fields = [Switch(name, f"{name}: {say.later(offer.description)}") for name, offer in offers.items()]
        text = say("They are downloaded from huggingface.co only if you tick them, and join this run.")

        def start(answers: FormDialog) -> None:
            self._add_when_downloaded([name for name in offers if answers.is_on(name)])

        self.app.push_screen(
            FormDialog(say("Models that speak Czech"), text, fields, say("Download and play"), start)
        )

    @worker(group="downloads")
    async def _add_when_downloaded(self, names: list[str]) -> None:
        offers = demo_offers()
        fetched = await downloadable([offers[name].spec for name in names], self.tell)
        with self.errors_shown():
            setup = self.session.run.setup
            if new := [spec for spec in fetched if spec not in setup.plan.models]:
                await self.session.do(Bus.revise, setup.with_plan(models=(*setup.plan.models, *new)))
                self.play(Work())
