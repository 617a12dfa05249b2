"""Two marked rows: which is better, a run-off, and a blind choice between their replies."""

from dataclasses import replace

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Footer, Static

from trapbench.analysis.pair import Pair
from trapbench.app.run.compare import CompareScreen
from trapbench.app.session import Session
from trapbench.app.setup.advice import forecast
from trapbench.app.signals import RunOpened
from trapbench.app.widgets.form import Entry, FormDialog
from trapbench.app.widgets.page import Page
from trapbench.app.widgets.screen import BACK, BaseScreen, TitleBar, literal
from trapbench.core.errors import InputError
from trapbench.core.phrase import marked
from trapbench.core.records import Preference
from trapbench.core.wording import say
from trapbench.engine.bus import Bus
from trapbench.engine.work import Work
from trapbench.report.document import Paragraph, Quote
from trapbench.report.outlines import pair_summary
from trapbench.report.sections.pair import pair_title, reply_blocks
from trapbench.runs.create import create_run
from trapbench.runs.run_off import run_off_samples, run_off_setup


class PairScreen(BaseScreen[None]):
    EXPLANATION = marked(
        "The two marked rows: which is better, how they differ, and their replies side by side. Where the "
        "traps do not part them, a run-off with fresh samples may, or your own blind choice."
    )
    AUTO_FOCUS = "Page"
    BINDINGS = [
        Binding("r", "run_off", marked("Run-off"), tooltip=marked("Play just these two again, as a new run")),
        Binding(
            "b", "blind", marked("Choose blind"), tooltip=marked("Say which reply you prefer, with no names")
        ),
        Binding("c", "turns", marked("Turn by turn"), tooltip=marked("Read all their replies side by side")),
        BACK,
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._page = Page().add_class("titled")

    @property
    def _pair(self) -> Pair:
        pair = self._session.pair
        assert pair
        return pair

    def compose(self) -> ComposeResult:
        yield from (TitleBar(pair_title(self._pair, say)), self._page, Footer(compact=True))

    def on_screen_resume(self) -> None:
        pair = self._pair
        sentence, *rest = pair_summary(pair, say)
        if not pair.gap.sign and pair.duels:
            rest.insert(0, Paragraph(say("Which reply do you prefer? Press b to choose blind."), aside=True))
        self._page.show_blocks([sentence, *rest, *reply_blocks(pair, say)])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "turns" or self._pair.is_in_one_table

    def action_turns(self) -> None:
        group = replace(self._pair.results.group_of(self._pair.first), rows=list(self._pair.rows))
        self.app.push_screen(CompareScreen(self._session, group, next(iter(group.layout.turns_before)), 1))

    async def action_blind(self) -> None:
        with self.errors_shown():
            await self._session.make_writable()
            if not self._pair.shuffled_duels(self._pair.answers):
                raise InputError(say("No two replies are left to choose between."))
            self.app.push_screen(DuelScreen(self._session, self._pair))

    @work
    async def action_run_off(self) -> None:
        pair, started = self._pair, list[Session]()

        def start(answers: FormDialog) -> None:
            with create_run(run_off_setup(pair, answers.number("samples")), "run-off") as writer:
                started.append(Session([writer.run], Work(run_code=self._session.run_code)))

        with self.errors_shown():
            if self._session.playing:
                raise InputError(say("Stop the run first (s), or let it finish."))
            samples = run_off_samples(pair)
            text = say("A new run of just these two, with fresh samples. This one stays as it is.")
            text += "\n\n" + forecast(run_off_setup(pair, samples), {}, None)
            field = Entry("samples", say("Samples"), str(samples))
            if await self.app.push_screen_wait(
                FormDialog(say("Run-off"), text, [field], say("Start"), start)
            ):
                self.app.post_message(RunOpened(started[0], replaces=self._session))


class DuelScreen(BaseScreen[None]):
    EXPLANATION = marked(
        "Two replies to one turn, one from each row, on sides that are drawn by chance. Each answer is "
        "saved at once. The tally shows only when you go back, so that it gives nobody away."
    )
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("1", "choose(0)", marked("The left one")),
        Binding("2", "choose(1)", marked("The right one")),
        Binding("0", "choose(None)", marked("Neither")),
        Binding(
            "u", "back", marked("Undo"), tooltip=marked("See the last two replies again, and answer anew")
        ),
        Binding("escape", "app.pop_screen", marked("See the tally")),
    ]

    def __init__(self, session: Session, pair: Pair) -> None:
        super().__init__()
        self._session, self._turns = session, pair.first.configuration.scene.turn_by_id
        self._duels, self._place = pair.shuffled_duels(pair.answers), 0
        self._title, self._question = TitleBar(), Static(classes="banner")
        self._sides = [Page().add_class("titled") for _ in range(2)]

    def compose(self) -> ComposeResult:
        yield from (self._title, self._question, Horizontal(*self._sides, id="duel"), Footer(compact=True))

    def on_mount(self) -> None:
        self.app.clear_notifications()  # they may name a model
        self._show()

    def _show(self) -> None:
        replies = self._duels[self._place]
        self._title.show(
            say(
                "Which reply do you prefer? {place} of {total}", place=self._place + 1, total=len(self._duels)
            )
        )
        self._question.update(literal(self._turns[replies[0].turn].text))
        for number, (side, reply) in enumerate(zip(self._sides, replies, strict=True), 1):
            side.border_title = str(number)
            side.show_blocks([Quote(reply.text)])
            side.scroll_home(animate=False)

    async def action_choose(self, side: int | None) -> None:
        if not self.is_current:  # a key was pressed again after the last answer
            return
        one, other = replies = self._duels[self._place]
        with self.errors_shown():
            chosen = None if side is None else replies[side].id
            await self._session.do(Bus.record, Preference(replies=(one.id, other.id), chosen=chosen))
            if self._place + 1 == len(self._duels):
                self.app.pop_screen()
            else:
                self._place += 1
                self._show()

    def action_back(self) -> None:
        self._place = max(0, self._place - 1)
        self._show()
