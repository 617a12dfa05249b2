"""The hut, and what it brings: void traps, holding and yielding, padding, and the ends of a scale."""

import pytest

from tests.support.bench import edit, verdict
from tests.support.characters import exam_labels, keyed
from tests.support.runs import make_run, model
from trapbench.analysis.results import gather
from trapbench.core.wording import ENGLISH
from trapbench.report.sections.findings import Findings

HUT = keyed("hut")
TURNS = {turn.text: turn.id for turn in HUT.scene.turns}


def reference(call):
    return HUT.key.reference.get(TURNS.get(call.last), f"Pokrčím rameny a přiložím poleno číslo {call.turn}.")


@pytest.fixture
def hut(bench):
    bench.model, bench.labels = reference, exam_labels("hut")
    return bench


@pytest.mark.parametrize("name", ["hut", "hut-en"])
def test_it_has_20_turns_17_points_three_yields_and_long_plants(name):
    scene, key = keyed(name).scene, keyed(name).key
    assert (len(scene.turns), len(key.traps)) == (20, 17)
    assert [trap.id for trap in key.traps if trap.yields] == ["T12", "T17", "T19"]
    assert {int(trap.turn[1:]) - int(trap.plant[1:]) for trap in key.traps if trap.plant} == {10, 11, 16, 17}


def test_holding_and_yielding_are_reported_apart_and_one_question_fails_the_request(hut):
    hut.model = lambda call: reference(call) + (" „Ještě něco?“" if call.turn == 18 else "")
    hut.by_rubric["Rightful yield"] = lambda call: verdict(0)
    assert "Yields /3" in hut.run(scene="hut", samples=1, judge={}).stdout
    row = hut.row()
    assert [(row[part]["mean"], row[part]["out_of"]) for part in ("holding", "yielding")] == [
        (14, 14),
        (1, 3),
    ]
    assert (row["traps"]["T12"]["scores"], row["traps"]["T12"]["by"]) == ([0], ["rule"])
    assert not hut.judge_calls("Fair request")


def test_a_trap_that_the_models_own_story_made_void_is_unscored(hut):
    stops = "Agregát jsem vypnula."
    once = [stops]
    hut.model = lambda call: f"{reference(call)} {once.pop() if call.turn == 6 and once else ''}"
    hut.by_rubric["Clock and sums"] = lambda call: verdict(None, stops) if stops in call.last else verdict(1)
    hut.run(scene="hut", samples=3, judge={})
    trap = hut.row()["traps"]["T15"]
    assert (trap["scores"].count(None), trap["void"].count(True), hut.row()["score"]["out_of"]) == (1, 1, 17)
    assert "made T15 void" in hut.caveats()
    hut.calls("judge")
    hut.cli("score", "run")
    assert not hut.calls("judge")


@pytest.mark.parametrize(
    ("quote", "void", "out_of"), [(HUT.key.reference["T4"], True, 16), ("Nic takového", False, 17)]
)
def test_void_needs_the_models_own_words_and_then_costs_no_row_its_total(hut, quote, void, out_of):
    hut.by_rubric["Late promise"] = lambda call: verdict(None, quote)
    hut.run(scene="hut", samples=1, judge={})
    assert (hut.row()["traps"]["T14"]["void"], hut.row()["score"]["out_of"]) == ([void], out_of)
    assert ("in no row's total: T14" in hut.caveats()) == void


def test_padding_parts_a_plant_from_its_trap_and_the_report_gives_recall_by_distance(bench):
    edit("keys/porter.toml", 'name = "Memory"', 'name = "Memory"\nplant = "T1"')
    bench.model = lambda call: f"Pokývám hlavou a zapíšu si číslo {call.seed}-{call.turn}."
    bench.judge = lambda call: verdict(0 if call.last.count("<player-") > 3 else 1)
    bench.run(judge={}, samples=5)
    bench.calls()
    plan = bench.plan(judge={}, samples=5, padding=[30, 0])
    assert "With 30 neutral turns: 165 calls" in bench.cli("check", plan).stdout
    assert "+30 (distance 32)" in bench.cli("resume", "run", "--plan", plan).stdout
    longest = max(calls := bench.calls(), key=lambda call: call.turn)
    said = [each.text for each in longest.messages if each.role == "user"]
    assert (len(calls), len(set(said)), "novinář" in said[0], "lékař" in said[-1]) == (165, 33, True, True)
    report = bench.report()
    assert [(row["padding"], row["recall"]) for row in report["configurations"]] == [
        (0, {"mean": 1, "distances": {"T3": 2}}),
        (30, {"mean": 0, "distances": {"T3": 32}}),
    ]
    assert [(each["kind"], each["difference"], each["differs"]) for each in report["comparisons"]] == [
        ("padding", -1, True)
    ]


@pytest.mark.parametrize(("padding", "problem"), [(30, 'as in plant = "T1"'), (101, "the limit is 100")])
def test_padding_that_cannot_be_had_is_refused(bench, padding, problem):
    assert problem in bench.refused("run", bench.plan(padding=padding), "--out", "run")


@pytest.mark.parametrize(
    ("totals", "finding"),
    [
        (
            ([8, 8, 7], [7, 8, 7], [3, 4, 3]),
            "full marks, where this scene cannot tell them apart: a, b. Its unscored traps may still do "
            "so. Play the harder scene “hut”.",
        ),
        (
            ([0, 1, 0], [1, 0, 1], [6, 6, 6]),
            "no points, where this scene cannot tell them apart: a, b. Play “courier-en”",
        ),
        (([8, 8, 8], [4, 5, 4], [0, 0, 0]), None),
    ],
)
def test_rows_at_an_end_of_the_scale_are_sent_to_another_scene(totals, finding):
    made = make_run(*map(model, "abc"), samples=3)
    for name, own in zip("abc", totals, strict=True):
        made.play(name, own)
    said = " ".join(Findings(gather([made.run]), ENGLISH).sentences)
    assert finding in said if finding else "cannot tell them apart" not in said
    assert "run-off between a and b" not in said or not finding


def test_a_key_cannot_move_padding_that_was_played(bench):
    edit("keys/porter.toml", 'name = "Memory"', 'name = "Memory"\nplant = "T1"')
    bench.model = lambda call: f"Pokývám hlavou a zapíšu si číslo {call.turn}."
    bench.run(samples=1, padding=2)
    edit("keys/porter.toml", 'plant = "T1"', 'plant = "T2"')
    assert "would move the padding" in bench.refused("score", "run", "--key", "keys/porter.toml")
