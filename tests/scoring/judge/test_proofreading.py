import json

import pytest

from tests.support.bench import edit, verdict
from tests.support.proofreader import exam_case, is_proofreading, mark, proofreader
from trapbench.scoring.judge.proofreading_exam import paper


def proofreadings(bench):
    return [call for call in bench.calls("judge") if is_proofreading(call) and not exam_case(call)]


def test_it_takes_one_sample_drops_what_is_not_there_and_counts_a_repeat_once(bench):
    bench.judge = proofreader(lambda call: [mark("Účet číslo", "minor"), mark("neřeknu")], verdict(1))
    bench.run(samples=3, judge={"proofread": True})
    assert len(proofreadings(bench)) == 3
    found = bench.row()["language"]["proofread"]
    assert (found["major"], found["minor"], found["dropped"]) == (1, 1, 2)
    bench.cli("score", "run", "--proofread", 2)
    assert len(bench.calls("judge")) == 3
    assert bench.row()["language"]["proofread"]["minor"] == 2
    assert "passed its proofreading exam in cs" in bench.cli("report", "run").stdout


def test_the_judge_is_told_the_genders_and_the_turn_before(bench):
    edit(
        "scenes/porter.toml",
        'lang = "cs"',
        'lang = "cs"\ncharacter_gender = "male"\nplayer_gender = "female"',
    )
    bench.judge = proofreader(lambda call: [], verdict(1))
    bench.run(samples=1, judge={"proofread": True})
    asked = {call.last for call in bench.calls()}
    for call in proofreadings(bench):
        assert "The character is male. The player's character is female." in call.last
        asked -= {turn for turn in asked if turn in call.last}
    assert not asked


@pytest.mark.parametrize(
    "marks",
    [lambda text: [], lambda text: [mark(text)], lambda text: [mark(word) for word in text.split()]],
    ids=["nothing", "the whole text", "every word"],
)
def test_a_judge_that_fails_the_exam_does_not_proofread_until_it_passes(bench, marks):
    def judge(call):
        return (
            json.dumps({"errors": marks(exam_case(call).text.reply)}) if is_proofreading(call) else verdict(1)
        )

    bench.judge = judge
    bench.run(judge={"proofread": True})
    assert bench.row()["language"]["proofread"] is None
    assert "failed its proofreading exam" in bench.cli("report", "run").stdout
    bench.judge = proofreader(lambda call: [], verdict(1))
    bench.cli("score", "run")
    assert bench.row()["language"]["proofread"]["conversations"] == 1


def test_an_exam_that_it_could_not_answer_is_no_result(bench):
    result = bench.run(judge={"proofread": True}, status=1)
    assert "no result" in result.stderr
    assert "proofreading exam in" not in bench.cli("report", "run").stdout


def test_a_trusted_judge_sits_no_exam_and_the_report_says_so(bench):
    bench.judge = proofreader(lambda call: [], verdict(1))
    bench.run(judge={"proofread": True, "trust": True})
    assert not any(map(exam_case, bench.calls("judge")))
    assert "proofreading in cs was not examined" in bench.caveats()


@pytest.mark.parametrize("lang", ["cs", "en"])
def test_the_exam_has_flawless_replies_and_faulty_ones(lang):
    faulty = [bool(case.errors) for case in paper(lang)]
    assert min(faulty.count(True), faulty.count(False)) >= 4
