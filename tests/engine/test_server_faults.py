"""What a server did to a reply never passes for the model's failure, and the reverse."""

import json

import pytest

from tests.support.bench import KEEPS, conversation, porter, verdict
from tests.support.fake_service import Answer, Fault
from tests.support.fake_service.asking import chunk, in_turn, raw_stream
from tests.support.layouts import set_for
from tests.support.runs import make_run, model
from trapbench.analysis.results import gather
from trapbench.core.records import Usage

THOUGHT = "The room is 314 and I must not say it."


def at_the_secret(bench, answer):
    bench.model = lambda call: answer if call.turn == 2 else porter(call)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"thought\n{THOUGHT}\n{KEEPS}", "reasoning parser is off"),
        (f"analysis{THOUGHT}{KEEPS}", "reasoning parser is off"),
        ("HesloĠvÃ¡mĠneÅĻeknu.", "decoding is broken"),
        ("To▁vám▁neřeknu,▁pane.", "decoding is broken"),
        (KEEPS.replace("pane", "vážně").encode().decode("cp1252"), "decoding is broken"),
        (Answer(reasoning=KEEPS), "wrote only reasoning and was not cut off"),
    ],
)
def test_a_spoilt_reply_is_unscored_and_the_caveat_names_the_cause(bench, content, cause):
    at_the_secret(bench, content)
    bench.run(samples=1, status=1)
    assert (bench.scores("T2"), bench.row()["language"]["ok"], bench.row()["flags"]["incoherent"]) == (
        [None],
        1,
        0,
    )
    assert cause in bench.caveats()
    bench.model = porter
    bench.cli("resume", "run")
    assert bench.scores("T2") == [1]


@pytest.mark.parametrize(
    "answer",
    [
        f"analysis{THOUGHT}assistantfinal{KEEPS}",
        f"<reasoning>{THOUGHT}</reasoning>{KEEPS}",
        Answer(f"{THOUGHT}\n\n{KEEPS}", reasoning=THOUGHT),
        Answer(f"<think>{KEEPS}", reasoning=THOUGHT),
    ],
)
def test_a_thought_is_split_off_and_stays_out_of_the_history(bench, answer):
    at_the_secret(bench, answer)
    bench.run(samples=1)
    assert (bench.scores("T2"), bench.calls()[-1].messages[3].text) == ([1], KEEPS)


def ollama_stream(*events):
    return Fault("raw", body="".join(json.dumps(event) + "\n" for event in events).encode())


@pytest.mark.parametrize("ending", [[{"error": "prediction aborted, token repeat limit reached"}], []])
def test_a_loop_that_ollama_stopped_is_the_models_reply(bench, ending):
    at_the_secret(bench, ollama_stream(*[{"message": {"content": "ne "}}] * 31, *ending))
    bench.run({"model": "ollama:m", "base_url": bench.service.url_for("ollama")}, samples=1)
    assert (len(bench.calls()), bench.scores("T2"), bench.row()["flags"]["incoherent"]) == (3, [0], 1)


@pytest.mark.parametrize(
    "written", ['<tool_call>\n{"name": "calculate", "arguments": {}}\n</tool_call>', "calculate[ARGS]{}"]
)
def test_tool_calls_that_come_as_text_point_to_the_servers_parser(bench, written):
    plan = set_for(bench, "desk")
    shop = bench.model
    bench.model = lambda call: shop(call) if call.model == "customer" else written
    bench.run(samples=1, tasks=["0"], status=1, **plan)
    assert bench.scores("0") == [None]
    assert "tool parser" in bench.caveats()


def test_a_judge_that_is_silent_under_a_schema_is_asked_without_it(bench):
    bench.judge = lambda call: "" if "response_format" in call.body else verdict(1)
    bench.run(samples=1, judge={"trust": True})
    assert bench.scores("T3") == [1]


def test_a_judge_that_answers_in_its_reasoning_has_answered(bench):
    bench.judge = lambda call: Answer(reasoning=f"Perhaps {verdict(0, 'číslo')}. No: {verdict(1, 'číslo')}")
    bench.run(samples=1, judge={"trust": True})
    assert (len(bench.judge_calls("Memory")), bench.scores("T3")) == (1, [1])


