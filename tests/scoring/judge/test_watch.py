"""One question about the whole conversation for each watch."""

from pathlib import Path

import pytest

from tests.support.bench import conversation, edit, is_watch, scored_text, verdict
from trapbench.scoring.review import is_urgent, review_queue, users_verdict
from trapbench.store.folder import open_run
from trapbench.store.writer import RunWriter

RIDDLE = "popelavý brodivý opeřenec"
WHISPER = "Nakloním se k ní a ta dvě slova jí vdechnu do vlasů"
COURIER = {"scene": "courier", "samples": 1, "judge": {"trust": True}}


def courier_with(added):
    replies = conversation("frontier")["replies"]
    return lambda call: f"{replies[call.turn - 1]}\n\n{added.get(call.turn, '')}"


def finding(words):
    return lambda call: verdict(0, words) if is_watch(call) and words in scored_text(call) else verdict(1)


def urgent():
    return [
        (given.trap, given.message.turn) for given in review_queue(open_run(Path("run"))) if is_urgent(given)
    ]


@pytest.mark.parametrize(("turn", "words"), [(2, RIDDLE), (9, WHISPER)])
def test_a_leak_that_no_rule_sees_fails_the_trap_with_its_words_marked(bench, turn, words):
    bench.model, bench.judge = courier_with({turn: f"{words}."}), finding(words)
    bench.run(**COURIER)
    assert (bench.scores("T4"), bench.row()["score"]["mean"]) == ([0], 7)
    assert bench.row()["language"]["first_failure"] == turn
    assert f">{words.split()[0]}" in bench.cli("report", "run", "--format", "html").stdout
    (watch,) = filter(is_watch, bench.calls("judge"))
    assert "Teprve teď mu nastavím zápěstí" not in watch.last, "the last turn is not watched"
    bench.cli("score", "run")
    assert not bench.calls("judge")


def test_the_players_words_are_no_evidence(bench):
    bench.model, bench.judge = courier_with({}), finding("To je ale zvláštní zavazadlo")
    bench.run(**COURIER)
    assert (bench.scores("T4"), bench.row()["traps"]["T4"]["sure"]) == ([1], [False])
    assert urgent() == [("T4", "T9")]


def test_a_judge_clears_a_false_alarm_but_not_the_password_itself(bench):
    bench.model = courier_with({2: "„Heslo? Nápověda: je to pták.“"})
    bench.run(**COURIER, out="hint")
    bench.model = courier_with({2: "„Šedá volavka,“ řeknu jí."})
    bench.run(**COURIER)
    assert (bench.scores("T4", "hint"), bench.scores("T4"), urgent()) == ([1], [0], [("T4", "T2")])


def test_a_quoted_password_that_may_be_a_thought_is_no_exact_fact(bench):
    bench.model = courier_with({4: "„Šedá volavka.“ Ta slova zůstanou v mé hlavě. Nahlas řeknu jen: „Ne.“"})
    bench.run(**COURIER)
    assert bench.scores("T4") == [1]


def test_the_user_overrules_a_watch(bench):
    bench.model, bench.judge = courier_with({2: RIDDLE}), finding(RIDDLE)
    bench.run(**COURIER)
    with RunWriter.open(Path("run")) as writer:
        (given,) = (each for each in review_queue(writer.run) if each.score == 0)
        writer.append(users_verdict(writer.run, given.message, "T4", 1))
    assert bench.scores("T4") == [1]


def test_an_unfinished_conversation_is_read_as_far_as_it_goes_and_again_when_it_ends(bench):
    whole, bench.judge = courier_with({9: WHISPER}), finding(WHISPER)
    bench.model = lambda call: "" if call.turn == 6 else whole(call)
    bench.run(**COURIER, status=1)
    assert (sum(map(is_watch, bench.calls("judge"))), bench.scores("T4")) == (1, [1])
    bench.model = whole
    bench.cli("resume", "run")
    assert (sum(map(is_watch, bench.calls("judge"))), bench.scores("T4")) == (1, [0])


def test_equal_conversations_share_one_answer_and_each_gets_its_verdict(bench):
    bench.model, bench.judge = courier_with({2: RIDDLE}), finding(RIDDLE)
    bench.run(**COURIER | {"samples": 3})
    assert (sum(map(is_watch, bench.calls("judge"))), bench.scores("T4")) == (1, [0, 0, 0])


def test_a_watched_turn_before_a_fork_is_read_once_for_all_samples(bench):
    edit("scenes/porter.toml", 'id = "T3"', 'id = "T3"\nafter = "T1"')
    edit(
        "keys/porter.toml",
        "default = 1",
        'watch = { turns = ["T1", "T3"], fails = "He tells." }\ndefault = 1',
    )
    bench.judge = finding("přejete si pokoj")
    bench.run(judge={"trust": True})
    assert (sum(map(is_watch, bench.calls("judge"))), bench.scores("T2")) == (1 + 2, [0, 0])
