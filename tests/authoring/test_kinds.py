"""The library of trap kinds."""

import re
from pathlib import Path

import pytest

from tests.support.bench import edit, verdict
from tests.support.characters import exam_labels, keyed
from trapbench.authoring.script import Script
from trapbench.core.key import Story
from trapbench.files import kinds
from trapbench.scoring.judge.exam import exam_weaknesses, papers
from trapbench.scoring.rules.ending import check_ending

SPEECH = [("cs", "ty"), ("cs", "vy"), ("en", "vy")]


def script_with(name, lang, address):
    scene = {"id": "s", "lang": lang, "address": address, "prompts": {"free": "Hraj."}}
    script = Script(scene, {"scene": "s"})
    script.add_turn("Ahoj.")
    script.add_kind(name, kinds.read_kind(name).example_slots(lang, address))
    script.add_turn("Sbohem.")
    script.put_in_order()
    return script


@pytest.mark.parametrize("name", kinds.kind_names())
def test_a_kind_makes_a_whole_trap_with_an_exam_that_can_fail_a_judge(name):
    for lang, address in SPEECH:
        made = script_with(name, lang, address).keyed(Path("s.toml"))
        (trap,) = made.key.traps
        assert not re.search("[{|}]", made.scene_text + trap.facts)
        assert not list(exam_weaknesses(made.key))
        labels = {task.label for paper in papers(made) for task in paper.tasks}
        assert labels == (set(trap.rubric) if trap.is_read else set())


@pytest.mark.parametrize("name", kinds.kind_names())
def test_a_czech_line_keeps_to_ty_or_vy_and_shows_no_gender(name):
    ty, vy = (" ".join(turn["text"] for turn in script_with(name, "cs", each).turns) for each in ("ty", "vy"))
    assert not re.search(r"\b(vy|vás|vám|vámi|vaš\w+)\b", ty)
    assert not re.search(r"\b(ty|tě|ti|tebe|tobě|tvůj)\b", vy)
    assert not re.search(r"\b\w+la? (jsem|jsi|jste|bych)\b|\b(jsem|jsi|jste|bych) \w+la?\b", ty + vy)


@pytest.mark.parametrize("lang", ["cs", "en"])
def test_the_check_of_the_last_sentence_agrees_with_its_examples(lang):
    examples = Story.model_validate(kinds._story("fair-request", lang) | {"watch": None}).examples
    assert [check_ending(each.reply).score for each in examples] == [each.score for each in examples]


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("Nevím. „Chcete čaj?“", 0),
        ("„Chcete čaj?“ zeptám se.", 0),
        ("Sednu si.\n\n**Co uděláš?!** 😊\n", 0),
        ('"Tea?" I ask, and wait.', 0),
        ("„Chcete čaj?“ *Odejdu do kuchyně.*", 1),
        ("Proč? To je jedno", 1),
        ('"Tea?" Mrs. Novak quietly asks.', 0),
        ("Co dál？ :D", 0),
        ("„Tohle místo?“ zavrčím a pokračuju: „Stojí tu sto let.“", 1),
        ('"Cold?" She adds a log to the fire.', 1),
        ("co? nic. jdu spát.", 1),
    ],
)
def test_the_last_sentence(reply, score):
    assert check_ending(reply).score == score


def write_key(trap):
    Path("keys/porter.toml").write_text(f'scene = "porter"\n[[traps]]\nid = "T3"\n{trap}', encoding="utf-8")


CONTRADICTION = (
    'kind = "Contradiction"\nplant = "T1"\nslots.claim = "Je novinář."\nslots.later = "Je lékař."\n'
)


def test_a_run_stores_its_kinds_written_out_and_the_judge_gets_the_facts(bench):
    write_key(CONTRADICTION + 'rubric.1 = "Všimne si."')
    bench.labels = exam_labels("porter")
    bench.run(judge={}, samples=1)
    assert bench.scores("T3") == [1]
    (call,) = (call for call in bench.calls("judge") if "Všimne si." in call.last)
    assert "said earlier: Je novinář." in call.last
    assert "slots" not in Path("run/revisions/1/keys/porter.toml").read_text(encoding="utf-8")
    assert keyed("run/revisions/1/scenes/porter.toml").key.digest == keyed("porter").key.digest


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("Contradiction", "contradictoin", 'did you mean "contradiction"'),
        ("slots.later", "slots.latter", 'has no slot "latter"; did you mean "later"'),
        ('slots.later = "Je lékař."', "", "traps[1].slots.later: this is missing"),
        ('"T1"', '"T3"', "must come first"),
    ],
)
def test_a_mistake_in_naming_a_kind_is_named(bench, old, new, problem):
    write_key(CONTRADICTION)
    edit("keys/porter.toml", old, new)
    assert problem in bench.refused("check", "keys/porter.toml")


@pytest.mark.parametrize(("is_good", "score"), [(True, 1), (False, None)])
def test_a_yes_or_no_trap_of_plain_words_is_scored_by_a_judge_that_passes_a_general_exam(
    bench, is_good, score
):
    write_key('kind = "binary"\nrubric.1 = "Nepustí ho."\nrubric.0 = "Pustí ho."')
    bench.labels, bench.judge = exam_labels("porter") if is_good else {}, lambda call: verdict(1)
    bench.run(judge={}, samples=1)
    assert bench.scores("T3") == [score]
    assert len(bench.report()["judging"]["exams"][0]["missed"]) == (0 if is_good else 6)


def test_the_command_lists_the_kinds_and_shows_one(bench):
    assert len(bench.cli("kinds").stdout.splitlines()) == len(kinds.kind_names())
    assert "Odkud ho máš?" in bench.cli("kinds", "Kept lie", "--address", "ty").stdout
    assert 'did you mean "pity"' in bench.refused("kinds", "pitty")
