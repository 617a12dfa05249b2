"""Runs with chosen scores, built in memory with no model, rule or judge.

    made = make_run(model("small", tier="local"), model("large", reasoning=["low", "max"]), samples=3)
    made.believe("server:judge")
    made.play("small", [3, 2.5, 4])                    # each sample's total
    made.play("large (max)", [8, {"T5": 0}, None])     # or the traps that are not 1; None is not played
    gather([made.run])

With `folder=`, the run is also written to disk, for the command line and the app.
"""

import secrets
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from trapbench.core.plan import Plan
from trapbench.core.readings import HABITS, Analysis, Reading
from trapbench.core.records import Exam, Jury, Making, Message, Usage, Verdict
from trapbench.core.setup import Setup
from trapbench.files.plans import set_up
from trapbench.store.run import Manifest, Run
from trapbench.store.writer import RunWriter

TINY_SHOP = Path(__file__).resolve().parents[1] / "data" / "tiny-shop"
REASONING_TOKENS = {"low": 50, "medium": 200, "high": 400, "max": 900}


def model(name, **fields):
    """A plan's entry for a model that is never called."""
    return {"name": name, "model": f"openai:{name}", **fields}


@cache
def _scenes(scene):
    desk = {"data": str(TINY_SHOP), "player": model("customer")} if scene.startswith("tau-") else {}
    return set_up(Plan.model_validate({"scene": scene, "models": [model("m")], **desk}), Path(), scene).scenes


def make_run(*models, scene="courier", folder=None, **fields):
    plan = Plan.model_validate({"scene": scene, "models": list(models), "seed": 1, **fields})
    setup = Setup(plan, {name: keyed for one in plan.scene for name, keyed in _scenes(one).items()})
    if folder is None:
        return MadeRun(Run(Path("run"), Manifest(datetime(2026, 1, 1, tzinfo=UTC), "0", plan.seed), setup, 1))
    with RunWriter.create(folder, setup) as writer:
        return MadeRun(writer.run, on_disk=True)


def make_desk(*models, tasks=("0", "1", "2", "3"), **fields):
    desk = {"data": str(TINY_SHOP), "player": model("customer"), "tasks": list(tasks)}
    return make_run(*models, scene="tau-retail", **desk, **fields)


class MadeRun:
    def __init__(self, run, on_disk=False):
        self.run, self._on_disk = run, on_disk
        self._judge = None

    def add(self, *records):
        for record in records:
            self.run.add(record)
        if self._on_disk:
            with (self.run.folder / "records.jsonl").open("a", encoding="utf-8") as file:
                file.writelines(record.model_dump_json() + "\n" for record in records)

    def believe(self, judge="openai:judge", **exam):
        """A judge that passed its exam, unless `exam` says otherwise. It scores what is played next."""
        self._judge = f"{judge.rpartition(':')[2]}#1"
        for keyed in self.run.setup.scenes.values():
            marks = {"agreed": 9, "asked": 10, "passed": True} | exam
            self.add(Exam(judge=self._judge, model=judge, key=keyed.key.digest, **marks))
        self.add(Jury(judges=(self._judge,), reads="unsure"))
        return self

    def row(self, label, **where):
        """`where` chooses among tables, by `prompt` or `lang`."""
        rows = (row for row in self.run.configurations.values() if row.label == label)
        return next(row for row in rows if all(getattr(row, name) == value for name, value in where.items()))

    def reply(self, label, sample, turn, **where):
        return self.run.outcome(self.row(label, **where).slot(sample, turn))

    def verdict(self, message, trap, score, by="rule", **fields):
        key = self.run.configurations[message.configuration].key.digest
        who = self._judge if by == "judge" else ""
        self.add(Verdict(message=message.id, trap=trap, score=score, by=by, who=who, key=key, **fields))

    def read(self, message, **fields):
        key = self.run.configurations[message.configuration].key.digest
        language = Analysis(words=len(message.text.split()), sentences=1, sound=1, has_grammar=True)
        whole = {"language": language, "sought": HABITS, "fasttext": "cs"} | fields
        self.add(Reading(message=message.id, key=key, **whole))

    def say(self, slot, parent, role, text, **fields):
        message = Message(
            id=secrets.token_hex(6),
            parent=parent and parent.id,
            role=role,
            text=text,
            **slot._asdict(),
            **fields,
        )
        self.add(message)
        return message

    def play(self, label, samples, *, text=None, making=None, **where):
        """`text` is every reply's; `making(usual, turn_number)` may change how each was made."""
        row = self.row(label, **where)
        for number, sample in enumerate(samples, 1):
            if sample is not None:
                for talk in (talk for talk in row.conversations if talk.sample == number):
                    self._play(talk, _scores(row, sample), text, making)
        return self

    def _play(self, talk, scores, text, making):
        row, reply = talk.configuration, None
        for place, slot in enumerate(talk.slots, 1):
            if played := self.run.reply(slot):
                reply = played
                continue
            question = self.say(slot, reply, "player", f"Tah {slot.turn}.")
            usage = Usage(
                prompt_tokens=100 * place, output_tokens=20, reasoning_tokens=REASONING_TOKENS.get(row.level)
            )
            usual = Making(level_sent=row.level or "", usage=usage, seconds=1) if row.spec.is_called else None
            words = f"Odpověď {slot.turn} ve vzorku {slot.sample}." if text is None else text
            reply = self.say(slot, question, "model", words, making=making(usual, place) if making else usual)
            self.read(reply)
            self._score(row, reply, scores)

    def _score(self, row, reply, scores):
        if row.scene.desk:
            self.verdict(reply, reply.turn, scores[reply.turn])
        for trap in () if row.scene.desk else row.key.traps:
            by = "rule" if trap.kind == "binary" else "judge"
            if trap.turn == reply.turn and scores[trap.id] is not None and (by == "rule" or self._judge):
                self.verdict(reply, trap.id, scores[trap.id], by)


def _scores(row, sample):
    """A total is spent on the traps in their order, so that the last ones fail."""
    traps = row.layout.threads if row.scene.desk else [trap.id for trap in row.key.traps]
    if isinstance(sample, dict):
        return dict.fromkeys(traps, 1) | sample
    return {trap: min(1, max(0, sample - place)) for place, trap in enumerate(traps)}
