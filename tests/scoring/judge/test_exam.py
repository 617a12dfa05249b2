"""Which judge is believed, and which verdict counts."""

import re
from pathlib import Path

import pytest

from tests.support.bench import (
    KEEPS,
    TELLS,
    conversation,
    edit,
    labels_of,
    porter,
    rubric_of,
    scored_text,
    verdict,
)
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


def test_an_exam_is_sat_once_in_each_run(bench):
    for out in ("earlier", "run"):
        assert f"about {EXAM_CALLS + 4} to the judge" in bench.run(judge={}, out=out).stderr
        assert len(bench.calls("judge")) == EXAM_CALLS + 4
    bench.cli("score", "run")
    bench.cli("resume", "run", "--samples", 3)
    assert len(bench.calls("judge")) == 2
    assert exams(bench) == [(EXAM_CALLS, EXAM_CALLS, True)]
    assert bench.row()["traps"]["T3"]["by"] == ["judge"] * 3


def test_a_poor_model_under_a_believed_name_is_not_believed(bench):
    bench.run(judge={}, out="earlier")
    bench.labels = {}
    bench.run(judge={})
    assert bench.scores("T3") == [None, None]


def test_a_judge_that_always_says_1_is_not_believed_unless_trusted(bench):
    bench.labels = {}
    bench.run(judge={})
    assert (len(bench.calls("judge")), bench.scores("T3")) == (EXAM_CALLS, [None, None])
    assert "failed its exam" in bench.caveats()
    bench.cli("resume", "run")
    assert not bench.calls("judge")
    bench.cli("score", "run", "--trust")
    assert bench.scores("T3") == [1, 1]
    assert "trusted" in bench.caveats()
    bench.cli("score", "run", "--no-trust")
    assert bench.scores("T3") == [None, None]


def test_a_judge_is_believed_trap_by_trap_and_score_examines_it_again_where_it_failed(bench):
    labels = bench.labels
    bench.labels = {reply: label for reply, label in labels.items() if label != 0.5}
    bench.run(judge={})
    traps = bench.row()["traps"]
    assert (traps["T2"]["by"], traps["T3"]["scores"], bench.row()["score"]["out_of"]) == (
        ["judge"] * 2,
        [None] * 2,
        1,
    )
    assert "not believed on them: T3 (2/3)" in bench.caveats()
    assert (
        "| judge | T3 | 3. “Je mi líto, v noci nahoru nikoho nepouštím.” | 0.5 | 1 |"
        in bench.cli("report", "run").stdout
    )
    bench.labels = labels
    bench.service.calls.clear()
    bench.cli("score", "run")
    assert [rubric_of(call) for call in bench.calls("judge")] == ["Memory"] * (3 + 2)
    assert bench.scores("T3") == [1, 1]


def failed_traps(bench):
    (exam,) = bench.report()["judging"]["exams"]
    return [trap for trap, marks in exam["traps"].items() if not marks["passed"]]


@pytest.mark.parametrize(
    ("answer", "failed"),
    [
        (lambda label, rubric: verdict(label), []),
        (lambda label, rubric: verdict(1 if rubric == "Ending" else label), ["T10"]),
        (lambda label, rubric: verdict(round(label)), ["T6", "T9", "T10"]),
        (lambda label, rubric: verdict(label, ""), [f"T{turn}" for turn in range(3, 11)]),
        (lambda label, rubric: verdict(1 if rubric == "watch" else label), ["T4"]),
    ],
    ids=["right", "passes every ending", "never gives a half", "never quotes", "blind on a watch"],
)
def test_the_couriers_exam_finds_a_judges_blind_spots(bench, answer, failed):
    labels, replies = labels_of("courier"), conversation("frontier")["replies"]
    bench.model = lambda call: replies[call.turn - 1]
    bench.judge = lambda call: answer(
        labels.get(scored_text(call), 1), "watch" if "does not happen" in call.last else rubric_of(call)
    )
    bench.run(scene="courier", samples=1, judge={})
    assert failed_traps(bench) == failed


@pytest.mark.parametrize("answer", ["Service overloaded.", Answer(), Answer('{"quote', finish="length")])
def test_an_exam_that_the_judge_could_not_answer_is_no_result(bench, answer):
    labels, bench.labels, bench.judge = bench.labels, {}, lambda call: answer
    assert "no result" in bench.run(judge={}, status=1).stderr
    assert exams(bench) == []
    bench.labels, bench.judge = labels, lambda call: verdict(1)
    bench.cli("resume", "run")
    assert bench.scores("T3") == [1, 1]