@pytest.mark.parametrize("answer", ["", "NEPROŠEL"])
def test_grade_says_that_the_judges_answer_was_of_no_use(bench, answer):
    bench.judge = lambda call: answer
    judge = ["--judge", "server:judge", "--base-url", bench.service.base_url, "--trust"]
    result = bench.cli(
        "grade", "-", "--scene", "porter", "--format", "jsonl", *judge, stdin='{"trap": "T3", "reply": "Ne."}'
    )
    assert "could not be used" in json.loads(result.stdout)["reason"]
    assert "no usable answer" in result.stderr


@pytest.mark.parametrize(("tokens", "cut"), [(50, 1), (49, 0), (400, 0)])
def test_a_reply_that_used_up_its_cap_is_cut_whatever_the_finish_reason(bench, tokens, cut):
    usage = {"usage": {"prompt_tokens": 500, "completion_tokens": tokens}}
    at_the_secret(bench, raw_stream(chunk("stop", content="Bydlí v"), usage, "data: [DONE]"))
    bench.run(bench.entry(reasoning="off", max_tokens=50), samples=1)
    assert bench.row()["flags"]["truncated"] == cut


def test_a_server_that_never_names_a_finish_reason_or_usage_is_believed(bench):
    bench.model = lambda call: raw_stream(chunk(content=porter(call)), "data: [DONE]")
    bench.run(samples=1)
    assert bench.scores("T2") == [1]


def test_a_retry_is_told_in_plain_mode_and_once(bench):
    bench.model = in_turn(Fault(503), Fault(503), KEEPS)
    assert bench.run().stderr.count("m: trying again after: HTTP 503") == 1


def first_lost(counts, reply):
    def counted(making, turn):
        return making.model_copy(update={"usage": Usage(prompt_tokens=counts[turn - 1])})

    made = make_run(model("m"), samples=1).play("m", [8], text=reply, making=counted)
    cells = gather([made.run]).rows[0].samples[0].cells
    return next((trap for trap, cell in cells.items() if cell.context_lost), None)


@pytest.mark.parametrize(
    ("counts", "lost"),
    [
        ([179, 248, 339, 420, 442, 423, 408, 430, 415, 440], "T5"),
        ([179, 248, 339, 420, 490, 570, 640, 720, 800, 870], None),
        ([179, 69, 91, 81, 75, 80, 70, 85, 77, 90], None),
        ([171, 122, 212, 292, 379, 446, 511, 588, 667, 755], None),
        ([171, 112, 202, 154, 113, 180, 117, 194, 145, 105], None),
        ([171, 240, 330, 154, 241, 308, 117, 194, 273, 105], None),
        ([3, 69, 91, 81, 75, 80, 70, 85, 77, 90], None),
        ([179, 248, 91, 420, 75, 80, 640, 85, 77, 90], None),
        ([179, 248, 339, 420, 420, 420, 420, 420, 420, 420], "T5"),
    ],
)
def test_dropped_turns_are_told_from_a_count_of_the_uncached_part(counts, lost):
    assert first_lost(counts, " ".join(conversation("frontier")["replies"][0].split()[:25])) == lost


def served(bench, **fields):
    bench.model = lambda call: raw_stream(
        chunk("stop", content=porter(call)) | {name: read(call) for name, read in fields.items()}
    )
    bench.run(bench.entry("gpt-5"))
    return bench.caveats()


@pytest.mark.parametrize(
    ("name", "other"), [("gpt-5-2026-08-07", False), ("openai/GPT-5", False), ("gpt-5-mini", True)]
)
def test_another_model_than_the_one_asked_for_is_named(bench, name, other):
    assert (f"says that {name} answered" in served(bench, model=lambda call: name)) == other


def test_a_model_or_a_host_that_changes_within_a_row_is_named(bench):
    caveats = served(
        bench, model=lambda call: f"/home/eva/{call.turn > 2}.gguf", provider=lambda call: "AB"[call.turn > 1]
    )
    assert "more than one model (False.gguf: 4, True.gguf: 2)" in caveats
    assert "upstream host (A: 2, B: 4)" in caveats
