"""Batching and caching must change nothing: each reply is checked against a computation from scratch."""

import re
from dataclasses import replace
from itertools import pairwise

import llama_cpp
import numpy as np
import pytest

from tests.support.gguf_requests import chat
from tests.support.gguf_tiny import CHATML, random_model
from tests.support.gguf_worker import Bench
from trapbench.models.gguf.messages import Failed, Finished
from trapbench.models.gguf.prepare import inspect_file
from trapbench.models.gguf.worker import cache, machine, scheduler, weights
from trapbench.models.gguf.worker.context import Context, NoRoomError
from trapbench.models.gguf.worker.machine import threads_for
from trapbench.models.gguf.worker.pace import Pace
from trapbench.models.gguf.worker.sizing import Room
from trapbench.models.protocol import ChatMessage

ARCHITECTURES = ["llama", "gemma3", "mamba", "lfm2"]
SYSTEM = "A long opening that every conversation shares. " * 2
DROPS_OLD_REPLIES = CHATML.replace(
    "{{ m.content }}", "{{ m.content[-3:] if m.role == 'assistant' and loop.revindex > 2 else m.content }}"
)


def chatml(request, shorten_old=False):
    turns = [("system", request.system), *((message.role, message.text) for message in request.messages)]
    if shorten_old:
        turns[:-2] = [(role, text[-3:] if role == "assistant" else text) for role, text in turns[:-2]]
    return (
        "".join(f"<|im_start|>{role}\n{text}<|im_end|>\n" for role, text in turns) + "<|im_start|>assistant\n"
    )


class Reference:
    def __init__(self, path):
        self._model = llama_cpp.Llama(
            str(path), n_ctx=2048, logits_all=True, n_threads=1, n_threads_batch=1, verbose=False
        )

    def explains(self, prompt, reply):
        """Whether each letter is the likeliest after the prompt, give or take rounding."""
        tokens = self._model.tokenize((prompt + reply).encode(), special=True)
        self._model.reset()
        self._model._ctx.kv_cache_clear()
        self._model.eval(tokens)
        logits = self._model.scores[len(tokens) - len(reply) - 1 : len(tokens) - 1]
        chosen = logits[np.arange(len(reply)), tokens[-len(reply) :]]
        return bool(reply) and bool(np.all(logits.max(axis=1) - chosen < 0.05))


def play(bench, conversations, turns, lengths=lambda number: 10 + 7 * number):
    """Each conversation goes on as soon as its reply is whole, so that replies join and leave the batch."""

    def submit(number, request, turn):
        return bench.submit(request, max_tokens=lengths(number), continues=turn < turns)

    openings = [
        chat(f"I am number {number}.", system=SYSTEM, conversation=f"c{number}")
        for number in range(conversations)
    ]
    answers = [[submit(number, request, 1)] for number, request in enumerate(openings)]
    while not bench.scheduler.is_empty:
        bench.step()
        for number, own in enumerate(answers):
            if isinstance(own[-1].end, Finished) and len(own) < turns:
                request = own[-1].job.request
                further = (
                    ChatMessage("assistant", own[-1].text),
                    ChatMessage("user", f"Turn {len(own)} of {number}."),
                )
                own.append(
                    submit(number, replace(request, messages=request.messages + further), len(own) + 1)
                )
    return answers


