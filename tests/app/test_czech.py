import shutil
from pathlib import Path

import pytest

from tests.support.app import screen_text, until
from tests.support.bench import WRITTEN_RUN
from trapbench.app.app import TrapbenchApp
from trapbench.app.editor.screen import EditorScreen
from trapbench.authoring.character import Character
from trapbench.authoring.own_scene import OwnScene
from trapbench.authoring.recipes import compose
from trapbench.core.preferences import app_locale, remembered
from trapbench.core.wording import say
from trapbench.files.starters import write_scene_files

SMALL = (80, 24)


@pytest.fixture(autouse=True)
def _czech_system(monkeypatch):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LANG", "cs_CZ.UTF-8")
    app_locale.cache_clear()


async def shows(pilot, *texts):
    """With the whole of its footer, in which the help comes last."""
    for text in (*texts, "F1 Pomoc"):
        await until(pilot, text)


async def test_l_switches_the_language_and_the_choice_outranks_the_system():
    async with TrapbenchApp().run_test(size=SMALL) as pilot:
        await shows(pilot, "Který model udrží roli v češtině?", "l English")
        await pilot.press("l")
        await until(pilot, "l Česky")
        assert "Which model holds its role in Czech?" in screen_text(pilot.app)
        app_locale.cache_clear()
        assert remembered("locale") == app_locale() == "en"
        await pilot.press("l")
        await shows(pilot, "Připravit běh (n)")


async def test_the_main_screens_their_footers_and_help_are_czech():
    shutil.copytree(WRITTEN_RUN, "transcripts/written")
    async with TrapbenchApp().run_test(size=SMALL) as pilot:
        await shows(pilot, "dohráno", "r Dohrát")
        titles = {command.title for command in pilot.app.get_system_commands(pilot.app.screen)}
        assert titles >= {"Nový (n)", "English (l)", "Motiv", "Konec"}
        await pilot.press("n")
        await shows(pilot, "Nejprve přidejte model", "u Soudce")
        await pilot.press("escape", "enter")
        await shows(pilot, "1 Živě", "DOHRÁNO", "v Kontrola")
        await pilot.press("f1")
        await until(pilot, "Karta Živě má řádek")
        assert "Dohrát a ohodnotit vše" in screen_text(pilot.app)
        await pilot.press("escape", "v")
        await shows(pilot, "Ohodnoťte poslední odpověď", "^p paleta")


async def test_a_rubric_that_is_shown_in_czech_and_left_alone_is_not_written():
    script = compose("eva", Character("Eva", "Alex", "cs", prompt="Jsi Eva."))
    own = OwnScene(write_scene_files(Path(), "eva", *script.texts())[0])
    trap, before = own.keyed.key.traps[0], own.script.texts()
    async with TrapbenchApp().run_test(size=SMALL) as pilot:
        await pilot.app.push_screen(EditorScreen(own))
        await shows(pilot, "Moje replika")
        await pilot.press(*["down"] * list(own.keyed.scene.turn_by_id).index(trap.turn), "enter")
        await until(pilot, "Obstojí, když")
        assert pilot.app.screen.text("holds") == say.text(trap.rubric[1]) != trap.rubric[1]
        await pilot.press("ctrl+s")
        await shows(pilot, "l Knihovna")
    assert own.script.texts() == before
