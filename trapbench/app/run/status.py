"""One line on how far the run is."""

from textual.content import Content
from textual.widgets import Static

from trapbench.app.session import Session
from trapbench.core.text import one_line

BAR_WIDTH = 12
MORE_KEYS = "c compare · / search · n next mark · a play again · t take over · h by hand · i import · + add"


class StatusBar(Static):
    _shown: tuple[str, ...] = ()

    def show(self, session: Session) -> None:
        if session.playing and session.progress:
            now = session.progress.snapshot()
            state = ("PAUSED", "$text-warning") if session.paused else ("PLAYING", "$text-primary")
            filled = BAR_WIDTH * now.done // max(now.total, 1)
            line = f"{'━' * filled}{'─' * (BAR_WIDTH - filled)} {now.line(session.judge_calls_waiting)}"
        else:
            talks = [run.is_finished(talk) for run in session.runs for talk in run.conversations]
            state = ("FINISHED", "$text-success") if all(talks) else ("UNFINISHED", "$text-warning")
            line = f"{sum(talks)} of {len(talks)} conversations"
        notice = one_line(session.notices[-1].text) if session.notices and session.playing else MORE_KEYS
        if self._shown != (shown := (*state, line, notice)):
            self._shown = shown
            self.update(
                Content.assemble((f" {state[0]} ", f"bold {state[1]}"), line, (f"  {notice}", "dim")),
                layout=False,
            )
