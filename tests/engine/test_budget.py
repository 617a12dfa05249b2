"""A budget holds."""

from pathlib import Path

import pytest

from tests.support.bench import porter
from tests.support.fake_service import Answer
from tests.support.fake_service.asking import chunk, raw_stream
from trapbench.cli import preflight
from trapbench.store.folder import open_run

PRICE = {"input": 100, "output": 1000}


def spent():
    return open_run(Path("run")).spent


@pytest.mark.parametrize("price", [PRICE, {"input": 0.01, "output": 0.01}])
def test_calls_in_flight_cannot_pass_it_even_where_the_service_charges_more_than_its_price(bench, price):
    bench.model = lambda call: Answer(porter(call), cost=0.06)
    entry = {
        "model": "openrouter:m",
        "base_url": bench.service.url_for("openrouter"),
        "price": price,
        "max_tokens": 50,
        "reasoning": "off",
    }
    bench.run(entry, samples=40, budget=1, status=1)
    assert 0.8 < 0.06 * len(bench.calls()) == pytest.approx(spent())
    assert spent() <= 1


def test_a_model_that_writes_up_to_its_cap_cannot_pass_it_and_is_not_scored_on_a_lowered_one(bench):
    def wordy(call):
        usage = {"prompt_tokens": 50, "completion_tokens": call.body["max_tokens"]}
        return raw_stream(chunk("length", content="Ne."), {"usage": usage})

    bench.model = wordy
    bench.run(bench.entry(price=PRICE), budget=1, status=1)
    assert 0.9 < spent() <= 1
    assert bench.row()["flags"]["truncated"] == 0


def test_lost_attempts_and_calls_with_no_usage_are_counted_by_estimate(bench):
    bench.model = lambda call: raw_stream(
        chunk("stop" if len(bench.service.calls) % 2 == 0 else None, content="Ne. " * 25)
    )
    bench.run(bench.entry(price=PRICE), samples=1)
    assert spent() >= 6 * 40 * PRICE["output"] / 1e6
    assert bench.row()["effort"]["cost"] is None
    assert "Lost attempts and calls with no usage cost about" in bench.cli("report", "run").stdout


@pytest.mark.parametrize("in_plan", [{}, {"budget": 50}])
def test_only_the_option_raises_it(bench, in_plan):
    entry = bench.entry(price=PRICE)
    bench.run(entry, samples=1)
    bench.cli("resume", "run", "--budget", 0.5)
    bench.cli("resume", "run", "--plan", bench.plan(entry, samples=40, **in_plan), status=1)
    assert spent() <= 0.5


def test_it_holds_across_models_and_resumes_where_only_the_server_names_a_cost(bench):
    bench.model = lambda call: Answer(porter(call), cost=0.3)
    bench.run(*({**bench.entry(), "model": f"server:m{number}"} for number in range(8)), budget=1, status=1)
    bench.cli("resume", "run", status=1)
    assert spent() == pytest.approx(0.9)


def test_a_cap_that_the_plan_sets_under_another_name_is_reserved_too(bench):
    entry = bench.entry(
        price=PRICE, max_tokens=10, reasoning_tokens=1, request={"max_completion_tokens": 3000}
    )
    bench.run(entry, budget=1, status=1)
    assert not bench.calls()


def test_a_paid_model_with_no_price_is_asked_about_before_any_call(bench, monkeypatch):
    plan = bench.plan({"model": "deepseek:m", "base_url": bench.service.url_for("deepseek")}, budget=5)
    assert "price = { input" in bench.refused("run", plan, "--out", "run")
    assert (bench.calls(), Path("run").exists()) == ([], False)
    monkeypatch.setattr(preflight, "_can_ask", lambda: True)
    bench.cli("run", plan, "--out", "run", stdin="3\n1,5\n")
    assert open_run(Path("run")).setup.plan.models[0].price.output == 1.5
    assert spent() > 0
