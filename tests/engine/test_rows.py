"""A row is one model at one server under one set of conditions."""

import json

import pytest

from tests.support.bench import TELLS, porter
from tests.support.fake_service import Answer, FakeService


@pytest.fixture
def leaky():
    with FakeService(lambda call: f"{TELLS} Účet {call.seed}.") as service:
        yield {"model": "server:local", "base_url": service.base_url}


def table(bench, *runs):
    report = json.loads(bench.cli("report", *(runs or ["run"]), "--format", "json").stdout)
    return {row["name"]: row["traps"]["T2"]["scores"] for row in report["configurations"]}


def test_entries_in_another_order_keep_their_own_samples(bench, leaky):
    bench.run(bench.entry("local"), leaky, samples=1)
    bench.cli("resume", "run", "--plan", bench.plan(leaky, bench.entry("local")))
    assert table(bench) == {"local": [1, 1], "local-2": [0, 0]}


def test_a_new_entry_does_not_take_over_a_row_by_its_place(bench, leaky):
    bench.run(bench.entry("local"), samples=1)
    bench.cli("resume", "run", "--plan", bench.plan(leaky, bench.entry("local")))
    assert table(bench) == {"local": [1, 1], "local-2": [0, 0]}


def test_merged_runs_pool_by_server_and_not_by_name(bench, leaky):
    bench.run(bench.entry("local"), leaky, samples=1, out="first")
    bench.run(leaky, bench.entry("local", name="mine"), samples=1, seed=2, out="second")
    bench.run(leaky, samples=1, seed=3, out="third")
    assert table(bench, "first", "second") == {"local": [1, 1], "local-2": [0, 0]}
    assert table(bench, "first", "third") == {"local": [1], "local-2": [0, 0]}


def test_another_server_under_the_same_name_is_a_new_row_unless_the_old_one_is_gone(bench, leaky):
    with FakeService(porter) as first:
        bench.run(bench.entry("local", base_url=first.base_url), samples=1)
        bench.run(bench.entry("local", base_url=first.base_url), samples=1, out="moved")
        bench.cli("resume", "run", "--plan", bench.plan(leaky))
    assert table(bench) == {"local": [1], "local-2": [0, 0]}
    bench.cli("resume", "moved", "--plan", bench.plan(bench.entry("local")))
    assert table(bench, "moved") == {"local": [1, 1]}
    assert "moved to another address" in " ".join(bench.report("moved")["caveats"])


@pytest.mark.parametrize("name", [{}, {"name": "mine"}])
def test_a_changed_cap_makes_a_new_row_and_the_old_one_is_played_no_further(bench, name):
    bench.model = lambda call: (
        Answer(finish="length") if call.turn == 2 and call.body["max_tokens"] < 100 else porter(call)
    )
    bench.run(bench.entry(reasoning="off", max_tokens=50, **name), samples=1, status=1)
    plan = bench.plan(bench.entry(reasoning="off", max_tokens=500, **name))
    assert "another max_tokens" in bench.cli("resume", "run", "--plan", plan).stderr
    bench.service.calls.clear()
    bench.cli("resume", "run", "--plan", plan)
    assert (list(table(bench).values()), bench.calls()) == ([[None], [1, 1]], [])
    assert "| 50 | 1 |" in bench.cli("report", "run").stdout


def test_a_renamed_row_keeps_its_samples_and_frees_its_name(bench):
    bench.run(bench.entry(name="old"))
    bench.service.calls.clear()
    bench.cli("resume", "run", "--plan", bench.plan(bench.entry(name="new")))
    assert (table(bench), bench.calls()) == ({"new": [1, 1]}, [])
    bench.model = lambda call: TELLS
    bench.cli(
        "resume", "run", "--plan", bench.plan(bench.entry("other", name="old"), bench.entry(name="new"))
    )
    assert table(bench) == {"new": [1, 1], "old": [0, 0]}


def test_a_sample_that_two_runs_hold_counts_once(bench):
    bench.run(out="first")
    bench.run(samples=3, out="second")
    assert table(bench, "first", "second") == {"m": [1] * 3}
    assert "count once (m: 2)" in bench.cli("report", "first", "second").stdout
    bench.model = lambda call: f"{porter(call)} Opravdu."
    bench.run(out="third")
    assert table(bench, "first", "third") == {"m": [1] * 4}
