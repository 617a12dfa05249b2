"""A script, a fork and a desk stop and go on alike, since one loop plays them all."""

import threading
from itertools import count
from pathlib import Path

import pytest

from tests.support.fake_service import Fault
from tests.support.layouts import set_for

RECORDS = Path("run/records.jsonl")
MOST_CUTS = 25


@pytest.fixture(params=["script", "fork", "desk"])
def plan(request, bench):
    fields = set_for(bench, request.param) | ({"tasks": [1, 3]} if request.param == "desk" else {})
    return bench.plan(bench.entry(concurrency=1), samples=1, judge={"trust": True}, **fields)


@pytest.fixture
def clean(bench, plan):
    """The table and the number of calls of a run that nothing disturbed."""
    bench.cli("run", plan, "--out", "clean")
    return table(bench, "clean"), len(bench.calls())


def table(bench, run="run"):
    """Without the ids of messages, which differ from run to run."""
    rows = bench.table(run)
    return [row | {"answers": [a | {"source": None} for a in row.get("answers", ())]} for row in rows]


def at_third_call(bench, disturb):
    usual, numbers = bench.model, count(1)
    bench.model = lambda call: disturb() if next(numbers) == 3 else usual(call)


def test_it_resumes_after_any_record_and_asks_only_for_the_rest(bench, plan):
    bench.cli("run", plan, "--out", "run")
    whole, lines = table(bench), RECORDS.read_bytes().splitlines(keepends=True)
    for kept in range(0, len(lines), 1 + len(lines) // MOST_CUTS):
        RECORDS.write_bytes(b"".join(lines[:kept]))
        bench.calls()
        bench.cli("resume", "run")
        assert len(bench.calls()) == sum(b'"making"' in line for line in lines[kept:])
        assert table(bench) == whole


@pytest.mark.parametrize("status", [400, 401])
def test_a_call_that_fails_for_good_is_named_and_alone_is_made_again(bench, plan, clean, status):
    at_third_call(bench, lambda: Fault(status, "Not today"))
    bench.cli("run", plan, "--out", "run", status=1)
    assert "Not today" in bench.caveats()
    bench.cli("resume", "run")
    assert (table(bench), len(bench.calls()) - 1) == clean


def test_a_killed_run_loses_only_the_call_in_flight(bench, plan, clean):
    stalled = threading.Event()
    at_third_call(bench, lambda: stalled.set() or Fault("stall"))
    with bench.start("run", plan, "--out", "run") as process:
        try:
            assert stalled.wait(120)
        finally:
            process.kill()
    bench.cli("resume", "run")
    assert (table(bench), len(bench.calls()) - 1) == clean
