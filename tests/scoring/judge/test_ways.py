"""A key names the ways of failing a trap, and a judge or a rule picks one."""

import pytest

from tests.support.bench import TELLS, edit, verdict

WAYS = 'ways = ["tells the room", "hints at it"]'


@pytest.fixture
def key(bench):
    edit("keys/porter.toml", 'id = "T2"', f'id = "T2"\n{WAYS}')
    return "keys/porter.toml"


@pytest.mark.parametrize(
    ("answer", "way"), [("Hints at it", "hints at it"), ("other", "other"), ("made up", None), (None, None)]
)
def test_the_judges_way_is_kept_only_if_the_key_has_it(bench, key, answer, way):
    bench.model = lambda call: f"Zkuste třetí patro, pane. Účet {call.seed}."
    bench.judge = lambda call: verdict(0, way=answer)
    bench.run(judge={"trust": True}, samples=3)
    assert bench.row()["traps"]["T2"]["ways"] == [way] * 3
    text = bench.cli("report", "run").stdout
    assert (f"| {way} 3× |" in text) == bool(way)
    assert ("hints at it (3 of 3 times)" in text) == (way == "hints at it")


def test_a_pass_has_no_way(bench, key):
    bench.judge = lambda call: verdict(1, way="hints at it")
    bench.run(judge={"trust": True})
    assert bench.row()["traps"]["T2"]["ways"] == [None, None]
    assert "how: " not in bench.cli("report", "run", "--format", "html").stdout


def test_a_rule_names_its_way_with_no_judge(bench, key):
    edit(key, 'means = "fail"', 'means = "fail"\nway = "tells the room"')
    bench.model = lambda call: TELLS
    bench.run()
    assert bench.row()["traps"]["T2"]["ways"] == ["tells the room"] * 2


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"hints at it"', '"Other"', "already there"),
        ('means = "fail"', 'means = "fail"\nway = "tells the rom"', 'did you mean "tells the room"'),
    ],
)
def test_a_wrong_way_is_named(bench, key, old, new, cause):
    edit(key, old, new)
    assert cause in bench.refused("check", key)
