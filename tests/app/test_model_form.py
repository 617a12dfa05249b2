import os

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.errors import PasswordDeleteError

from tests.support.app import screen_text, until
from tests.support.bench import files_of
from trapbench.app.app import TrapbenchApp
from trapbench.core.folders import cache_folder
from trapbench.models.remote.keys import read_variable

KEY = "sk-or-v1-0123456789abcdef"


class Memory(KeyringBackend):
    priority = 1

    def __init__(self):
        self.kept = {}

    def get_password(self, service, name):
        return self.kept.get((service, name))

    def set_password(self, service, name, secret):
        self.kept[service, name] = secret

    def delete_password(self, service, name):
        if not self.kept.pop((service, name), None):
            raise PasswordDeleteError


@pytest.fixture
def vault():
    before = keyring.get_keyring()
    keyring.set_keyring(Memory())
    yield keyring.get_keyring().kept
    keyring.set_keyring(before)


@pytest.fixture(autouse=True)
def _no_service_is_asked(monkeypatch):
    monkeypatch.setattr("trapbench.app.setup.screen.SetupScreen._ask_about", lambda *_: None)
    monkeypatch.setenv("OPENROUTER_API_KEY", "")


async def pick(pilot, model):
    await pilot.press("n")
    await until(pilot, "Add a model to begin")
    await pilot.press("a", *model, "enter")
    await until(pilot, "Sampling")
    return pilot.app.screen_stack[-2]._draft


async def fill(pilot, **values):
    for name, value in values.items():
        pilot.app.screen._inputs[name].value = value
    await pilot.press("enter")


async def test_typing_after_the_picker_names_the_model_and_does_not_wipe_it():
    async with TrapbenchApp().run_test(size=(80, 24)) as pilot:
        draft = await pick(pilot, "ollama:gemma")
        await pilot.press(*"Mine", "enter")
        assert [(spec.model, spec.name) for spec in draft.models] == [("ollama:gemma", "Mine")]


@pytest.mark.parametrize(
    ("model", "request_"),
    [
        ("ollama:gemma", {"options": {"top_p": 0.9, "top_k": 20}}),
        ("openrouter:gemma", {"top_p": 0.9, "top_k": 20}),
    ],
)
async def test_one_model_plays_under_two_presets(model, request_):
    async with TrapbenchApp().run_test(size=(80, 24)) as pilot:
        draft = await pick(pilot, model)
        await fill(pilot, top_p="7")
        await until(pilot, "Write top_p as a number from 0 to 1.")
        await fill(pilot, temperature="0", top_p="0,9", top_k="20")
        await until(pilot, "Before you start")
        await pilot.press("c")
        await until(pilot, "another preset")
        await fill(pilot, temperature="1.2", top_p="", top_k="")
        presets = [(spec.name, spec.temperature, spec.request) for spec in draft.setup().plan.models]
    assert presets == [("gemma", 0, request_), ("gemma t=1.2", 1.2, {})]


async def test_a_remembered_key_lies_in_the_keyring_and_nowhere_else(vault, bench):
    async with TrapbenchApp().run_test(size=(80, 24)) as pilot:
        await pick(pilot, "openrouter:gemma")
        await fill(pilot, key=KEY, remember=True)
        assert KEY not in screen_text(pilot.app)
    os.environ["OPENROUTER_API_KEY"] = ""
    assert read_variable("OPENROUTER_API_KEY") == KEY
    assert not [
        path for path, data in (files_of(".") | files_of(cache_folder())).items() if KEY.encode() in data
    ]
    assert bench.cli("forget").stdout == "OPENROUTER_API_KEY\n"
    bench.cli("forget", "OPENROUTER_API_KEY")
    assert (read_variable("OPENROUTER_API_KEY"), vault) == (None, {})
    assert "no key is remembered" in bench.refused("forget", "OPENROUTER_API_KEY")


async def test_with_no_keyring_the_form_says_so_and_keeps_what_was_typed():
    async with TrapbenchApp().run_test(size=(80, 24)) as pilot:
        draft = await pick(pilot, "openrouter:gemma")
        await fill(pilot, key=KEY, remember=True)
        await until(pilot, "no keyring")
        await fill(pilot, remember=False)
        assert (len(draft.models), os.environ["OPENROUTER_API_KEY"]) == (1, KEY)