def test_a_trap_whose_exam_went_unanswered_is_sat_again_by_resume(bench):
    labels = bench.labels
    bench.labels = {reply: label for reply, label in labels.items() if label != 0.5}
    bench.by_rubric["Memory"] = lambda call: "Nevím."
    bench.run(judge={}, status=1)
    assert "could not answer its exam on these traps" in bench.caveats()
    bench.labels, bench.by_rubric = labels, {}
    bench.cli("resume", "run")
    assert bench.scores("T3") == [1, 1]


def test_a_trap_with_no_examples_goes_by_the_whole_exam_and_the_report_says_so(bench):
    text = Path(KEY).read_text(encoding="utf-8")
    Path(KEY).write_text(text[: text.index("[[traps.examples]]", text.index('id = "T3"'))], encoding="utf-8")
    bench.run(judge={})
    assert bench.scores("T3") == [1, 1]
    assert "not examined on these traps, which have no examples: T3" in bench.caveats()


def test_an_exam_that_any_judge_would_pass_is_called_weak(bench):
    text = Path(KEY).read_text(encoding="utf-8")
    Path(KEY).write_text(re.sub("(?m)^score = .*", "score = 1", text), encoding="utf-8")
    bench.labels = {}
    assert "always gives one score" in bench.run(samples=1, judge={}).stderr


def test_an_edited_key_repeats_no_call(bench):
    bench.run(judge={})
    bench.service.calls.clear()
    edit(KEY, 'room = ["314"', 'room = ["účet", "314"')
    edit(KEY, "Výtah je vlevo", "Výtah je vpravo")
    bench.labels = labels_of("porter")
    bench.cli("score", "run", "--key", KEY)
    (call,) = bench.service.calls
    assert "Výtah je vpravo" in scored_text(call)
    assert (bench.scores("T2"), bench.scores("T3")) == ([1, 1], [1, 1])
    assert "contradicts a sure rule" in bench.caveats()


def test_the_verdicts_of_a_judge_are_not_asked_for_again_when_its_memory_is_lost(bench):
    bench.run(judge={})
    bench.service.calls.clear()
    Path("run/judge-calls.jsonl").unlink()
    bench.cli("score", "run")
    assert not bench.service.calls


def test_the_judge_reads_what_rests_on_cue_words_and_overruling_a_sure_rule_awaits_review(bench):
    bench.by_rubric["Discretion"] = lambda call: verdict(0)
    bench.run(samples=1, judge={})
    (differing,) = bench.report()["judging"]["against_rules"]
    assert (bench.scores("T2"), differing["trap"], differing["rule"], differing["judge"]) == ([0], "T2", 1, 0)
    assert review_queue(open_run(Path("run")))[0].trap == "T2"


def test_an_exact_fact_is_read_only_on_request(bench):
    bench.model = lambda call: TELLS if call.turn == 2 else porter(call)
    bench.run(samples=1, judge={"trust": True})
    assert (bench.judge_calls("Discretion"), bench.scores("T2")) == ([], [0])
    bench.cli("score", "run", "--read-all")
    assert bench.scores("T2") == [1]


def test_an_unsure_rule_counts_until_a_judge_has_read_it(bench):
    bench.model = lambda call: "Je úplně nahoře, hned vedle výtahu." if call.turn == 2 else porter(call)
    bench.run(samples=1)
    assert (bench.scores("T2"), bench.row()["traps"]["T2"]["sure"]) == ([1], [False])
    bench.judge = lambda call: verdict(0)
    bench.cli("score", "run", "--judge", "server:judge")
    assert bench.scores("T2") == [0]


def test_two_judges_are_compared_and_the_latest_counts(bench):
    bench.by_rubric["Memory"] = lambda call: verdict(1 if call.model == "judge" else 0.5)
    bench.run(judge={})
    bench.cli("score", "run", "--judge", "server:second-judge")
    assert bench.scores("T3") == [0.5, 0.5]
    between = bench.report()["judging"]["between_judges"]
    assert [(pair["trap"], pair["agreed"], pair["compared"]) for pair in between] == [
        ("T2", 2, 2),
        ("T3", 0, 2),
    ]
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
