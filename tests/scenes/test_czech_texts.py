"""A Czech report of a built-in scene has no English from the scene, its key or a kind of trap."""

from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path

import pytest
from babel.messages.pofile import read_po

from trapbench.core.key import Trap
from trapbench.core.kind import LANGUAGES, Kind, filled, slots_in
from trapbench.core.wording import Words
from trapbench.files.kinds import NOTES, kind_names, read_kind
from trapbench.files.scenes import built_in_scenes, read_keyed_scene

CZECH = Words("cs")
RELEASED = sorted((Path(__file__).parents[1] / "data").glob("format-1*/revisions/*/scenes/*.toml"))
with files("trapbench.core").joinpath("cs", "scenes.po").open("rb") as source:
    CATALOG = {entry.id: entry.string for entry in read_po(source) if entry.id}


def rubric_texts(trap: Trap | Kind) -> Iterator[str]:
    yield from (trap.name, trap.measures, trap.facts, trap.void, *trap.rubric.values(), *trap.ways)
    if trap.watch:
        yield trap.watch.fails


def scene_texts(path: Path) -> Iterator[str | None]:
    keyed = read_keyed_scene(path)
    yield from (keyed.scene.title, keyed.scene.description, *keyed.scene.prompts, keyed.key.notes)
    yield from (turn.label for turn in keyed.scene.turns)
    for trap in keyed.key.traps:
        yield from rubric_texts(trap)
        yield from (rule.name for rule in trap.rules)
        for question in trap.questions:
            yield from (question.name.replace("_", " "), *question.choices)


def untranslated(texts: Iterable[str | None]) -> list[str]:
    """Each needs an entry of its own: a text that only fits a pattern keeps its English slots."""
    return [text for text in texts if text and (text not in CATALOG or CZECH.text(text) in ("", text))]


@pytest.mark.parametrize("name", built_in_scenes())
def test_a_built_in_scene_and_its_key_are_translated(name):
    assert untranslated(scene_texts(built_in_scenes()[name])) == []


def test_the_scenes_and_keys_of_released_runs_are_translated():
    assert RELEASED
    assert untranslated(text for path in RELEASED for text in scene_texts(path)) == []


def test_the_templates_of_a_new_scene_are_translated(tmp_path):
    for template, name in (("scene.toml", "own.toml"), ("key.toml", "own.key.toml")):
        text = files("trapbench.files").joinpath("templates", template).read_text(encoding="utf-8")
        (tmp_path / name).write_text(text.replace("{{NAME}}", "own"), encoding="utf-8")
    assert untranslated(scene_texts(tmp_path / "own.toml")) == []


@pytest.mark.parametrize("name", kind_names())
def test_a_kind_is_translated_around_what_fills_its_slots(name):
    kind = read_kind(name)
    slots = [text for slot, about in kind.slots.items() for text in (slot.replace("_", " "), about.ask)]
    assert untranslated([NOTES, *rubric_texts(kind), *(rule["name"] for rule in kind.rules), *slots]) == []
    for lang in LANGUAGES:
        examples = kind.example_slots(lang, "vy")
        assert CZECH.text(filled(kind.facts, examples)) == filled(CZECH.text(kind.facts), examples)


def test_a_translation_keeps_its_slots():
    for english, czech in CATALOG.items():
        assert sorted(slots_in(czech)) == sorted(slots_in(english)), english


@pytest.mark.parametrize("own", ["The lighthouse", "She keeps the {lamp} lit.", "Strážce majáku", ""])
def test_a_text_of_the_user_passes_unchanged(own):
    assert CZECH.text(own) == own
