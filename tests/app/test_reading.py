import shutil
from pathlib import Path

import pytest

from tests.support.app import WIDE, good_or_weak, notifications, playing_app, screen_text, until
from tests.support.bench import WRITTEN_RUN
from tests.support.fake_service import FakeService
from trapbench.app.app import TrapbenchApp
from trapbench.app.session import Session
from trapbench.store.folder import open_run


@pytest.fixture
async def example(monkeypatch):
    monkeypatch.setattr("trapbench.app.session.example_folder", lambda: WRITTEN_RUN)
    async with TrapbenchApp(Session([open_run(WRITTEN_RUN)])).run_test(size=WIDE) as pilot:
        await until(pilot, "example-D #1")
        yield pilot


async def test_a_cell_opens_its_replies_and_a_reply_its_conversation(example):
    await example.press("3", "end", *["right"] * 9, "enter")
    await until(example, "example-D: T8 Dictate")
    await until(example, "follows from T7")
    await example.press("enter")
    await until(example, "─example-D #1─")


async def test_a_language_cell_opens_its_findings(example):
    await example.press("4", "end", "enter")
    await until(example, "example-D: language")
    await until(example, "wrong language:")


async def test_a_key_steps_through_the_marks_with_their_explanations(example):
    await example.press("end")
    await until(example, "─example-D #1─")
    await example.press("n")
    await until(example, " 1/")
    await example.press("n")
    await until(example, " 2/")


async def test_search_ignores_case_and_accents(example):
    await example.press("slash", *"NEMOCNICNI zidle")
    await until(example, "Replies: 1.")
    await until(example, "example-A #1 T1")


async def test_one_turn_is_read_across_all_configurations(example):
    await example.press(*["right"] * 4, "c", "right")
    await until(example, "T5 across configurations")
    await until(example, lambda: screen_text(example.app).count("T5 Contradiction") == 4)


@pytest.mark.parametrize(("downs", "name", "start"), [(0, "table.md", "# "), (2, "table.html", "<!doctype")])
async def test_export_writes_the_chosen_format(example, downs, name, start):
    await example.press("e", "tab", "enter", *["down"] * downs, "enter", "ctrl+s")
    await until(example, Path(name).exists)
    assert Path(name).read_text(encoding="utf-8").startswith(start)


async def test_export_leaves_a_file_that_is_not_its_own(example):
    Path("table.md").write_text("mine", encoding="utf-8")
    await example.press("e", "enter")
    await until(example, Path("table-2.md").exists)
    assert Path("table.md").read_text(encoding="utf-8") == "mine"


async def test_help_and_the_palette_offer_the_screens_keys(example):
    await example.press("f1")
    await until(example, "Find words in all transcripts")
    await example.press("escape", "ctrl+p", *"Compare")
    await until(example, "read one turn across")
    await example.press("enter")
    await until(example, "T1 across configurations")


async def test_the_mouse_chooses_a_conversation(example):
    await example.click("#turns", offset=(5, 4))
    await until(example, "─example-C #1─")


async def test_marked_runs_open_as_one_table_or_are_refused_with_the_reason():
    with FakeService(good_or_weak) as service:
        async with playing_app(service).run_test() as pilot:
            await until(pilot, "FINISHED")
    shutil.copytree(WRITTEN_RUN, "transcripts/written")
    async with TrapbenchApp().run_test(size=WIDE) as pilot:
        await pilot.press("space", "space", "enter")
        await until(pilot, "5 of 5 conversations")
        shutil.copytree("transcripts/run", "transcripts/copy")
        await pilot.press("escape")
        await until(pilot, "copy")
        pilot.app.screen._grid.row = pilot.app.screen._folders.index(Path("transcripts/copy"))
        await pilot.press("space", "enter")
        await until(pilot, lambda: any("cannot be one table" in note for note in notifications(pilot.app)))


async def test_a_run_that_cannot_be_read_is_listed_with_the_cause():
    Path("transcripts/new").mkdir(parents=True)
    Path("transcripts/new/run.toml").write_text("format = 99", encoding="utf-8")
    async with TrapbenchApp().run_test(size=WIDE) as pilot:
        await until(pilot, "newer trapbench")
        await pilot.press("enter")
        assert pilot.app.session is None


@pytest.mark.slow
@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_the_screens_are_drawn_without_colour(monkeypatch, size):
    monkeypatch.setenv("NO_COLOR", "1")
    steps = [
        ("e", "SmolLM2-135M #1"),
        ("2", "Findings"),
        ("3", "Main failure"),
        ("4", "Sound sentences"),
        ("5", "Findings"),
    ]
    steps += [
        ("c", "across configurations"),
        ("escape", "Findings"),
        ("slash", "Search"),
        ("escape", "Findings"),
    ]
    steps += [("v", "Score the last reply"), ("escape", "Findings"), ("escape", "Runs"), ("n", "Add a model")]
    async with TrapbenchApp().run_test(size=size) as pilot:
        for key, words in steps:
            await pilot.press(key)
            await until(pilot, words)
            lines = pilot.app.screen._compositor.render_strips()
            colours = [
                s.style.color.get_truecolor() for line in lines for s in line if s.style and s.style.color
            ]
            assert all(colour.red == colour.green == colour.blue for colour in colours), key


async def test_a_key_that_arrives_twice_opens_one_run():
    async with TrapbenchApp().run_test() as pilot:
        await until(pilot, "Start with the example")
        home = pilot.app.screen
        for _ in range(2):  # both before the run's screen is there to take the second
            home.action_example()
        await until(pilot, "SmolLM2-135M #1")
        await pilot.press("escape")
        await until(pilot, "Start with the example")