def assert_all_explained(path, answers, **rendering):
    reference = Reference(path)
    for own in answers:
        for answer in own:
            assert answer.end.output_tokens == answer.job.max_tokens
            assert reference.explains(chatml(answer.job.request, **rendering), answer.text)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_nothing_crosses_between_conversations(tmp_path, architecture):
    path = random_model(tmp_path / "m.gguf", architecture)
    # The longest replies are at both ends, so the batch gets a gap that has to be closed.
    answers = play(Bench(path, conversations=4), 4, turns=4, lengths=lambda number: (40, 12, 17, 45)[number])

    assert_all_explained(path, answers)
    assert not Reference(path).explains(chatml(answers[0][1].job.request), answers[3][1].text)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_cache_is_kept_across_turns_and_as_the_context_grows(tmp_path, architecture):
    answers = play(Bench(random_model(tmp_path / "m.gguf", architecture), conversations=3), 3, turns=6)

    for own in answers:
        assert own[-1].end.prompt_tokens > 256
        for before, after in pairwise(own):
            assert after.end.cached_tokens >= before.end.prompt_tokens - 16


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_samples_of_one_opening_compute_it_once_and_differ_by_seed(tmp_path, architecture):
    bench = Bench(random_model(tmp_path / "m.gguf", architecture), conversations=4)
    answers = [bench.submit(chat("Hello.", system=SYSTEM, seed=seed), temperature=1) for seed in (1, 2, 3, 1)]
    bench.drain()

    assert answers[0].end.cached_tokens == 0
    assert all(answer.end.cached_tokens >= answer.end.prompt_tokens - 16 for answer in answers[1:])
    assert len({answer.text for answer in answers}) == 3
    assert answers[0].text == answers[3].text


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_template_that_rewrites_earlier_turns_gets_the_right_context(tmp_path, architecture):
    path = random_model(tmp_path / "m.gguf", architecture, DROPS_OLD_REPLIES)
    answers = play(Bench(path, conversations=3), 3, turns=5)

    assert_all_explained(path, answers, shorten_old=True)
    assert not Reference(path).explains(chatml(answers[2][-1].job.request), answers[2][-1].text)


def test_a_judge_reuses_the_prefix_of_unrelated_calls(tmp_path):
    path = random_model(tmp_path / "m.gguf")
    bench = Bench(path, conversations=2)
    answers = [bench.submit(chat(f"Case {number}.", system=SYSTEM)) for number in range(6)]
    bench.drain()

    assert all(answer.end.cached_tokens > len(SYSTEM) for answer in answers[1:])
    assert_all_explained(path, [answers])


def test_with_more_conversations_than_slots_each_keeps_its_own_until_it_ends(tmp_path):
    path = random_model(tmp_path / "m.gguf")
    answers = play(Bench(path, conversations=2), 5, turns=3)

    assert_all_explained(path, answers)
    assert all(own[2].end.cached_tokens >= own[1].end.prompt_tokens for own in answers)


def test_a_slot_is_not_held_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr(scheduler, "_HOLD_WHILE_IDLE", 0.01)
    bench = Bench(random_model(tmp_path / "m.gguf"))
    bench.ask(chat("One.", conversation="abandoned"), continues=True)

    assert bench.ask(chat("Two.", conversation="next")).end.finish == "length"


def test_the_batch_narrows_when_memory_runs_short(tmp_path, monkeypatch):
    monkeypatch.setattr(scheduler, "measure_room", lambda _weights: Room(2200, for_token=1, for_sequence=0))
    path = random_model(tmp_path / "m.gguf")
    bench = Bench(path, conversations=4)
    answers = play(bench, 4, turns=7)

    assert len(bench.scheduler._cache.slots) < 4
    assert_all_explained(path, answers)


def test_memory_that_cannot_be_had_ends_only_the_long_conversation(tmp_path, monkeypatch):
    def scarce(loaded, width, cells):
        if cells > 512:
            raise NoRoomError
        return Context(loaded, width, cells)

    monkeypatch.setattr(cache, "Context", scarce)
    path = random_model(tmp_path / "m.gguf")
    bench = Bench(path, conversations=2)
    long, short = bench.submit(chat("x" * 446), max_tokens=100), bench.submit(chat("y"), max_tokens=100)
    bench.drain()

    assert "context of 512 tokens, all that fits in memory" in long.end.reason
    assert_all_explained(path, [[short]])


@pytest.mark.parametrize(
    ("words", "context", "cause"), [(400, 300, "as the plan"), (5, 300, "as the plan"), (5, None, "trained")]
)
def test_overflow_is_an_error_and_never_a_cut(tmp_path, words, context, cause):
    bench = Bench(random_model(tmp_path / "m.gguf", context=512), context=context)
    answer = bench.ask(chat("x" * words), max_tokens=600)

    assert isinstance(answer.end, Failed)
    assert f"context of {context or 512} tokens" in answer.end.reason
    assert cause in answer.end.reason
    assert bench.ask(chat("Short.")).end.finish == "length"


