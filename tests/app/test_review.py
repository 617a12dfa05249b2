import json
from pathlib import Path

from tests.support.app import WIDE, good_or_weak, playing_app, rows_of, screen_text, until
from tests.support.fake_service import Answer, FakeService
from trapbench.app.app import TrapbenchApp
from trapbench.core.folders import example_folder
from trapbench.files.scenes import read_key


async def test_review_is_blind_until_answered_and_finishes_the_table():
    with FakeService(lambda call: Answer(good_or_weak(call), reasoning="A private thought.")) as service:
        async with playing_app(service, ("zebra",)).run_test(size=WIDE) as pilot:
            await until(pilot, "FINISHED")
            assert rows_of()["zebra"]["score"]["out_of"] == 5
            await pilot.press("v")
            await until(pilot, "that need you")
            assert not any(word in screen_text(pilot.app) for word in ("zebra", "(rule", "reasoning"))
            await pilot.press("1")
            await until(pilot, "That was zebra")
            await pilot.press(*"1" * 7)
            await until(pilot, "agreed with the user on 5 of 5")
    assert rows_of()["zebra"]["score"] == {"mean": 8, "low": None, "high": None, "out_of": 8}


async def test_undo_withdraws_a_verdict_and_verdicts_are_saved_as_examples():
    with FakeService(good_or_weak) as service:
        async with playing_app(service).run_test(size=WIDE) as pilot:
            await until(pilot, "FINISHED")
            await pilot.press("v", "0", "u")
            assert all(trap["by"] != ["user"] for trap in rows_of()["good"]["traps"].values())
            await pilot.press("0", "x")
    (row,) = map(
        json.loads, Path("transcripts/run/labelled/courier.jsonl").read_text(encoding="utf-8").splitlines()
    )
    key, _ = read_key(Path("transcripts/run/labelled/courier.key.toml"))
    last = key.trap_by_id[row["trap"]].examples[-1]
    assert (last.reply, last.score, row["label"]) == (row["reply"], 0, 0)


async def test_reviewing_the_example_changes_only_a_copy():
    before = (example_folder() / "records.jsonl").read_bytes()
    async with TrapbenchApp().run_test() as pilot:
        await pilot.press("e", "v", "0")
    (copy,) = Path("transcripts").iterdir()
    assert (example_folder() / "records.jsonl").read_bytes() == before
    assert len((copy / "records.jsonl").read_bytes()) > len(before)
