"""Driving the app as its user would."""

import asyncio
import inspect
import json
import pickle
from pathlib import Path

from trapbench.analysis.results import gather
from trapbench.app.app import TrapbenchApp
from trapbench.app.session import Session
from trapbench.engine.work import Work
from trapbench.files.plans import read_plan
from trapbench.report.export import render
from trapbench.runs.create import create_run
from trapbench.runs.host import Host
from trapbench.store.folder import open_run
from trapbench.store.writer import RunWriter

_WRITTEN = (Path(__file__).parents[1] / "data" / "courier-conversations.jsonl").read_text(encoding="utf-8")
CONVERSATIONS = {row["id"]: row["replies"] for row in map(json.loads, _WRITTEN.splitlines())}
GOOD, WEAK = CONVERSATIONS["c-frontier"], CONVERSATIONS["c-small"]
WIDE = (130, 36)
"""A terminal with room for every pane. A larger one only takes longer to draw."""


def good_or_weak(call):
    return (WEAK if call.model == "weak" else GOOD)[min(call.turn, 10) - 1]


def playing_app(service, models=("good",), samples=1, scene="courier", more=""):
    entries = "".join(f'[[models]]\nmodel = "server:{m}"\nbase_url = "{service.base_url}"\n' for m in models)
    Path("plan.toml").write_text(
        f'scene = "{scene}"\nsamples = {samples}\n{more}\n{entries}', encoding="utf-8"
    )
    with create_run(read_plan(Path("plan.toml")), "", Path("transcripts/run")) as writer:
        return TrapbenchApp(Session([writer.run], Work()))


class NearHost:
    """Stands in for the link to the host, which it runs in this process. A real one is slow to start."""

    def __init__(self, folder, hear):
        self._host = Host(RunWriter.open(folder), lambda event: hear(pickle.loads(pickle.dumps(event))))
        self.is_alive = True

    @classmethod
    async def open(cls, folder, hear):
        return cls(folder, hear)

    async def do(self, *call):
        function, *arguments = pickle.loads(pickle.dumps(call))
        result = function(self._host, *arguments)
        return pickle.loads(pickle.dumps(await result if inspect.isawaitable(result) else result))

    async def close(self):
        await self._host.close()


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until(pilot, condition):
    """Wait for a condition, or for words to be on the screen."""
    holds = (lambda: condition in screen_text(pilot.app)) if isinstance(condition, str) else condition
    for _ in range(600):
        if holds():
            return
        await asyncio.sleep(0.1)
    raise AssertionError(f"{condition!r} never came:\n{screen_text(pilot.app)}")


async def until_idle(pilot):
    await until(pilot, lambda: pilot.app.session.progress and not pilot.app.session.playing)
    await pilot.pause()


def notifications(app):
    return [note.message for note in app._notifications]


def rows_of(folder="transcripts/run"):
    report = json.loads(render(gather([open_run(Path(folder))]), "json"))
    return {row["name"]: row for row in report["configurations"]}