@pytest.mark.parametrize(("seconds_for_five", "width"), [(1.5, 4), (1.05, 5)])
def test_the_batch_narrows_only_when_that_is_quicker(seconds_for_five, width):
    pace = Pace()
    for _ in range(10):
        chosen = pace.width(5)
        pace.record(chosen, seconds_for_five if chosen == 5 else 1.0)

    assert (pace.width(5), pace.width(3)) == (width, 3)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_replies_take_turns_in_a_narrow_batch(tmp_path, monkeypatch, architecture):
    monkeypatch.setattr(Pace, "width", lambda _pace, running: min(running, 4))
    path = random_model(tmp_path / "m.gguf", architecture)
    bench = Bench(path, conversations=5)
    answers = [bench.submit(chat(f"I am number {number}."), max_tokens=150) for number in range(5)]
    while not any(answer.end for answer in answers):
        bench.step()
    assert min(len(answer.text) for answer in answers) > 50

    bench.drain()
    assert_all_explained(path, [answers])


def test_cancelling_frees_the_sequence(tmp_path):
    path = random_model(tmp_path / "m.gguf")
    bench = Bench(path)
    running, queued, wanted = (bench.submit(chat(text), max_tokens=30) for text in ("One.", "Two.", "Three."))
    while not running.text:
        bench.step()
    bench.scheduler.cancel(running.job.number)
    bench.scheduler.cancel(queued.job.number)
    bench.drain()

    assert (running.end, queued.end, queued.text) == (None, None, "")
    assert_all_explained(path, [[wanted]])


@pytest.mark.parametrize(
    ("most", "cpus", "taken", "threads"),
    [
        (2, 2, 0.0, 2),
        (2, 2, 0.3, 2),
        (2, 2, 0.9, 1),
        (2, 2, 2.0, 1),
        (8, 16, 6.0, 8),
        (8, 16, 12.0, 4),
        (8, 16, 16.0, 2),
    ],
)
def test_threads_give_way_to_other_programs(most, cpus, taken, threads):
    assert threads_for(most, cpus, taken) == threads


def test_a_sliding_window_is_not_kept_at_full_length_and_goes_back_by_a_checkpoint(tmp_path, capfd):
    path = random_model(tmp_path / "m.gguf", "gemma3")
    bench = Bench(path)
    first = bench.ask(chat("x" * 900, conversation="c"), max_tokens=400, continues=True)
    second = bench.ask(chat("x" * 900, "The reply, without its thought.", "Go on.", conversation="c"))

    assert set(re.findall(r"creating +SWA KV cache, size = (\d+)", capfd.readouterr().err)) <= {
        "256",
        "512",
        "768",
    }
    assert bench.scheduler._cache.context.earliest_position(0) > 0
    assert second.end.cached_tokens == first.end.prompt_tokens - 16
    assert_all_explained(path, [[first, second]])


@pytest.mark.parametrize(
    ("free", "asked", "layers", "is_told"),
    [(8e9, None, 3, False), (1e9, None, 0, True), (1e9, 2, 2, False), (8e9, 999, 3, False), (0, 2, 0, False)],
)
def test_the_gpu_takes_the_whole_model_or_none_of_it_unless_the_plan_says(
    tmp_path, monkeypatch, free, asked, layers, is_told
):
    monkeypatch.setattr(weights, "free_gpu_memory", lambda: free)
    loaded = weights.Weights(inspect_file(random_model(tmp_path / "m.gguf")), asked).loaded

    assert (loaded.engine.gpu_layers, loaded.engine.layers) == (layers, 3)
    assert ("llama-server" in loaded.remark) == is_told


def test_efficiency_cores_and_second_threads_are_not_counted(tmp_path, monkeypatch):
    files = {f"system/cpu/cpu{cpu}/topology/thread_siblings_list": f"{cpu // 2}\n" for cpu in range(8)}
    for name, content in (files | {"cpu_core/cpus": "0-3,6\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, encoding="ascii")
    monkeypatch.setattr(machine, "_DEVICES", tmp_path)

    assert machine._performance_cores() == 3
