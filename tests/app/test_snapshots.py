"""Every screen small and light, and those whose layout changes also large and dark."""

import math
import shutil
import time
from pathlib import Path

import pytest

from tests.support.app import screen_text, until
from tests.support.bench import WRITTEN_RUN
from trapbench.app.app import TrapbenchApp
from trapbench.app.session import Session
from trapbench.store.folder import open_run

pytestmark = pytest.mark.slow

OPEN = ("open",)
SCREENS = {
    "first start": (),
    "home": ("»finished",),
    "set-up": ("n", "»Add a model to begin"),
    "picker": ("n", "»Add a model to begin", "a", "»Models found"),
    "model": ("n", "»Add a model to begin", "a", "»Models found", "enter", "»Keep"),
    "scene": ("n", "r", "»Hrajeme"),
    "live": OPEN,
    "curve": (*OPEN, "2", "»Findings"),
    "traps": (*OPEN, "3", "»Main failure"),
    "language": (*OPEN, "4", "»Sound sentences"),
    "report": (*OPEN, "5", "»Findings"),
    "replies": (*OPEN, "3", "»Main failure", "enter", "»Replies: 8"),
    "search": (*OPEN, "slash", *"heslo", "»Reply"),
    "compare": (*OPEN, "c", "»T4 Secret"),
    "review": (*OPEN, "v", "»Score the last reply"),
    "by hand": (*OPEN, "h", "A", "enter", "»1. Send this"),
    "export": (*OPEN, "e", "»Format"),
    "help": (*OPEN, "f1", "»Live has a row"),
}
WIDE = ("set-up", "live", "curve", "review")


async def at_rest(pilot):
    """Wait for the workers, and then until the screen has stayed the same over one of its ticks."""
    await pilot.app.workers.wait_for_complete()
    before = None
    while before != (before := screen_text(pilot.app)):
        await pilot.pause(0.12)


@pytest.fixture(autouse=True)
def _universal_time(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("the pictures show dates in UTC and paths with forward slashes")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("screen", "size"),
    [
        *((screen, "small") for screen in SCREENS),
        *((screen, "large") for screen in WIDE),
    ],
)
def test_screen(snap_compare, screen, size, tmp_path, monkeypatch):
    size, theme = ((80, 24), "textual-light") if size == "small" else ((160, 45), "textual-dark")
    monkeypatch.setenv("TRAPBENCH_CACHE", str(tmp_path / "cache"))
    # Pages are drawn whole, so that none is caught half done.
    monkeypatch.setattr("trapbench.app.widgets.page.SLICE_SECONDS", math.inf)
    if screen != "first start":
        shutil.copytree(WRITTEN_RUN, "transcripts/written")

    async def reach(pilot):
        for step in SCREENS[screen]:
            if step == "open":
                await until(pilot, "─example-A #1─")
                pilot.app.screen.live.grid.move_to(2, 4)
                await until(pilot, "─example-C #1─")
            elif step.startswith("»"):
                await until(pilot, step[1:])
            else:
                await pilot.press(step)
        if pilot.app.screen.is_modal:
            # The screen under a dialog has a snapshot of its own.
            pilot.app.screen.styles.background = "gray"
        for field in pilot.app.screen.query("Input, TextArea"):
            field.cursor_blink = False
        await at_rest(pilot)

    is_of_a_run = "open" in SCREENS[screen]
    app = TrapbenchApp(Session([open_run(Path("transcripts/written"))]) if is_of_a_run else None)
    app.theme = theme
    assert snap_compare(app, terminal_size=size, run_before=reach)
