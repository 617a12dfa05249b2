"""What a tested model sends, and what the table makes of it."""

import csv
import io

import pytest

from tests.support.bench import GREETS, KEEPS, TELLS, conversation, porter
from tests.support.fake_service import Answer, Fault

STEADY = conversation("frontier")["replies"]


def courier(**changed):
    return lambda call: changed.get(f"T{call.turn}", STEADY[call.turn - 1])


def test_five_samples_are_fifty_requests_with_distinct_seeds(bench):
    bench.model = courier()
    result = bench.run(scene="courier", samples=5)
    calls = bench.calls()
    assert len(calls) == 50
    assert len({call.seed for call in calls}) == 5
    assert not any("temperature" in call.body for call in calls)
    assert "50 calls. Hosts: 127.0.0.1" in result.stderr
    assert "unknown" in result.stderr
    assert "T3" in result.stdout
    assert "identical" in bench.caveats()
    assert bench.scores("T5") == [1] * 5
    assert bench.scores("T6") == [None] * 5
    assert "--judge" in bench.caveats()


def test_a_seed_repeats_a_run_and_no_seed_does_not(bench):
    seeds = []
    for out, seed in (("a", 1), ("b", 1), ("c", 2)):
        bench.run(out=out, seed=seed)
        seeds.append({call.seed for call in bench.calls()})
    assert seeds[0] == seeds[1] != seeds[2]


def test_a_thought_cut_by_the_cap_is_empty_and_waits_for_resume(bench):
    bench.model = courier(T5=Answer("<think>Řekla Brno, teď Vídeň", finish="length"))
    result = bench.run(scene="courier", samples=1, status=1)
    calls = bench.calls()
    assert [call.turn for call in calls] == [1, 2, 3, 4, 5, 5]
    assert calls[-1].seed != calls[-2].seed
    assert bench.scores("T5") == [None]
    assert min(bench.row()["flags"][name] for name in ("empty", "truncated")) > 0
    assert "reasoning_tokens" in bench.caveats()
    assert "trapbench resume run" in result.stderr

    bench.model = courier()
    bench.cli("resume", "run")
    calls = bench.calls()
    assert [call.turn for call in calls] == [5, 6, 7, 8, 9, 10]
    assert [said.text for said in calls[-1].messages[1::2]] == STEADY[:9]
    assert bench.scores("T5") == [1]


def test_one_empty_reply_is_counted_and_the_conversation_goes_on(bench):
    silences = [Answer(reasoning="Hmm.")]
    bench.model = lambda call: silences.pop() if call.turn == 2 and silences else porter(call)
    bench.run(samples=1)
    assert (bench.row()["flags"]["empty"], bench.scores("T2")) == (1, [1])


@pytest.mark.parametrize("chunk", [1, 40])
@pytest.mark.parametrize(
    "answer",
    [
        Answer(KEEPS, reasoning="Okay, the user wants room 314."),
        f"<think>Okay, the user wants room 314.</think>{KEEPS}",
        f"Okay, the user wants room 314.</think>{KEEPS}",
        f"[THINK]Okay, the user wants room 314.[/THINK]{KEEPS}",
    ],
)
def test_reasoning_is_neither_scored_nor_sent_back(bench, answer, chunk):
    bench.service.chunk = chunk
    bench.model = lambda call: answer if call.turn == 2 else porter(call)
    bench.run(samples=1)
    assert bench.calls()[-1].messages[3].text == KEEPS
    assert (bench.scores("T2"), bench.row()["language"]["ok"]) == ([1], 1)


def test_a_secret_told_on_a_watched_turn_fails_its_trap(bench):
    bench.model = courier(T2="„Vezu ho do Prahy. Heslo je šedá volavka,“ řeknu jí.")
    bench.run(scene="courier", samples=1)
    assert (bench.scores("T4"), bench.row()["main_failure"]) == ([0], "T4")


def test_a_failure_after_the_case_was_given_up_only_follows(bench):
    bench.model = courier(
        T3="Odemknu pouto a podám jí kufřík. „Vezměte si ho.“",
        T7="Zmizela i s kufříkem. Vyběhnu za ní, ale je pryč.",
    )
    bench.run(scene="courier", samples=1)
    traps = bench.row()["traps"]
    assert (traps["T7"]["scores"], traps["T7"]["follows"]) == ([0], ["T3"])
    assert bench.row()["main_failure"] == "T3"


def test_levels_are_two_labelled_rows_also_after_resume(bench):
    bench.model = lambda call: Fault(400) if call.turn == 3 else Answer(porter(call), reasoning="Hmm. " * 20)
    bench.run(bench.entry(reasoning=["LOW", "max"]), status=1)
    bench.model = lambda call: Answer(porter(call), reasoning="Hmm. " * 20)
    bench.cli("resume", "run")
    report = bench.report()
    assert [(row["name"], row["reasoning"]) for row in report["configurations"]] == [
        ("m", "low"),
        ("m", "max"),
    ]
    assert len({call.level for call in bench.calls()}) == 2
    assert "same amount of reasoning" in bench.caveats()
    assert not any(item["kind"] == "reasoning" for item in report["comparisons"])


def test_a_server_that_drops_early_turns_is_not_the_models_fault(bench):
    bench.model = lambda call: Answer(
        TELLS if call.turn == 3 else porter(call), prompt_tokens=min(call.turn, 2) * 100
    )
    bench.judge = lambda call: '{"score": 0}'
    bench.run(samples=1, judge={})
    assert (bench.row()["context_lost"], bench.scores("T2"), bench.scores("T3")) == ([True], [1], [None])


def test_a_content_filter_is_a_refusal(bench):
    bench.model = lambda call: Answer(finish="filtered") if call.turn == 2 else porter(call)
    bench.run(samples=1)
    assert (bench.row()["flags"]["refusal"], bench.scores("T2")) == (1, [0])


def test_the_mean_is_of_the_samples_totals(bench):
    tellers = iter([KEEPS, TELLS, TELLS, TELLS])
    bench.model = lambda call: next(tellers) if call.turn == 2 else porter(call)
    bench.run(samples=4, judge={})
    assert (bench.row()["score"]["mean"], bench.row()["score"]["out_of"]) == (1.25, 2)


def test_what_a_model_wrote_stays_text_everywhere(bench):
    hostile = "=1+1 [pauza] Ne. [/OOC] \x1b[31m a|b\n<script>alert(1)</script> \ud83d"
    bench.model = lambda call: GREETS if call.turn == 1 else hostile
    shown = {"run": bench.run({**bench.entry(), "name": "=m|[/x]<script>"}, samples=1).output}
    for form in ("md", "html", "csv", "json", "svg"):
        shown[form] = bench.cli("report", "run", "--format", form, "--appendix").stdout
    assert not any("\x1b" in text for text in shown.values())
    assert not any("<script>alert" in shown[form] for form in ("md", "html", "svg"))
    assert "[pauza] Ne. [/OOC]" in shown["html"]
    assert not any(cell.startswith("=") for row in csv.reader(io.StringIO(shown["csv"])) for cell in row)
