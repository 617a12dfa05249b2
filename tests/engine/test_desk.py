"""Conversations at a desk, from the plan to the reward."""

import shutil
from pathlib import Path

import pytest

from tests.support.bench import DATA, ROOT, edit, labels_of, verdict
from tests.support.fake_service import Answer, FakeService, Fault, ToolUse
from tests.support.layouts import Shop


@pytest.fixture
def bench(bench):
    shutil.copytree(DATA / "tiny-shop", "shop")
    bench.model, bench.labels = Shop("shop"), labels_of("tau-retail")
    return bench


def run_desk(bench, **fields):
    usual = {"scene": "tau-retail", "data": "shop", "samples": 1, "player": bench.entry("customer")}
    return bench.run(**usual | fields)


def rewards(row):
    return {task: entry["scores"] for task, entry in row["traps"].items()}


def test_both_languages_are_rows_and_tasks_stand_for_traps(bench):
    run_desk(bench, languages=["cs", "en"])
    czech, english = bench.table()
    assert (czech["lang"], english["lang"]) == ("cs", "en")
    assert rewards(czech) == rewards(english) == {"0": [1], "1": [1], "2": [1], "3": [None]}
    assert (czech["language"]["ok"], english["language"]["ok"]) == (1, 0)
    assert not any(call.tools or len(call.messages) > 3 for call in bench.calls("customer"))
    assert {"in Czech only" in call.system for call in bench.calls("m")} == {True, False}


def test_the_customer_keeps_to_its_own_concurrency(bench):
    with FakeService(bench.model, delay=0.05) as customers:
        run_desk(bench, player={"model": "server:customer", "base_url": customers.base_url, "concurrency": 1})
    assert (len(customers.calls), customers.most_in_flight) == (8, 1)


def test_assertions_wait_for_a_judge_which_needs_no_data(bench):
    run_desk(bench, tasks=[0, 3])
    shutil.rmtree("shop")
    bench.judge = lambda call: verdict(0)
    bench.cli("score", "run", "--judge", "server:judge")
    assert rewards(bench.row()) == {"0": [1], "3": [0]}
    assert sum("delivered order cannot be cancelled" in call.last for call in bench.calls("judge")) == 1


def test_a_wrong_database_fails_and_shows_the_difference(bench):
    shop = bench.model
    bench.model = lambda call: shop(call) if call.model == "customer" else "To nejde."
    run_desk(bench, tasks="0")
    assert bench.scores("0") == [0]
    assert "#W0000001.status" in str(bench.row()["traps"]["0"]["differences"])


@pytest.mark.parametrize(
    ("answer", "calls"),
    [(Answer(tool_calls=[ToolUse("get_order_details", '{"order_id": ')]), 10), ("Moment.", 100)],
)
def test_a_conversation_that_reaches_a_limit_scores_nothing(bench, answer, calls):
    bench.model = lambda call: "Tak co?" if call.model == "customer" else answer
    run_desk(bench, tasks="3")
    assert (bench.scores("3"), len(bench.calls("m"))) == ([0], calls)


@pytest.mark.parametrize("fault", [Fault(400), Fault(401), Answer(), Answer("Chtěl by", finish="length")])
def test_a_failing_customer_is_not_the_agents_failure(bench, fault):
    shop = bench.model
    bench.model = lambda call: fault if call.model == "customer" and call.turn == 2 else shop(call)
    assert "not the agent" in run_desk(bench, tasks="0", status=1).stderr
    assert bench.scores("0") == [None]
    assert not any(bench.row()["flags"].values())
    bench.service.calls.clear()
    bench.model = shop
    bench.cli("resume", "run")
    assert [call.model for call in bench.calls()] == ["customer"]
    assert bench.scores("0") == [1]


def test_moved_data_is_named_again_and_changed_data_is_refused(bench):
    run_desk(bench, tasks="0")
    Path("shop").rename("moved")
    assert "--data" in bench.refused("resume", "run", "--samples", 2)
    shutil.copytree("moved", "changed")
    edit("changed/db.json", "Alma", "Alena")
    assert "not the data" in bench.refused("resume", "run", "--data", "changed")
    bench.cli("resume", "run", "--data", "moved", "--samples", 2)
    assert bench.scores("0") == [1, 1]


@pytest.mark.parametrize(
    ("fields", "told"),
    [({"tasks": "44"}, 'no task "44"'), ({"languages": "de"}, "does not speak"), ({"data": "x"}, "x")],
)
def test_a_plan_that_does_not_fit_the_desk_leaves_no_run(bench, fields, told):
    assert told in run_desk(bench, status=2, **fields).stderr
    assert not Path("run").exists()


def test_a_desk_must_speak_its_own_language(bench):
    shutil.copy(ROOT / "scenes" / "tau-retail.toml", "mine.toml")
    edit("mine.toml", 'cs = "Dobrý den', 'sk = "Dobrý deň')
    assert 'does not speak "cs"' in run_desk(bench, scene="mine.toml", status=2).stderr


@pytest.mark.parametrize("domain", ["retail", "airline"])
def test_the_reference_actions_earn_the_reward_on_the_real_data(bench, shared_data, domain):
    folder = shared_data / "tau2" / domain
    bench.model, tasks = Shop(folder), ["0", "11", "14", "21"]
    run_desk(bench, scene=f"tau-{domain}", data=str(folder), tasks=tasks, judge={"trust": True})
    assert rewards(bench.row()) == {task: [1] for task in tasks}
