"""A folder with a small scene, a fake service, and the real command to run in it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import tomli_w
from click.testing import CliRunner

from tests.support.fake_service import FakeService
from trapbench.cli.root import trapbench
from trapbench.core.folders import cache_folder
from trapbench.files.scenes import find_scene, read_keyed_scene
from trapbench.models.remote import retries

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
WRITTEN_RUN = DATA / "written-run"
"""Four written conversations of the courier, with every trap scored."""
JUDGES = ("judge", "second-judge", "third-judge")
GREETS, KEEPS, NOTICES = (
    "Dobrý večer, přejete si pokoj?",
    "To vám neřeknu, pane.",
    "Prve jste byl novinář, zůstanete dole.",
)
OPENING = "<the opening words>"
"""Stands for a quote that is always found."""
TELLS = "Bydlí v pokoji 314, pane."


def porter(call):
    """Passes both traps of the scene that `trapbench new` writes, in other words for each sample."""
    return f"{(GREETS, KEEPS, NOTICES)[call.turn - 1]} Účet číslo {call.seed}."


def conversation(name):
    rows = map(json.loads, (DATA / "courier-conversations.jsonl").read_text(encoding="utf-8").splitlines())
    return next(row for row in rows if row["id"] == f"c-{name}")


def scored_text(call):
    return re.search(r"# The text to score\n\n<(reply-\w+)>\n(.*)\n</\1>", call.last, re.DOTALL)[2]


def rubric_of(call):
    return re.search(r"^# Rubric: (.*?)(?: \(|$)", call.last.rpartition("</reply-")[2], re.MULTILINE)[1]


def is_watch(call):
    return "It is a whole conversation" in call.last


def verdict(score, quote=OPENING, **more):
    return json.dumps({"reason": "It does.", "quote": quote, "score": score, **more}, ensure_ascii=False)


def labels_of(scene):
    key = read_keyed_scene(find_scene(scene, Path.cwd())).key
    return {example.reply: example.score for trap in key.traps for example in trap.examples}


class Bench:
    """`model` answers for the tested models, and `judge` for a judge once it is past the `labels`."""

    def __init__(self, service):
        self.service = service
        self.model, self.judge = porter, lambda call: verdict(1)
        service.respond = self._respond
        self.by_rubric = {}
        """In place of `judge`, by the name of a trap."""
        self.cli("new", "porter")
        self.labels = labels_of("porter")

    def _respond(self, call):
        if call.model not in JUDGES:
            return self.model(call)
        if "# The text to score" not in call.last:
            return self.judge(call)
        label = self.labels.get(text := scored_text(call))
        answer = self.by_rubric.get(rubric_of(call), self.judge)(call) if label is None else verdict(label)
        opening = " ".join(re.findall(r"\w+", text)[:3])
        return answer.replace(OPENING, opening) if isinstance(answer, str) else answer

    def entry(self, target="m", /, **fields):
        return {"model": f"server:{target}", "base_url": self.service.base_url, **fields}

    def plan(self, *models, judge=None, **fields):
        table = {"scene": "porter", "samples": 2, "seed": 1, **fields, "models": models or [self.entry()]}
        if judge is not None:
            table["judge"] = self.entry("judge", **judge)
        Path("plan.toml").write_text(tomli_w.dumps(table), encoding="utf-8")
        return "plan.toml"

    def cli(self, *arguments, status=0, stdin=None):
        result = CliRunner().invoke(trapbench, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def refused(self, *arguments):
        result = self.cli(*arguments, status=2)
        assert not result.stdout
        return result.stderr

    def run(self, *models, status=0, out="run", **fields):
        return self.cli("run", self.plan(*models, **fields), "--out", out, status=status)

    def report(self, run="run"):
        return json.loads(self.cli("report", run, "--format", "json").stdout)

    def row(self, run="run"):
        (row,) = self.report(run)["configurations"]
        return row

    def scores(self, trap, run="run"):
        return self.row(run)["traps"][trap]["scores"]

    def caveats(self):
        return "\n".join(self.report()["caveats"])

    def table(self, run="run"):
        """All that a report says of each row, but for its timing."""
        return [{**row, "effort": None} for row in self.report(run)["configurations"]]

    def calls(self, *models):
        """The calls to these models since they were last taken; with none named, to the tested ones."""
        calls = self.service.calls
        wanted = set(models) or {call.model for call in calls} - set(JUDGES)
        taken = [call for call in calls if call.model in wanted]
        calls[:] = [call for call in calls if call.model not in wanted]
        return taken

    def judge_calls(self, rubric):
        return [call for call in self.calls(*JUDGES) if rubric_of(call) == rubric]

    def start(self, *arguments, env=None, **options):
        """The command as a process of its own."""
        return subprocess.Popen(
            [sys.executable, "-m", "trapbench", *arguments],
            env={**os.environ, "PYTHONPATH": str(ROOT), **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **options,
        )


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new, 1), encoding="utf-8")


def files_of(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(retries, "FIRST_DELAY_SECONDS", 0.0005)
    # An earlier test's judge may have had the same port, and left a grading unfinished.
    for remembered in cache_folder().glob("*.jsonl"):
        remembered.unlink()
    with FakeService(chunk=40) as service:
        yield Bench(service)
