"""An open run: its tabs, and the keys that play it."""

import time
from dataclasses import replace

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Footer, Static, TabbedContent, TabPane

from trapbench.app.run.actions import RunActions
from trapbench.app.run.curve import CurvePane
from trapbench.app.run.live import LivePane
from trapbench.app.run.panes import LanguagePane, Pane, ReportPane, TrapsPane
from trapbench.app.session import Session
from trapbench.app.widgets.grid import MARK
from trapbench.app.widgets.screen import literal
from trapbench.app.widgets.tables import RepliesAsked
from trapbench.app.widgets.transcript import READING_KEYS, STAR_KEY, star
from trapbench.core.events import Notice
from trapbench.core.phrase import marked
from trapbench.core.text import one_line
from trapbench.core.wording import say
from trapbench.engine.progress import Progress
from trapbench.files.starters import DEMO_NOTE
from trapbench.report.names import group_title

TICK_SECONDS, STATUS_SECONDS = 0.1, 0.5
TABLE_SECONDS, TABLE_SHARE = 1.0, 0.015
"""During play, tables are made again at most this often, and take at most this share of the time."""


BAR_WIDTH = 12
MORE_KEYS = marked(
    "space mark · c compare · * star · / search · n next mark · a play again · t take over · h by hand · i "
    "import · + add"
)


class StatusBar(Static):
    _shown: tuple[str, ...] = ()

    def show(self, session: Session) -> None:
        if session.playing:
            now = (session.progress or Progress(session.run)).snapshot()
            state = (say("PAUSED"), "$text-warning") if session.paused else (say("PLAYING"), "$text-primary")
            line = f"{now.bar(BAR_WIDTH)} {now.line}"
        else:
            finished = [
                run.is_finished(conversation) for run in session.runs for conversation in run.conversations
            ]
            state = (
                (say("FINISHED"), "$text-success") if all(finished) else (say("UNFINISHED"), "$text-warning")
            )
            line = say("{done} of {total} conversations", done=sum(finished), total=len(finished))
        notice = (
            one_line(session.notices[-1].text)
            if session.notices and session.playing
            else say.later(MORE_KEYS)
        )
        if labels := [label for _, label in session.marked]:
            then = say("c compares them") if len(labels) > 1 else say("mark another with Space")
            notice = f"{MARK} {one_line(', '.join(labels))} · {then}"
        if self._shown != (shown := (*state, line, notice)):
            self._shown = shown
            self.update(
                Content.assemble((f" {state[0]} ", f"bold {state[1]}"), line, (f"  {notice}", "dim")),
                layout=False,
            )


