"""From a played run to a decision and an article."""

import re
from pathlib import Path

import pytest

from tests.support.app import WIDE, good_or_weak, playing_app, rows_of, screen_text, until, until_idle
from tests.support.bench import files_of
from tests.support.fake_service import FakeService
from tests.support.runs import make_run, model
from trapbench.app.app import TrapbenchApp
from trapbench.app.session import Session
from trapbench.store.folder import open_run


def opened(*names):
    made = make_run(*map(model, names), samples=3, folder=Path("transcripts/run")).believe()
    for name in names:
        made.play(name, [8, 7.5, 4], text=f"Odpověď, kterou napsal {name[::-1]}.")
    return TrapbenchApp(Session([open_run(made.run.folder)]))


async def test_two_marked_rows_are_compared_and_chosen_between_blind():
    async with opened("alfa", "beta", "gama").run_test(size=(80, 24)) as pilot:
        await until(pilot, "alfa #1")
        await pilot.press("3")
        await until(pilot, "Main failure")
        await pilot.press("space", "down", "down", "space", "c")
        await until(pilot, "alfa and gama are not separated")
        await pilot.press("b")
        await until(pilot, "1 of 30")
        assert "alfa" not in screen_text(pilot.app)
        for _ in range(3):
            sides = next(line for line in screen_text(pilot.app).splitlines() if "amag" in line)
            await pilot.press("1" if sides.index("amag") < sides.index("afla") else "2")
        await pilot.press("u", "0", "escape")
        await until(pilot, "alfa 0×, gama 2×, and neither 1×")


async def test_one_key_plays_a_run_off_in_place_of_the_open_run():
    with FakeService(good_or_weak) as service:
        async with playing_app(service, ("good", "weak", "third")).run_test(size=WIDE) as pilot:
            await until(pilot, "FINISHED")
            await until_idle(pilot)
            await pilot.press("space", "down", "space", "c")
            await until(pilot, "cannot be compared yet")
            await pilot.press("r")
            await until(pilot, "fresh samples")
            await pilot.press("2", "enter")
            await until(pilot, "4 of 4 conversations")
            await until_idle(pilot)
            folder = pilot.app.session.run.folder
    assert {name: row["samples"] for name, row in rows_of(folder).items()} == {"good": 2, "weak": 2}
    assert len(rows_of()) == 3


async def test_rows_are_tidied_and_a_starred_reply_reaches_the_article():
    async with opened("alfa", "beta", "gama", "delta").run_test(size=WIDE) as pilot:
        await until(pilot, "alfa #1")
        await pilot.press("down", *["right"] * 7)
        await until(pilot, "─alfa #2─")
        await pilot.press("asterisk")
        await until(pilot, "★ starred")
        await pilot.press(
            "o", "J", "enter", *"První", "enter", "down", "h", "down", "d", "t", *"Test", "enter"
        )
        await until(pilot, "trapbench  Test")
        await pilot.press("escape")
        await until(pilot, lambda: "gama" not in screen_text(pilot.app))
        await pilot.press("e", "tab", "space", "down", "enter", "tab", "tab", "enter")
        await until(pilot, "[✓] T7 Physics")
        await pilot.press("enter")
        await until(pilot, Path("transcripts/run/table/curve.png").exists)
    assert list(rows_of()) == ["beta", "První"]
    article = Path("transcripts/run/table/article.md").read_text(encoding="utf-8")
    assert article.startswith("# Test")
    assert "Held: První" in article


async def test_a_row_by_hand_that_gets_no_reply_leaves_no_trace():
    app = opened("alfa")
    before = files_of("transcripts/run")
    async with app.run_test(size=WIDE) as pilot:
        await until(pilot, "alfa #1")
        await pilot.press("h", *"Chat", "enter")
        await until(pilot, "turn 1 of 10")
        await pilot.press("escape")
    assert {
        path: data for path, data in files_of("transcripts/run").items() if path.name != "run.lock"
    }.items() <= before.items()


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
async def test_long_names_leave_room_for_every_turn(size):
    async with opened("Claude Sonnet 4.6 from a long way off (low)").run_test(size=size) as pilot:
        await until(pilot, lambda: len(re.findall(r"T3 +T4.*T9 +T10", screen_text(pilot.app))) == 2)
        assert "(low) #1" in screen_text(pilot.app)
