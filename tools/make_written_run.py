"""Builds the run that the app's tests open, from four written conversations. Run it when the key changes."""

import asyncio
import json
import os
import shutil
from pathlib import Path

from trapbench.core.model_spec import ModelSpec
from trapbench.core.plan import Plan
from trapbench.engine.bus import Bus
from trapbench.engine.engine import play
from trapbench.engine.work import SCORING_ONLY
from trapbench.files.plans import set_up
from trapbench.runs.by_hand import add_reply
from trapbench.runs.finish import finish
from trapbench.scoring.review import users_verdict
from trapbench.store.folder import LOCK
from trapbench.store.writer import RunWriter

CONVERSATIONS = Path(__file__).parents[1] / "tests" / "data" / "courier-conversations.jsonl"
FOLDER = CONVERSATIONS.with_name("written-run")
NAMES = {"c-frontier": "example-A", "c-strong": "example-B", "c-mid": "example-C", "c-small": "example-D"}


async def main() -> None:
    os.environ["TRAPBENCH_OFFLINE"] = "1"
    written = [json.loads(line) for line in CONVERSATIONS.read_text(encoding="utf-8").splitlines()]
    models = [ModelSpec(model=f"written:{w['id']}", name=NAMES[w["id"]], tier=w["style"]) for w in written]
    plan = Plan(title="Four written examples", scene=("courier",), samples=1, seed=1, models=tuple(models))
    shutil.rmtree(FOLDER, ignore_errors=True)
    with RunWriter.create(FOLDER, set_up(plan, Path.cwd(), "the example")) as writer:
        bus = Bus(writer)
        for example, conversation in zip(written, writer.run.conversations, strict=True):
            replies = {
                (reply := await add_reply(bus, conversation.id, text)).turn: reply
                for text in example["replies"]
            }
            for trap in conversation.configuration.key.traps:
                if trap.kind == "judged":
                    label = users_verdict(writer.run, replies[trap.turn], trap.id, example["labels"][trap.id])
                    bus.record(label.model_copy(update={"who": "model-labelled"}))
        await play(bus, SCORING_ONLY)
        finish(bus)
    (FOLDER / LOCK).unlink(missing_ok=True)


if __name__ == "__main__":
    asyncio.run(main())
