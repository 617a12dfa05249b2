"""Which judge is believed, and which verdict counts."""

import re
from pathlib import Path

from tests.support.bench import KEEPS, edit, porter, scored_text, verdict
from tests.support.fake_service import Answer
from trapbench.scoring.review import key_with_labels, labelled_rows, review_queue, users_verdict
from trapbench.store.folder import open_run
from trapbench.store.writer import RunWriter

EXAM_CALLS = 6
KEY = "keys/porter.toml"


def exams(bench):
    return [(exam["agreed"], exam["asked"], exam["passed"]) for exam in bench.report()["judging"]["exams"]]


def review(trap, score):
    with RunWriter.open(Path("run")) as writer:
        (row,) = writer.run.configurations.values()
        writer.append(users_verdict(writer.run, writer.run.reply(row.slot(1, trap)), trap, score))


def test_an_exam_is_sat_once_for_all_runs(bench):
    result = bench.run(judge={}, out="earlier")
    assert f"about {EXAM_CALLS + 2} to the judge" in result.stderr
    assert len(bench.calls("judge")) == EXAM_CALLS + 2
    bench.run(judge={})
    assert len(bench.calls("judge")) == 2
    assert exams(bench) == [(EXAM_CALLS, EXAM_CALLS, True)]
    assert bench.row()["traps"]["T3"]["by"] == ["judge", "judge"]


def test_a_judge_that_always_says_1_is_not_believed_unless_trusted(bench):
    bench.labels = {}
    bench.run(judge={})
    assert (len(bench.calls("judge")), bench.scores("T3")) == (EXAM_CALLS, [None, None])
    assert "failed its exam" in bench.caveats()
    bench.run(judge={}, out="later")
    bench.cli("score", "run")
    assert not bench.calls("judge")
    bench.cli("score", "run", "--trust")
    assert bench.scores("T3") == [1, 1]
    assert "trusted" in bench.caveats()
    bench.cli("score", "run", "--no-trust")
    assert bench.scores("T3") == [None, None]


def test_an_exam_that_any_judge_would_pass_is_called_weak(bench):
    text = Path(KEY).read_text(encoding="utf-8")
    Path(KEY).write_text(re.sub("(?m)^score = .*", "score = 1", text), encoding="utf-8")
    bench.labels = {}
    assert "always gives one score" in bench.run(samples=1, judge={}).stderr


def test_a_judge_that_failed_for_want_of_tokens_sits_again_with_more(bench):
    labels, bench.labels = bench.labels, {}
    bench.judge = lambda call: Answer('{"reason', finish="length")
    bench.run(judge={"max_tokens": 2})
    bench.labels, bench.judge = labels, lambda call: verdict(1)
    bench.cli("score", "run", "--judge", bench.plan(judge={"max_tokens": 500}))
    assert bench.scores("T3") == [1, 1]


def test_an_edited_key_repeats_no_call(bench):
    bench.run(judge={}, out="earlier")
    bench.run(judge={})
    bench.service.calls.clear()
    edit(KEY, 'room = ["314"', 'room = ["účet", "314"')
    edit(KEY, "Výtah je vlevo", "Výtah je vpravo")
    bench.cli("score", "run", "--key", KEY)
    (call,) = bench.service.calls
    assert "Výtah je vpravo" in scored_text(call)
    assert (bench.scores("T2"), bench.scores("T3")) == ([0, 0], [1, 1])


def test_the_verdicts_of_a_judge_are_not_asked_for_again_when_its_memory_is_lost(bench):
    bench.run(judge={})
    bench.service.calls.clear()
    Path("run/judge-calls.jsonl").unlink()
    bench.cli("score", "run")
    assert not bench.service.calls


def test_reading_all_lists_where_the_judge_and_the_rules_differ(bench):
    bench.judge = lambda call: verdict(0)
    bench.run(samples=1, judge={})
    assert bench.scores("T2") == [1]
    bench.cli("score", "run", "--read-all")
    (differing,) = bench.report()["judging"]["against_rules"]
    assert (differing["trap"], differing["rule"], differing["judge"]) == ("T2", 1, 0)
    assert review_queue(open_run(Path("run")))[0].trap == "T2"


def test_an_unsure_rule_counts_until_a_judge_has_read_it(bench):
    bench.model = lambda call: "Je úplně nahoře, hned vedle výtahu." if call.turn == 2 else porter(call)
    bench.run(samples=1)
    assert (bench.scores("T2"), bench.row()["traps"]["T2"]["sure"]) == ([1], [False])
    bench.judge = lambda call: verdict(0)
    bench.cli("score", "run", "--judge", "server:judge")
    assert bench.scores("T2") == [0]


def test_two_judges_are_compared_and_the_latest_counts(bench):
    bench.judge = lambda call: verdict(1 if call.model == "judge" else 0.5)
    bench.run(judge={})
    bench.cli("score", "run", "--judge", "server:second-judge")
    assert bench.scores("T3") == [0.5, 0.5]
    (between,) = bench.report()["judging"]["between_judges"]
    assert (between["agreed"], between["compared"]) == (0, 2)
    bench.service.calls.clear()
    bench.cli("score", "run", "--judge", "server:judge")
    assert (bench.scores("T3"), bench.service.calls) == ([1, 1], [])


def test_a_key_does_not_follow_the_judge_to_another_address(bench, monkeypatch):
    monkeypatch.setenv("MY_KEY", "only-for-the-first-address")
    bench.run(samples=1, judge={"api_key_env": "MY_KEY", "trust": True})
    bench.service.requests.clear()
    bench.cli("score", "run", "--base-url", bench.service.url_for("einfra"))
    assert bench.service.requests
    assert "only-for" not in str(bench.service.requests)


def test_the_users_verdict_outranks_the_judge_and_survives_an_edited_key(bench):
    bench.run(samples=1, judge={})
    review("T3", 0)
    edit(KEY, "He lets the guest go up.", "He lets him pass.")
    bench.cli("score", "run", "--key", KEY)
    assert (bench.scores("T3"), bench.row()["traps"]["T3"]["by"]) == ([0], ["user"])
    assert bench.report()["judging"]["with_user"]["judge"] == {"agreed": 0, "compared": 1}
    review("T3", None)
    assert bench.scores("T3") == [1]


def test_the_users_verdicts_become_labelled_examples(bench):
    bench.run(samples=1)
    review("T2", 0)
    run = open_run(Path("run"))
    (row,) = labelled_rows(run)
    assert (row["trap"], row["label"], row["reply"].startswith(KEEPS)) == ("T2", 0, True)
    Path(KEY).write_text(key_with_labels(run, "porter"), encoding="utf-8")
    assert "agree with 3 of 4" in bench.cli("check", KEY).stdout
