from pathlib import Path

import pytest

from tests.support.app import WIDE, good_or_weak, notifications, playing_app, rows_of, screen_text, until
from tests.support.fake_service import FakeService
from trapbench.app.app import TrapbenchApp
from trapbench.app.setup.picker import CLOSE_ENOUGH, closeness
from trapbench.files.plans import read_plan
from trapbench.models.remote import catalog


@pytest.fixture
def service(monkeypatch):
    with FakeService(good_or_weak) as fake:

        async def found():
            return [catalog.FoundService("server", "vLLM", fake.base_url, None, True, ("good", "weak"))]

        monkeypatch.setattr(catalog, "find_services", found)
        yield fake


async def pick(pilot, key, words):
    await pilot.press(key)
    await until(pilot, "Models found: 2")
    await pilot.press(*words, "enter")
    await until(pilot, "Keep")


async def test_a_run_is_set_up_saved_and_played_without_opening_a_file(service):
    async with TrapbenchApp().run_test(size=(80, 24)) as pilot:
        await pilot.press("n", "r")
        await until(pilot, "Hrajeme spolu")
        await pilot.press("escape")
        await pick(pilot, "a", "good")
        await pilot.press("tab", *"top", "tab", "tab", "space", "tab", "tab", "tab", "space", "enter")
        await until(pilot, "100 calls")
        await until(pilot, "no small model")
        await pilot.click("#samples")
        await pilot.press("2", "ctrl+s", "enter", "ctrl+r")
        await until(pilot, "4 of 4 conversations")
    plan = read_plan(Path("plan.toml")).plan
    assert (plan.samples, plan.models[0].tier, plan.models[0].reasoning) == (2, "top", ("low", "max"))
    assert {call.level for call in service.calls} == {"low", "max"}


async def test_a_judge_that_is_a_contestant_is_advised_against(service):
    async with TrapbenchApp().run_test() as pilot:
        await pilot.press("n")
        for key in "au":
            await pick(pilot, key, "good")
            await pilot.press("enter")
        await until(pilot, "The judge is also a contestant")
    assert not service.calls


async def test_a_panel_is_set_up_and_saved(service):
    async with TrapbenchApp().run_test(size=WIDE) as pilot:
        await pilot.press("n")
        for key, name in (("a", "good"), ("u", "good"), ("p", "weak")):
            await pick(pilot, key, name)
            await pilot.press("enter")
        await until(pilot, "the judge good, the judge weak")
        await until(pilot, "Two judges cannot outvote")
        await pilot.press("ctrl+s", "enter")
        await until(pilot, Path("plan.toml").exists)
        assert "good, weak" in screen_text(pilot.app)
    assert Path("plan.toml").read_text(encoding="utf-8").count("[[judges]]") == 2
    assert [spec.model for spec in read_plan(Path("plan.toml")).plan.panel] == ["server:good", "server:weak"]


async def test_a_form_stays_open_with_the_reason(service):
    async with TrapbenchApp().run_test() as pilot:
        await pilot.press("n")
        await pick(pilot, "a", "server:mine")
        await pilot.press("enter")
        await until(pilot, "base_url")
        assert "Keep" in screen_text(pilot.app)


@pytest.mark.slow
async def test_adding_a_model_and_samples_does_only_the_new_work(service):
    async with playing_app(service).run_test(size=WIDE) as pilot:
        await until(pilot, "FINISHED")
        await pilot.press("escape")
        await until(pilot, "finished")
        await pilot.press("plus")
        await until(pilot, "only the new work")
        await pick(pilot, "a", "weak")
        await pilot.press("enter")
        await pilot.click("#samples")
        await pilot.press("end", "backspace", "2")
        await until(pilot, "30 calls")
        await pilot.press("ctrl+r")
        await until(pilot, "4 of 4 conversations")
    assert len(service.calls) == 40
    assert rows_of()["weak"]["samples"] == 2


@pytest.mark.slow
async def test_running_again_makes_a_new_run_with_new_seeds(service):
    async with playing_app(service).run_test() as pilot:
        await until(pilot, "FINISHED")
        await pilot.press("escape")
        await until(pilot, "finished")
        await pilot.press("a", "ctrl+r")
        await until(pilot, lambda: len(service.answered) == 20)
    assert len(list(Path("transcripts").iterdir())) == 2
    assert len({call.seed for call in service.calls}) == 2


async def test_starting_with_no_model_says_what_to_do():
    async with TrapbenchApp().run_test() as pilot:
        await pilot.press("n", "ctrl+r")
        assert notifications(pilot.app) == ["Add a model to begin: press a."]
    assert not Path("transcripts").exists()


@pytest.mark.parametrize(("query", "found"), [("sonet claude", True), ("GEMA", False), ("5-5", True)])
def test_search_is_fuzzy(query, found):
    assert (closeness(query, "anthropic:claude-sonnet-5-5") >= CLOSE_ENOUGH) == found
