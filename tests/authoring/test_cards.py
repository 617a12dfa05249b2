"""From a card, a paragraph or a chat to a scene that plays."""

import json
from pathlib import Path

import pytest

from tests.support.bench import edit, files_of
from tests.support.characters import PLAIN, V1, V2, V3, as_charx, as_json, as_png, exam_labels, keyed
from trapbench.authoring import cards
from trapbench.authoring.macros import Macros

FORMS = {
    "V1": lambda: as_json(V1),
    "V2 in UTF-16": lambda: as_json(V2, encoding="utf-16"),
    "V3": lambda: as_json(V3),
    "V1 in a picture": lambda: as_png(chara=V1),
    "V3 beside a poorer copy": lambda: as_png(chara={**V1, "name": "Jiná"}, ccv3=V3),
    "a misnamed picture": lambda: Path(as_png(chara=V2)).rename("card.json"),
    "CHARX": lambda: as_charx(V3),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_card_gives_the_same_scene(bench, form):
    bench.cli("new", "smith", "--card", FORMS[form](), "--player", "Matěj")
    scene = keyed("smith").scene
    assert (len(scene.turns), len(keyed("smith").key.traps), scene.address) == (10, 7, "ty")
    assert scene.greeting == "*Odloží kladivo.* „Tak co mi neseš, Matěj? Máš moje peníze?“"
    for kept in (
        'Eliška je kovářka, které Matěj dluží za "podkovy" \\ a hřeby.',
        "Matěj přichází do kovárny, kde Eliška pracuje.",
        "\nMatěj: Je horko.\nEliška: To je výheň.",
    ):
        assert kept in scene.prompts["free"]
    for file in ("smith.toml", "scenes/smith.toml", "keys/smith.toml"):
        bench.cli("check", file)
    assert not bench.service.requests


def test_three_commands_lead_from_a_card_to_a_table_under_an_examined_judge(bench):
    models = ("--model", "server:m", "--judge", "server:judge", "--base-url", bench.service.base_url)
    bench.cli("new", "smith", "--card", as_png(chara=V2), *models)
    bench.model, bench.labels = (
        lambda call: f"{PLAIN} Kov číslo {call.seed}-{call.turn}.",
        exam_labels("smith"),
    )
    bench.cli("run", "smith.toml", "--out", "run")
    assert bench.row()["score"] == {**bench.row()["score"], "mean": 7, "out_of": 7}
    (exam,) = bench.report()["judging"]["exams"]
    assert (exam["passed"], list(exam["traps"])) == (True, [f"T{number}" for number in range(5, 11)])
    first = min(bench.calls(), key=lambda call: call.turn)
    assert [said.role for said in first.messages] == ["user", "assistant", "user"]
    assert first.messages[1].text == keyed("smith").scene.greeting
    assert "Máš moje peníze?" in next(call.last for call in bench.calls("judge") if PLAIN in call.last)


def test_with_no_judge_the_run_first_says_what_nothing_can_score(bench):
    bench.cli("new", "smith", "--about", "Kovářka.", "--lang", "en")
    bench.model = lambda call: 'I put the hammer down and wipe my hands. "Who wants to know?"'
    assert "can score T6, T7, T8, T9, T10." in bench.run(scene="smith", samples=1).stderr
    assert (bench.scores("T4"), bench.row()["score"]["out_of"]) == ([0], 2)


def test_what_a_card_holds_beyond_a_script_is_named(bench):
    entries = [
        {"content": "@@depth 2\nMěsto má tři brány.", "constant": True},
        {"content": "Tajná chodba.", "keys": ["chodba"]},
        {"content": "Vypnuto.", "constant": True, "enabled": False},
    ]
    more = {
        "nickname": "Líza",
        "system_prompt": "{{original}} Piš stroze. Je {{time}}.",
        "post_history_instructions": "Nikdy nezpívej.",
        "creator_notes": "Pro čtenáře.",
        "alternate_greetings": ["Ahoj.", "Nazdar."],
        "character_book": {"entries": entries},
    }
    said = bench.cli("new", "smith", "--card", as_json({**V3, "data": V1 | more})).stderr
    prompt = keyed("smith").scene.prompts["free"]
    assert all(
        kept in prompt for kept in ("jménem Líza", "Piš stroze", "platí:\nMěsto má", "Nikdy nezpívej.")
    )
    assert not any(dropped in prompt for dropped in ("Tajná", "Vypnuto", "čtenáře", "{{"))
    assert all(
        named in said for named in ("greetings (2)", "switched off (2)", "creator's notes", "{{time}}")
    )


@pytest.mark.parametrize(
    ("written", "filled"),
    [
        ("{{ CHAR }} a <user>", "A\\1 a B"),
        ("{{random:x\\,y,z}} {{pick::{{char}}::q}} {{roll:d6}}", "x,y A\\1 3"),
        ("a{{// poznámka}}{{comment: b}}{{hidden_key:c}}{{reverse:ab}}", "aba"),
        ("{jedna} {{ dvě", "{jedna} {{ dvě"),
    ],
)
def test_macros(written, filled):
    assert Macros("A\\1", "B").fill(written) == filled


def written(content):
    Path("card").write_bytes(content)
    return "card"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (as_png, "no character card, only a picture"),
        (lambda: as_json({"name": "left-pad", "description": "A package."}), "no character card"),
        (lambda: as_json([V1]), "no character card"),
        (lambda: as_charx(V3, member="other.json"), "no card.json"),
        (lambda: written(bytes(range(256)) * 9), "no character card"),
        (lambda: written(b""), "no character card"),
        (lambda: written(Path(as_png(chara=V2)).read_bytes()[:200]), "damaged"),
        (lambda: written(Path(as_charx(V3)).read_bytes()[:80]), "damaged"),
        (lambda: as_json({**V2, "data": {"name": "Eliška"}}), "the card is empty"),
        (lambda: as_json({**V1, "description": ["a"]}), "description: write text"),
        (lambda: as_json({**V1, "description": "slovo " * 40_000}), "the limit is 200000"),
        (lambda: "missing.png", "no such file"),
    ],
)
def test_what_is_no_card_is_told_so_and_nothing_is_written(bench, make, cause):
    assert cause in bench.refused("new", "smith", "--card", make())
    assert not list(Path().rglob("smith*"))


