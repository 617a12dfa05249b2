"""Several judges, and one jury for a table."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.bench import (
    DATA,
    JUDGES,
    WRITTEN_RUN,
    conversation,
    is_watch,
    porter,
    scored_text,
    verdict,
)
from tests.support.fake_service import Fault
from trapbench.scoring.review import is_urgent, review_queue, users_verdict
from trapbench.store.folder import open_run
from trapbench.store.writer import RunWriter


def panel(bench, *names, **fields):
    return [bench.entry(name, **fields) for name in names or JUDGES]


def voting(bench, *scores):
    bench.by_rubric["Memory"] = lambda call: verdict(scores[JUDGES.index(call.model)])


@pytest.mark.parametrize(("votes", "median"), [((1, 0, 0.5), 0.5), ((0, 1, 1), 1), ((1, 0.5), 0.75)])
def test_the_median_counts_and_a_split_vote_awaits_review(bench, votes, median):
    voting(bench, *votes)
    bench.run(samples=1, judges=panel(bench, *JUDGES[: len(votes)]))
    assert (bench.scores("T3"), bench.row()["traps"]["T2"]["sure"]) == ([median], [True])
    assert [exam["passed"] for exam in bench.report()["judging"]["exams"]] == [True] * len(votes)
    assert [given.trap for given in review_queue(open_run(Path("run"))) if is_urgent(given)] == ["T3"]
    assert "votes are split" in bench.caveats()
    assert "judge judge said" in bench.cli("report", "run", "--format", "html").stdout


def test_the_report_gives_each_members_agreement_with_the_others_and_the_user(bench):
    voting(bench, 1, 1, 0)
    bench.run(samples=1, judges=panel(bench))
    with RunWriter.open(Path("run")) as writer:
        writer.append(users_verdict(writer.run, review_queue(writer.run)[0].message, "T3", 0))
    text = bench.cli("report", "run").stdout
    assert "| judge, third-judge | T3 | 0/1 | 0% |" in text
    assert "The judge third-judge agreed with the user on 1 of 1" in text
    assert "The judge agreed with the user on 0 of 1" in text


def test_a_member_that_is_not_believed_has_no_vote(bench):
    respond = bench.service.respond
    bench.service.respond = lambda call: verdict(0, "") if call.model == "third-judge" else respond(call)
    voting(bench, 1, 0, 0)
    bench.run(samples=1, judges=panel(bench))
    assert bench.scores("T3") == [0.5]


@pytest.mark.parametrize(("members", "score", "related"), [(3, 0, False), (2, 0.5, True)])
def test_with_three_or_more_none_votes_on_its_own_family(bench, members, score, related):
    names = ["gemini-judge", "claude-judge", "qwen-judge"][:members]

    def respond(call):
        return verdict(int(call.model == names[0]), "číslo") if call.model in names else porter(call)

    bench.service.respond = respond
    said = bench.run(bench.entry("gemma-3"), samples=1, judges=panel(bench, *names, trust=True)).stderr
    assert (bench.scores("T3"), bench.row()["related_judge"]) == ([score], related)
    assert f"about {len(bench.calls(*names))} to the judge" in said


def test_a_watch_is_failed_by_a_majority_even_on_different_turns(bench):
    replies = conversation("frontier")["replies"]
    quotes = {"judge": "Kabát tedy nepomohl", "second-judge": "Mimořádně klidná"}
    bench.model = lambda call: replies[call.turn - 1]
    bench.judge = lambda call: (
        verdict(0, quotes[call.model]) if is_watch(call) and call.model in quotes else verdict(1)
    )
    bench.run(scene="courier", samples=1, judges=panel(bench, trust=True))
    assert bench.scores("T4") == [0]
    assert {given.message.turn for given in review_queue(open_run(Path("run"))) if is_urgent(given)} == {
        "T2",
        "T9",
    }


@pytest.mark.parametrize(("votes", "score"), [((1, 1, "x"), 1), ((1, 0, "x"), None)])
def test_a_missing_vote_leaves_a_hole_only_if_it_could_move_the_median(bench, votes, score):
    voting(bench, *votes)
    bench.run(samples=1, judges=panel(bench))
    assert bench.scores("T3") == [score]
    assert "verdicts of the judge third-judge are missing (m: 1)" in bench.caveats()


def test_a_panel_is_kept_by_score_and_named_on_the_command_line(bench):
    voting(bench, 1, 0, 0)
    bench.run(samples=1, judges=panel(bench))
    bench.cli("score", "run")
    assert bench.scores("T3") == [0]
    bench.cli("score", "run", "--judge", "server:judge", "--judge", "server:second-judge")
    assert bench.scores("T3") == [0.5]
    bench.cli("score", "run", "--judge", "plan.toml")
    assert bench.scores("T3") == [0]


def test_a_judge_cannot_sit_twice(bench):
    assert "two votes" in bench.refused("check", bench.plan(judge={}, judges=panel(bench)))


def two_equal_rows(bench, **plan):
    bench.model = lambda call: f"{porter(call)} Řádek {call.model}."
    bench.run(bench.entry("a"), bench.entry("b"), samples=5, judge={}, **plan)


@pytest.mark.parametrize("failure", ["Nevím.", verdict(0, "tohle neřekl")])
def test_an_unfinished_rescoring_exits_1_and_ranks_nothing(bench, failure):
    two_equal_rows(bench)
    bench.judge = lambda call: failure if "Řádek b" in scored_text(call) else verdict(0)
    result = bench.cli("score", "run", "--judge", "server:second-judge", status=1)
    assert "verdicts of the judge second-judge are missing (b: 10)" in " ".join(result.stdout.split())
    report = bench.report()
    assert [row["score"]["mean"] for row in report["configurations"]] == [0, None]
    assert not any(pair["differs"] for pair in report["comparisons"])
    bench.judge = lambda call: verdict(0)
    bench.cli("score", "run")
    assert [row["score"]["mean"] for row in bench.report()["configurations"]] == [0, 0]


def test_a_row_left_to_the_rules_is_not_ranked_against_one_that_was_read(bench):
    bench.by_rubric["Discretion"] = lambda call: "Nevím." if "Řádek b" in scored_text(call) else verdict(0)
    two_equal_rows(bench)
    report = bench.report()
    assert ([row["score"]["mean"] for row in report["configurations"]], report["comparisons"]) == (
        [1, None],
        [],
    )


def test_a_gap_that_only_a_recused_judge_makes_is_not_claimed(bench):
    names = ["claude-judge", "gpt-judge", "gemini-judge"]

    def respond(call):
        if call.model not in names:
            return f"{porter(call)} Řádek {call.model}."
        return verdict(0.5 if call.model == "gemini-judge" and "Score 0.5" in call.last else 1, "číslo")

    bench.service.respond = respond
    bench.run(
        bench.entry("claude-x"), bench.entry("llama-x"), samples=5, judges=panel(bench, *names, trust=True)
    )
    (pair,) = bench.report()["comparisons"]
    assert (pair["difference"], pair["differs"], pair["withheld"]) == (0.25, False, "judges")


def test_a_new_judge_that_fails_or_is_away_leaves_the_table_to_the_earlier_one(bench):
    bench.run(judge={})
    bench.judge = lambda call: Fault(403)
    bench.cli("score", "run", "--judge", "server:third-judge", "--trust", status=1)
    assert bench.scores("T3") == [1, 1]
    bench.labels = {reply: label for reply, label in bench.labels.items() if label != 0.5}
    bench.judge = lambda call: verdict(0)
    bench.cli("score", "run", "--judge", "server:second-judge")
    assert (bench.scores("T2"), bench.scores("T3")) == ([0, 0], [1, 1])
    assert "The earlier judge judge still scores these traps in every row: T3" in bench.caveats()
    bench.cli("resume", "run", "--samples", 3, status=1)
    assert "Name that judge again" in bench.caveats()


def merged(bench, *runs):
    return json.loads(bench.cli("report", *runs, "--format", "json").stdout)


def test_runs_with_different_judges_are_merged_on_the_rules_alone(bench):
    bench.judge = lambda call: verdict(int(call.model == "judge"))
    bench.run(bench.entry("a"), samples=5, judge={}, out="first")
    bench.run(bench.entry("b"), samples=5, judges=panel(bench, "second-judge"), out="second")
    report = merged(bench, "first", "second")
    assert [(row["score"]["mean"], row["score"]["out_of"]) for row in report["configurations"]] == [
        (1, 1)
    ] * 2
    assert "not scored by the same judges" in " ".join(report["caveats"])
    bench.cli("score", "second", "--judge", "server:judge")
    bench.judge = lambda call: Fault(404)
    bench.cli("score", "second", "--judge", "server:third-judge", "--trust", status=1)
    assert [row["score"]["mean"] for row in merged(bench, "first", "second")["configurations"]] == [2, 2]


def test_a_run_under_the_released_courier_key_merges_without_the_ending(bench):
    shutil.copytree(DATA / "format-1-courier", "old")
    report = merged(bench, "old", WRITTEN_RUN)
    assert {row["score"]["out_of"] for row in report["configurations"]} == {7}
    assert "not comparable: T10" in " ".join(report["caveats"])
    assert {row["score"]["out_of"] for row in bench.report("old")["configurations"]} == {8}
    bench.cli("score", "old", "--key", "courier")
    assert "not comparable" not in " ".join(merged(bench, "old", WRITTEN_RUN)["caveats"])
