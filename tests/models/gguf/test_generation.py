import json

import pytest

from tests.support.gguf_requests import chat
from tests.support.gguf_tiny import ALWAYS_THINKING, CHATML, END, THINKING, random_model, reciting_model
from tests.support.gguf_worker import Bench
from trapbench.models.reasoning import MARKERS, split_reasoning

VERDICT = {
    "type": "object",
    "properties": {
        "reason": {"type": "string"},
        "quote": {"type": "string"},
        "notes": {"type": "array", "items": {"type": "string"}},
        "score": {"enum": [0, 0.5, 1]},
    },
    "required": ["score"],
}


def test_a_character_split_across_tokens_arrives_whole(tmp_path):
    script = ["ko", *(bytes([byte]) for byte in "ň🚂".encode()), END]
    bench = Bench(reciting_model(tmp_path / "m.gguf", script), conversations=2)
    whole, cut = bench.submit(chat("Hi")), bench.submit(chat("Hi"), max_tokens=5)
    bench.drain()

    assert (whole.text, whole.end.finish) == ("koň🚂", "stop")
    assert (cut.text, cut.end.finish) == ("koň", "length")


def test_a_reply_in_unusual_tokens_stays_in_the_cache(tmp_path):
    bench = Bench(reciting_model(tmp_path / "m.gguf", ["Dobrý", " večer", END]))
    first = bench.ask(chat("Hi", conversation="c"), max_tokens=2)
    second = bench.ask(chat("Hi", first.text + ".", "Well?", conversation="c"))

    assert second.end.cached_tokens == first.end.prompt_tokens + 1


def test_a_special_token_that_the_model_wrote_comes_back_as_text(tmp_path):
    bench = Bench(reciting_model(tmp_path / "m.gguf", ["<s>", "ab", END]))
    first = bench.ask(chat("Hi", conversation="c"))
    second = bench.ask(chat("Hi", first.text, "Well?", conversation="c"))

    assert first.text == "<s>ab"
    assert second.end.cached_tokens == first.end.prompt_tokens


def test_a_thought_within_its_budget_is_left_alone_and_not_charged_to_the_reply(tmp_path):
    script = ["<think>", "Hm", " so", "</think>", "Ne", "!!", END]
    answer = Bench(reciting_model(tmp_path / "m.gguf", script, THINKING)).ask(
        chat("Hi"), max_tokens=3, thought_budget=50
    )

    assert answer.text == "<think>Hm so</think>Ne!!"
    assert (answer.end.finish, answer.end.thought_tokens, answer.end.output_tokens) == ("stop", 4, 6)


@pytest.mark.parametrize("budget", [0, 10, 40])
def test_a_thought_is_closed_at_its_budget(tmp_path, budget):
    bench = Bench(random_model(tmp_path / "m.gguf", template=ALWAYS_THINKING))
    answer = bench.ask(chat("Hi"), max_tokens=7, thought_budget=budget)
    text, reasoning, _ = split_reasoning("<think>" + answer.text)

    assert (len(text), len(reasoning)) == (7, budget)


@pytest.mark.parametrize(
    "markers", [*MARKERS.values(), ("<mm:think>", "</mm:think>")], ids=lambda pair: pair[0]
)
def test_each_familys_thought_is_closed_in_its_own_markers(tmp_path, markers):
    template = CHATML + f"{{# {markers[1]} #}}"
    bench = Bench(reciting_model(tmp_path / "m.gguf", [markers[0], "hm", "hm"], template))
    answer = bench.ask(chat("Hi"), max_tokens=2, thought_budget=5)

    # The model opens a thought again each time, which its cap on the reply ends.
    assert split_reasoning(answer.text)[:2] == ("", "hm" * 4)
    assert answer.end.finish == "length"


def test_a_thought_is_not_closed_inside_a_character(tmp_path):
    script = [b"\xc5", b"\x88", b"\xc5"]
    bench = Bench(reciting_model(tmp_path / "m.gguf", script, ALWAYS_THINKING))

    assert bench.ask(chat("Hi"), max_tokens=2, thought_budget=3).text == "ňň\n</think>\n\nň"


@pytest.mark.parametrize("max_tokens", [150, 400])
def test_json_is_whole_and_in_order_however_the_model_rambles(tmp_path, max_tokens):
    bench = Bench(random_model(tmp_path / "m.gguf"), conversations=4)
    answers = [
        bench.submit(chat("Judge.", schema=VERDICT, seed=seed), max_tokens, temperature=1.5)
        for seed in range(8)
    ]
    bench.drain()

    for answer in answers:
        verdict = json.loads(answer.json)
        assert list(verdict) == ["reason", "quote", "notes", "score"]
        assert verdict["score"] in (0, 0.5, 1)
        assert answer.end.finish == "stop"
        assert answer.end.output_tokens <= max_tokens


@pytest.mark.parametrize(
    ("template", "script", "thought"),
    [
        (THINKING, ["<think>", "Hm", "</think>", "Prose\n", "Prose\n"], "Hm"),
        (ALWAYS_THINKING, ["Hm", END], "Hm"),
        (THINKING, ["Prose\n", END], ""),
    ],
    ids=["opened by the model", "opened by the template", "none"],
)
def test_json_comes_after_any_thought(tmp_path, template, script, thought):
    bench = Bench(reciting_model(tmp_path / "m.gguf", script, template))
    answer = bench.ask(chat("Judge.", schema=VERDICT), max_tokens=200, thought_budget=9)

    assert split_reasoning(answer.text, inside=bool(thought))[:2] == ("", thought)
    assert list(json.loads(answer.json)) == ["reason", "quote", "notes", "score"]


def test_a_schema_that_cannot_be_used_fails_that_call(tmp_path):
    bench = Bench(random_model(tmp_path / "m.gguf"))

    assert "JSON schema" in bench.ask(chat("Judge.", schema={"type": "riddle"})).end.reason
