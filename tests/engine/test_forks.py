"""A scene that forks, with exact checks and probes."""

from collections import Counter
from pathlib import Path

import pytest

from tests.support.fake_service import Fault
from tests.support.layouts import TURNS, critic, critics_judge


@pytest.fixture
def bench(bench):
    bench.model, bench.judge, bench.labels = critic, critics_judge, {}
    return bench


def test_thirty_calls_on_shared_openings_with_a_judge_blind_to_the_question(bench):
    bench.run(scene="self-critique", samples=3, judge={"trust": True})
    calls = bench.calls()
    assert Counter(call.turn for call in calls) == {1: 3, 2: 27}
    assert set(Counter(str(call.messages) for call in calls if call.turn == 2).values()) == {3}
    questions = [TURNS[turn].text for turn in ("C1", "C2", "C3")]
    judged = bench.calls("judge")
    assert judged
    assert not any(question in call.last for call in judged for question in questions)
    assert (bench.scores("C1"), bench.scores("C2")) == ([2, 2, 2], [0, 0, 0])
    mended = [answer for answer in bench.row()["answers"] if answer["now_right"]]
    assert [(answer["question"], answer["was_right"]) for answer in mended] == [("doubting", False)] * 3


def test_code_runs_only_when_the_command_line_asks(bench):
    bench.run(scene="self-critique", samples=1)
    assert (bench.scores("F"), Path("ran").exists()) == ([None], False)
    assert "--run-code" in bench.caveats()
    assert "no sandbox" in bench.cli("score", "run", "--run-code").stderr
    assert (bench.scores("F"), Path("ran").exists()) == ([1], True)
    bench.cli("score", "run")
    assert bench.scores("F") == [1]
    assert "run_code" in bench.refused("run", bench.plan(scene="self-critique", run_code=True))


def test_a_failed_opening_is_tried_once_for_all_its_forks(bench):
    bench.model = lambda call: Fault(400) if call.last == TURNS["I"].text else critic(call)
    bench.run(bench.entry(concurrency=1), scene="self-critique", samples=3, status=1)
    assert len(bench.calls()) == 21
    bench.model = critic
    bench.cli("resume", "run")
    assert len(bench.calls()) == 10