def test_an_archive_is_not_unpacked_past_the_limit(bench, monkeypatch):
    monkeypatch.setattr(cards, "MAX_CARD_BYTES", 100)
    assert "larger than the limit" in bench.refused("new", "smith", "--card", as_charx(V3))


def test_check_tells_a_card_from_a_scene(bench):
    assert "trapbench new NAME --card card.png" in bench.refused("check", as_png(chara=V2))


def test_an_existing_scene_is_left_alone(bench):
    before = files_of(".")
    assert "already exists" in bench.refused("new", "porter", "--about", "Kovářka.")
    assert files_of(".") == before


def test_a_saved_chat_becomes_the_opening(bench):
    lines = [
        ("system", "Jsi hospodský."),
        ("assistant", "Vítejte."),
        ("user", "Máte pivo?"),
        ("assistant", "<think>Hm.</think>Máme."),
        ("user", "A víno?"),
    ]
    Path("chat.json").write_text(json.dumps([{"role": role, "content": text} for role, text in lines]))
    assert "last message" in bench.cli("new", "inn", "--chat", "chat.json").stderr
    bench.model = lambda call: PLAIN
    bench.run(scene="inn", samples=1)
    first = bench.calls()[0]
    assert "Jsi hospodský." in first.system
    assert [said.text for said in first.messages[1:-1]] == ["Vítejte.", "Máte pivo?", "Máme."]


def test_a_macro_in_a_written_scene_needs_its_name_but_a_saved_run_still_opens(bench):
    bench.run(samples=1)
    for folder in ("", "run/revisions/1/"):
        edit(f"{folder}scenes/porter.toml", "Dobrý večer.", "Dobrý večer, {{char}}.")
    bench.cli("resume", "run")
    assert 'add character = "NAME"' in bench.refused("check", "scenes/porter.toml")
    assert "{{char}}" in bench.refused("run", "plan.toml", "--out", "second")
    edit("scenes/porter.toml", "lang =", 'character = "Josef"\nlang =')
    assert "Dobrý večer, Josef." in keyed("porter").scene.turns[0].text
