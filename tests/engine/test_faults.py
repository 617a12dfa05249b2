"""Services that fail, keys, and money."""

from contextlib import suppress

import psutil
import pytest

from tests.support.bench import conversation, files_of, labels_of, porter, scored_text, verdict
from tests.support.fake_service import Fault

KEY = "sk-test-0123456789abcdefghij"
DEAR = {"input": 0, "output": 100_000}


@pytest.mark.parametrize("reasoners", [1, pytest.param(6, marks=pytest.mark.slow)])
def test_a_third_of_all_calls_failing_gives_the_same_table(bench, reasoners):
    styles = [conversation(name)["replies"] for name in ("frontier", "strong", "mid", "small")]
    bench.model = lambda call: styles[call.seed % 4][call.turn - 1]
    bench.labels, bench.judge = labels_of("courier"), lambda call: verdict(len(scored_text(call)) % 2)
    bench.service.chunk = 200
    models = [
        *(bench.entry(f"m{number}", reasoning=["low", "max"]) for number in range(reasoners)),
        bench.entry(),
    ]
    rows = 2 * reasoners + 1
    bench.run(*models, scene="courier", samples=5, judge={}, out="clean")
    assert len(bench.calls()) == 50 * rows
    bench.service.fault_rate = 1 / 3
    bench.run(*models, scene="courier", samples=5, judge={})
    assert len(bench.calls()) > 69 * rows
    assert len(bench.table()) == rows
    assert bench.table() == bench.table("clean")


@pytest.mark.parametrize("kind", ["body_error", "stream_error", "unfinished"])
def test_a_broken_answer_is_asked_again_and_never_scored(bench, kind):
    faults = [Fault(kind)]
    bench.model = lambda call: faults.pop() if call.turn == 2 and faults else porter(call)
    bench.run(samples=1)
    assert [call.turn for call in bench.calls()] == [1, 2, 2, 3]
    assert not any("půlka".encode() in content for content in files_of("run").values())


def test_a_turn_that_fails_for_good_stops_its_conversation(bench):
    bench.model = lambda call: Fault(500, "Out of order") if call.turn == 2 else porter(call)
    bench.run(status=1)
    assert max(call.turn for call in bench.calls()) == 2
    assert bench.scores("T2") == [None, None]
    assert "Out of order" in bench.caveats()
    bench.model = porter
    bench.cli("resume", "run")
    assert sorted(call.turn for call in bench.calls()) == [2, 2, 3, 3]
    assert "Out of order" not in bench.caveats()


def test_a_wrong_key_stops_one_model_with_one_line(bench, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    bench.model = lambda call: Fault(401, f"Incorrect key {KEY}") if call.model == "locked" else porter(call)
    models = bench.entry("locked", api_key_env="MY_KEY", concurrency=1), bench.entry()
    result = bench.run(*models, samples=5, status=1)
    (line,) = [line for line in result.stderr.splitlines() if line.startswith("locked")]
    assert "MY_KEY" in line
    assert len(bench.calls("locked")) == 1
    assert len(bench.calls("m")) == 15

    bench.model = porter
    resumed = bench.cli("resume", "run")
    assert {call.model for call in bench.calls()} == {"locked"}
    shown = [result.output, resumed.output, bench.cli("report", "run", "--format", "html").output]
    assert not any(KEY in text for text in shown)
    assert not any(KEY.encode() in content for content in files_of(".").values())


def test_a_key_in_a_header_is_sent_and_not_stored(bench, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    bench.run(bench.entry(headers={"X-Gate": "${MY_KEY}"}), samples=1)
    assert bench.calls()[0].headers["x-gate"] == KEY
    assert not any(KEY.encode() in content for content in files_of(".").values())


def test_a_budget_stops_the_run_and_a_higher_one_finishes_it(bench):
    result = bench.run(bench.entry(price=DEAR, concurrency=1), budget=2, status=1)
    first = len(bench.calls())
    assert 0 < first < 6
    assert "--budget" in result.stderr
    bench.cli("resume", "run", status=1)
    assert not bench.calls()
    bench.cli("resume", "run", "--budget", "100")
    assert first + len(bench.calls()) == 6


def test_a_budget_of_nothing_lets_only_free_models_play(bench):
    bench.run(
        bench.entry(price=DEAR), bench.entry("free", price={"input": 0, "output": 0}), budget=0, status=1
    )
    assert [call.model for call in bench.calls()] == ["free"] * 6


def test_the_cost_is_estimated_before_any_call(bench):
    checked = bench.cli("check", bench.plan(bench.entry(price=DEAR, reasoning="off", max_tokens=10)))
    assert "6 calls" in checked.stdout
    assert "about $6.00" in checked.stdout


def test_a_budget_says_what_it_takes_to_be_free(bench):
    assert "taken to be free" in bench.run(budget=1).stderr


def test_many_replies_are_scored_alike_beside_the_engine_and_after_that_process_dies(bench):
    def kill_the_scorer_at_the_last_turn(call):
        for child in psutil.Process().children() if call.turn == 3 else ():
            with suppress(psutil.Error):
                if "trapbench.engine.assessors" in child.cmdline():
                    killed.append(child.kill())
        return porter(call)

    killed = []
    bench.run(samples=20, out="whole")
    bench.model = kill_the_scorer_at_the_last_turn
    bench.run(samples=20)
    assert killed
    assert bench.scores("T2") == [1] * 20
    assert bench.table() == bench.table("whole")
