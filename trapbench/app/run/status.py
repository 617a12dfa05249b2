"""One line on how far the run is."""

from textual.content import Content
from textual.widgets import Static

from trapbench.app.session import Session
from trapbench.core.text import one_line
from trapbench.engine.progress import Progress

BAR_WIDTH = 12
MORE_KEYS = "c compare · / search · n next mark · a play again · t take over · h by hand · i import · + add"


class StatusBar(Static):
    _shown: tuple[str, ...] = ()

    def show(self, session: Session) -> None:
        if session.playing:
            now = (session.progress or Progress(session.run)).snapshot()
            state = ("PAUSED", "$text-warning") if session.paused else ("PLAYING", "$text-primary")
            line = f"{now.bar(BAR_WIDTH)} {now.line}"
        else:
            finished = [
                run.is_finished(conversation) for run in session.runs for conversation in run.conversations
            ]
            state = ("FINISHED", "$text-success") if all(finished) else ("UNFINISHED", "$text-warning")
            line = f"{sum(finished)} of {len(finished)} conversations"
        notice = one_line(session.notices[-1].text) if session.notices and session.playing else MORE_KEYS
        if self._shown != (shown := (*state, line, notice)):
            self._shown = shown
            self.update(
                Content.assemble((f" {state[0]} ", f"bold {state[1]}"), line, (f"  {notice}", "dim")),
                layout=False,
            )
