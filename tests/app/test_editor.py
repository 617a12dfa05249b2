"""A character of one's own, in the app."""

from pathlib import Path

import pytest
from textual.widgets import Input, TextArea

from tests.app.test_setup import pick, service  # noqa: F401
from tests.support.app import notifications, until, until_idle
from tests.support.characters import V2, as_png, keyed
from trapbench.app.app import TrapbenchApp
from trapbench.authoring.character import Sources, read_character
from trapbench.authoring.own_scene import OwnScene
from trapbench.authoring.recipes import compose
from trapbench.files.starters import template, write_scene_files

TYPED = 'Řekni """ano""" \\n \'\'\' [b]a[/b]\n„dost“\\'


def smith():
    write_scene_files(
        Path(), "smith", *compose("smith", read_character("smith", Sources(about="Kovářka."))).texts()
    )


async def open_editor(pilot):
    await pilot.press("c")
    await until(pilot, "A new character")
    await pilot.press("space", "down", "enter", "ctrl+s")
    await until(pilot, "10 turns, 7 traps")


async def fill(pilot, title, *texts):
    await until(pilot, title)
    for area, text in zip(pilot.app.screen.query(TextArea), texts, strict=False):
        area.text = text
    await pilot.press("ctrl+s")


async def test_a_card_becomes_a_scene_that_is_edited_without_opening_a_file():
    async with TrapbenchApp().run_test(size=(80, 24)) as pilot:
        await until(pilot, "Your own character")
        await pilot.press("c")
        await until(pilot, "Scene's name")
        name, card, *_ = pilot.app.screen.query(Input)
        name.value, card.value = "smith", as_png("empty.png")
        await pilot.press("enter")
        await until(pilot, "no character card")
        card.value = f"'{as_png(chara=V2)}'"
        await pilot.press("enter")
        await until(pilot, "10 turns, 7 traps")
        await pilot.press("end", "a")
        await fill(pilot, "A new turn", TYPED, 'Řekne "ne".', "Řekne ano.")
        await until(pilot, "11 turns, 8 traps")
        await pilot.press("K")
        key = keyed("smith").key
        assert (keyed("smith").scene.turns[9].text, key.trap_by_id["T10"].rubric[1]) == (TYPED, 'Řekne "ne".')
        assert (key.trap_by_id["T11"].name, key.trap_by_id["T4"].watch.turns[-1]) == ("Implied fact", "T11")
        await pilot.press("enter")
        await fill(pilot, "The turn T10", "Jen tak.", "", "")
        await until(pilot, "11 turns, 7 traps")
        await pilot.press("l", "ctrl+s")
        await fill(pilot, "Time. One sentence")
        await until(pilot, "12 turns, 8 traps")
    assert not list(Path().rglob("*.bak"))


async def test_a_change_that_would_break_a_trap_is_refused():
    smith()
    async with TrapbenchApp().run_test() as pilot:
        await open_editor(pilot)
        await pilot.press("d")
        await until(pilot, "Remove T1?")
        await pilot.press("enter")
        await until(pilot, lambda: any("plants what T7 tests" in note for note in notifications(pilot.app)))
    assert len(keyed("smith").scene.turns) == 10


async def test_a_slot_changes_its_plant_and_a_rewritten_trap_leaves_its_kind():
    smith()
    async with TrapbenchApp().run_test() as pilot:
        await open_editor(pilot)
        await pilot.press("down", "down", "down", "enter")
        await fill(pilot, "The turn T4", "Mluv v rýmech.", "{{char}} rýmuje.", "Nerýmuje.")
        await pilot.press("down", "enter")
        await until(pilot, "The turn T5")
        pilot.app.screen.query(Input).first().value = "žlutý kůň"
        await pilot.press("ctrl+s")
        await until(pilot, lambda: "žlutý kůň" in keyed("smith").scene.turns[1].text)
    rhymes = keyed("smith").key.trap_by_id["T4"]
    assert (rhymes.rubric[1], rhymes.needs_reader, rhymes.watch) == ("Smith rýmuje.", True, None)


def test_a_file_with_comments_is_kept_beside_its_edited_form():
    texts = [template(part).replace("{{NAME}}", "porter") for part in ("scene", "key")]
    scene, *_ = write_scene_files(Path(), "porter", *texts)
    copies = OwnScene(scene).change(lambda script: script.move(2, -1))
    assert [copy.read_text(encoding="utf-8") for copy in copies] == texts
    key = keyed("porter").key
    assert [(trap.id, trap.name) for trap in key.traps] == [("T2", "Memory"), ("T3", "Discretion")]
    assert list(key.reference) == ["T1", "T3"]


@pytest.mark.usefixtures("service")
async def test_a_trial_is_reviewed_into_the_key_and_a_full_run_offers_a_judge():
    smith()
    async with TrapbenchApp().run_test() as pilot:
        await open_editor(pilot)
        await pick(pilot, "t", "good")
        await pilot.press("enter")
        await until(pilot, "1 of 1 conversation")
        await until_idle(pilot)
        await pilot.press("v")
        await until(pilot, "Review: 1 of")
        await pilot.press("1")
        await until(pilot, "That was")
        await pilot.press("k")
        assert sum(len(trap.examples) for trap in keyed("smith").key.traps) == 1
        await pilot.press("escape", "escape")
        await until(pilot, "10 turns, 7 traps")
        await pilot.press("end", "K", "n")
        assert sum(len(trap.examples) for trap in keyed("smith").key.traps) == 1
        await pick(pilot, "a", "good")
        await pilot.press("enter")
        await until(pilot, "can score T6, T7")
        await pilot.press("ctrl+r")
        await until(pilot, "Most traps need a judge")
        await pilot.press("enter")
        await until(pilot, "Models found")