class RunScreen(RunActions):
    EXPLANATION = marked(
        "Live has a row for each conversation and a column for each turn. The arrows choose a "
        "conversation, and a turn in it; Tab moves to the scores and the transcript. In a transcript, "
        "coloured words decided a verdict, and underlined ones are language findings.\n\n"
        "Curve, Traps and Language sum up each configuration, and Enter on any cell opens the replies "
        "behind it. Report is what Export writes. Space marks a row, and c compares two marked ones.\n\n"
        "Every reply is saved as it lands, so stopping or quitting loses only the calls in flight."
    )
    BINDINGS = [
        Binding(
            "p",
            "pause",
            marked("Pause"),
            tooltip=marked("Let the calls in flight finish and start no more; or go on"),
        ),
        Binding("s", "stop", marked("Stop"), tooltip=marked("Stop now; the run can be resumed")),
        Binding(
            "r", "resume", marked("Resume"), tooltip=marked("Play and score whatever is missing or failed")
        ),
        Binding(
            "m",
            "more_models",
            marked("Czech models"),
            tooltip=marked("Download models that speak Czech, and add them"),
        ),
        Binding(
            "v",
            "review",
            marked("Review"),
            tooltip=marked("Score replies yourself, blind, the doubtful ones first"),
        ),
        Binding(
            "e",
            "export",
            marked("Export"),
            tooltip=marked("Write the report, the curve or an article"),
        ),
        Binding(
            "slash", "search", marked("Search"), show=False, tooltip=marked("Find words in all transcripts")
        ),
        Binding(
            "c",
            "compare",
            marked("Compare"),
            show=False,
            tooltip=marked("Compare the two marked rows; with none, read one turn across all rows"),
        ),
        Binding("space", "mark", marked("Mark"), show=False, tooltip=marked("Mark a row, to compare two")),
        Binding(
            "o",
            "rows",
            marked("Rows"),
            tooltip=marked("Rename, move, hide and delete rows, and title the run"),
        ),
        replace(STAR_KEY, show=False),
        Binding(
            "a",
            "resample",
            marked("Play again"),
            show=False,
            tooltip=marked("Resample the chosen turn on its history"),
        ),
        Binding(
            "t",
            "take_over",
            marked("Take over"),
            show=False,
            tooltip=marked("Type the player's line from the chosen turn"),
        ),
        Binding(
            "h",
            "by_hand",
            marked("By hand"),
            show=False,
            tooltip=marked("Add a row by pasting from a chat window"),
        ),
        Binding(
            "i", "import_chat", marked("Import"), show=False, tooltip=marked("Add a row from a saved chat")
        ),
        Binding(
            "plus",
            "extend",
            marked("Add"),
            show=False,
            tooltip=marked("Add models, samples or a judge to this run"),
        ),
        Binding(
            "x",
            "run_code",
            marked("Run code"),
            show=False,
            tooltip=marked("Check the models' code by running it"),
        ),
        *READING_KEYS,
        Binding(
            "g",
            "next_group",
            marked("Next table"),
            show=False,
            tooltip=marked("Show the next scene, prompt or language"),
        ),
        Binding(
            "z", "zoom", marked("Zoom"), show=False, tooltip=marked("Give the focused pane the whole screen")
        ),
        *(Binding(str(n), f"tab({n})", show=False) for n in range(1, 6)),
        Binding("escape", "leave", marked("Home"), tooltip=marked("Close this run, and list all runs")),
        Binding("q", "app.quit", marked("Quit")),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session, LivePane(session))
        self._panes: dict[str, Pane] = {
            say("Live"): self.live,
            say("Curve"): CurvePane(session),
            say("Traps"): TrapsPane(session),
            say("Language"): LanguagePane(session),
            say("Report"): ReportPane(session),
        }
        self._status = StatusBar()
        self._pane: Pane = self.live
        self._group = 0
        self._drawn: object = None
        self._next_tables = 0.0
        self._was_playing = False

    def compose(self) -> ComposeResult:
        with TabbedContent():
            # Only Live is built now. The others wait until they are first shown.
            for number, (name, pane) in enumerate(self._panes.items(), 1):
                yield TabPane(f"{number} {name}", *([pane] if pane is self.live else []), id=f"tab{number}")
        names = " + ".join(run.folder.resolve().name for run in self.session.runs)
        yield Static(literal(names), id="run-name")
        if self.session.demo:
            yield Static(
                literal(say.later(DEMO_NOTE) + " " + say("Press m for models that do speak Czech.")),
                classes="banner",
            )
        yield self._status
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.session.on_notice = self._show_notice
        if self.session.first_work:
            self.play(self.session.first_work)
        self.set_interval(TICK_SECONDS, self._tick)
        self.set_interval(STATUS_SECONDS, self._show_status)
        self.live.grid.focus()
        self.call_after_refresh(self._redraw)

    def _show_notice(self, notice: Notice) -> None:
        if notice.warning:
            self.tell(notice.text, warning=True)

    def on_screen_resume(self) -> None:
        self.call_after_refresh(self._redraw)

    def on_resize(self) -> None:
        self.call_after_refresh(self._redraw)

    def _redraw(self) -> None:
        self._drawn, self._next_tables = None, 0
        self._tick()
        self._show_status()

    def _tick(self) -> None:
        if not self.is_current:
            return
        if self._pane is self.live:
            self.live.tick()
        if self._was_playing != self.session.playing:
            self._show_status()
        state = self.session.version
        if state != self._drawn and (time.monotonic() >= self._next_tables or not self.session.playing):
            self._drawn = state
            self.call_after_refresh(self._show_tables)

    def _show_tables(self) -> None:
        """After the frame, since a large run's tables take a while to make."""
        started = time.monotonic()
        groups = self.session.results.groups
        place = self._group % len(groups)
        title = group_title(groups[place], say)
        if len(groups) > 1:
            title = say(
                "{title} ({place} of {total}; g: next)", title=title, place=place + 1, total=len(groups)
            )
        self._pane.show_results(groups[place], title)
        self._next_tables = started + max(TABLE_SECONDS, (time.monotonic() - started) / TABLE_SHARE)

    def _show_status(self) -> None:
        self._status.show(self.session)
        if self._was_playing != self.session.playing:
            self._was_playing = self.session.playing
            self.refresh_bindings()

    @on(TabbedContent.TabActivated)
    async def _switch_pane(self, event: TabbedContent.TabActivated) -> None:
        pane = list(self._panes.values())[list(self.query(TabPane)).index(event.pane)]
        if not event.pane.children:
            await event.pane.mount(pane)
        self._pane = pane
        self._pane.query("Canvas").first().focus()
        self.call_after_refresh(self._redraw)

    @on(RepliesAsked)
    def _show_replies(self, event: RepliesAsked) -> None:
        self.show_replies(event.replies)

    def show_live(self) -> None:
        self.action_tab(1)

    def action_tab(self, number: int) -> None:
        tabs = self.query_one(TabbedContent)
        if tabs.active != f"tab{number}":
            self.set_focus(None)  # or the focused widget would call its own tab back
            tabs.active = f"tab{number}"

    def action_next_group(self) -> None:
        self._group += 1
        self._redraw()

    def action_step(self, direction: int) -> None:
        self.show_live()
        self.live.reader.step(direction)

    def action_mark(self) -> None:
        self._pane.mark_chosen()
        self._show_status()

    async def action_star(self) -> None:
        if self._pane is self.live:
            await star(self, self.session, self.live.reader.transcript)

    def action_fold(self) -> None:
        self.live.reader.transcript.toggle_folds()

    def action_zoom(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.focused:
            self.maximize(self.focused, container=False)

    async def action_pause(self) -> None:
        with self.errors_shown():
            await self.session.pause(not self.session.paused)
        self._show_status()

    async def action_stop(self) -> None:
        await self.session.stop()
        self._show_status()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        session = self.session
        single = len(session.runs) == 1
        has_code = any(trap.code for keyed in session.run.setup.scenes.values() for trap in keyed.key.traps)
        tables = {each.table for each in session.run.configurations.values()}
        applies = {
            "pause": session.playing,
            "stop": session.playing,
            "resume": single and (session.paused or not session.playing),
            "more_models": session.demo,
            "run_code": single and has_code,
            "next_group": len(tables) > 1 or not single,
        }
        return applies.get(action, True)
