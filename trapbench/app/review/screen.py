"""Blind review: one reply at a time, one key a verdict."""

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.widgets import Footer, Static

from trapbench.app.session import Session
from trapbench.app.widgets.page import Page
from trapbench.app.widgets.screen import BACK, BaseScreen, TitleBar, literal
from trapbench.app.widgets.transcript import TranscriptView
from trapbench.authoring.own_scene import add_labels_to_own_keys, played_own_scenes
from trapbench.core.phrase import marked
from trapbench.core.wording import say
from trapbench.engine.bus import Bus
from trapbench.report.document import Block, Bullets, Paragraph
from trapbench.report.sections.judging import review_sentences
from trapbench.report.verdicts import verdict_line
from trapbench.runs.labels import save_labels
from trapbench.scoring.judge.cases import case_in_run
from trapbench.scoring.review import (
    is_urgent,
    item_of,
    review_queue,
    users_verdict,
)

SPARE_KEYS, VOID_KEY = "abcdefg", "v"


def score_keys(scores: list[float]) -> dict[str, float]:
    """A whole score is its digit, and a half is h."""
    spare = iter(SPARE_KEYS)
    return {f"{s:g}" if s in range(10) else "h" if s == 0.5 else next(spare, "?"): s for s in scores}


class ReviewScreen(BaseScreen[None]):
    EXPLANATION = marked(
        "Read the last reply against the rubric, and press the key of its score: 1, h for a half, or 0. "
        "Whose reply it was and what the machine said stay hidden until you have answered.\n\n"
        "Unscored, unsure and disputed replies come first. A judged trap enters the totals once all its "
        "replies have a verdict. Your verdicts count above any other and survive rescoring."
    )
    AUTO_FOCUS = "TranscriptView"
    BINDINGS = [
        Binding(
            "u",
            "undo",
            marked("Undo"),
            tooltip=marked("Withdraw your last verdict, and see that reply again"),
        ),
        Binding("s", "skip", marked("Skip"), tooltip=marked("Leave this reply as it is")),
        Binding(
            "x",
            "save_examples",
            marked("Save as examples"),
            tooltip=marked("Write your verdicts as labelled examples"),
        ),
        Binding(
            "k",
            "add_to_key",
            marked("Add to my key"),
            tooltip=marked("Make your verdicts examples in your own scene's key"),
        ),
        BACK,
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._queue = review_queue(self._session.run)
        self._urgent = sum(map(is_urgent, self._queue))
        self._answered: list[bool] = []
        """For each reply that was passed, whether it got a verdict."""
        self._keys: dict[str, float | None] = {}
        self._title = TitleBar()
        self._transcript = TranscriptView(blind=True).add_class("titled")
        self._rubric = Page(id="rubric").add_class("titled")
        self._reveal = Static(classes="note")

    def compose(self) -> ComposeResult:
        yield self._title
        with Container(id="review"):
            yield self._transcript
            yield self._rubric
        yield self._reveal
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.app.clear_notifications()  # they may name a model, and would cover the rubric
        self._show(say("The model's name and the machine's verdict appear here after you answer."))

    def _show(self, note: str) -> None:
        run, place = self._session.run, len(self._answered)
        self._reveal.update(literal(note))
        if place == len(self._queue):
            self._keys = {}
            self._title.show(say("Review: nothing is left"))
            self._transcript.show_blocks(
                [Paragraph(say("Every reply has been seen. Esc goes back to the table."))]
            )
            self._rubric.border_title = say("Agreement")
            self._rubric.show_blocks([Bullets(list(review_sentences(self._session.results, say)))])
            return
        given = self._queue[place]
        case = case_in_run(run, given.message, item_of(run, given))
        scores = score_keys(list(case.rubric))
        self._keys = {**scores, VOID_KEY: None} if case.void else {**scores}
        if place < self._urgent:
            self._title.show(
                say("Review: {place} of {total} that need you", place=place + 1, total=self._urgent)
            )
        else:
            spot, spots = place - self._urgent + 1, len(self._queue) - self._urgent
            self._title.show(
                say(
                    "Review: no doubtful reply is left; spot check {place} of {total}",
                    place=spot,
                    total=spots,
                )
            )
        history = run.history(given.message)
        shown = [*history[:-2], history[-1]] if case.trap.hide_question else history
        self._transcript.border_title = (
            say("Score the last reply, which the token cap cut") if case.cut else say("Score the last reply")
        )
        self._transcript.show_messages(run, shown)
        self._transcript.go_to(given.message.id)
        self._rubric.border_title = literal(
            f"{given.trap} {say.text(case.trap.name)}: {say.text(case.trap.measures)}".removesuffix(": ")
        )
        void = [say("[{key}] Void: {cause}.", key=VOID_KEY, cause=say.text(case.void))] if case.void else []
        blocks: list[Block] = [
            Bullets([*(f"[{key}] {say.text(case.rubric[score])}" for key, score in scores.items()), *void]),
            Paragraph(say.text(case.trap.facts)),
        ]
        blocks += [Bullets(case.assertions)] if case.assertions else []
        self._rubric.show_blocks(
            [*blocks, Paragraph(say.text(case.notes), aside=True), Paragraph(case.premise, aside=True)]
        )

    async def on_key(self, event: events.Key) -> None:
        if event.character not in self._keys:
            return
        event.stop()
        given, score = self._queue[len(self._answered)], self._keys[event.character]
        with self.errors_shown():
            await self._session.do(
                Bus.record,
                users_verdict(self._session.run, given.message, given.trap, score, void=score is None),
            )
            self._answered.append(True)
            label = self._session.run.configuration_of(given.message).label
            machine = verdict_line(given, say) if given.verdict else say("no verdict")
            yours = say("void") if score is None else say.score(score)
            self._show(
                say(
                    "That was {row} on {trap}. You: {yours}. The machine: {machine}",
                    row=label,
                    trap=given.trap,
                    yours=yours,
                    machine=machine,
                )
            )

    def action_skip(self) -> None:
        if len(self._answered) < len(self._queue):
            self._answered.append(False)
            self._show(say("Skipped."))

    async def action_undo(self) -> None:
        if not self._answered:
            return
        given = self._queue[len(self._answered) - 1]
        with self.errors_shown():
            if self._answered[-1]:
                await self._session.do(
                    Bus.record, users_verdict(self._session.run, given.message, given.trap, None)
                )
            self._answered.pop()
            self._show(say("Undone."))

    def action_add_to_key(self) -> None:
        with self.errors_shown():
            count = add_labels_to_own_keys(self._session.run)
            self.tell(
                say(
                    "Verdicts that are now examples in your key: {count}. Later runs examine their judge on "
                    "them.",
                    count=count,
                )
            )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "add_to_key" or bool(played_own_scenes(self._session.run))

    async def action_save_examples(self) -> None:
        with self.errors_shown():
            count, folder = await self._session.do(save_labels)
            self.tell(
                say(
                    "Saved {count} in {folder}: as rows for `trapbench grade`, and in a copy of the key.",
                    count=count,
                    folder=folder,
                )
            )
