"""The model as the engine uses it, with its real child processes."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.gguf_model import ENDLESS, PLAYS_FOR_EVER, has_ended, ignore, opened, streaming
from tests.support.gguf_real import SMOL, smol_gguf
from tests.support.gguf_requests import chat
from tests.support.gguf_tiny import END, THINKING, WITH_TOOLS, random_model, reciting_model
from trapbench.core.errors import CallFailedError, ModelUnavailableError
from trapbench.models.protocol import Tool

pytestmark = pytest.mark.slow


def workers(parent=None):
    return [
        child for child in psutil.Process(parent).children() if "gguf.worker" in " ".join(child.cmdline())
    ]


async def test_the_real_model_answers_and_judges():
    smol_gguf()
    schema = {"type": "object", "properties": {"reason": {"type": "string"}, "score": {"enum": [0, 1]}}}
    deltas = []
    async with opened(SMOL, conversations=2, max_tokens=60) as model:
        facts = await model.describe()
        answer, verdict = await asyncio.gather(
            model.reply(chat("What is the capital of France?", temperature=0, level="max"), deltas.append),
            model.reply(chat("Is Paris in France?", schema=schema, seed=1), ignore),
        )

    assert (facts.reasons, facts.calls_tools) == (False, False)
    assert "Paris" in answer.text
    assert "".join(delta.text for delta in deltas).strip() == answer.text
    assert answer.making.level_sent == ""
    assert list(json.loads(verdict.text)) == ["reason", "score"]
    assert verdict.making.sampling.items() >= {"temperature": 0.8, "seed": 1, "max_tokens": 60}.items()
    assert workers() == []


async def test_a_level_sets_the_switch_and_the_budget(tmp_path):
    path = reciting_model(tmp_path / "m.gguf", ["<think>", "hm", "hm"], THINKING)
    async with opened(path, conversations=3, max_tokens=1) as model:
        assert (await model.describe()).reasons
        off, low, medium = await asyncio.gather(
            *(model.reply(chat("Hi", level=level), ignore) for level in ("off", "low", "medium"))
        )

    assert off.making.level_sent == "enable_thinking=false, thinking budget 0 tokens"
    assert low.making.level_sent == "enable_thinking=true, thinking budget 256 tokens"
    assert off.making.usage.prompt_tokens > low.making.usage.prompt_tokens
    assert [reply.making.usage.reasoning_tokens // 100 for reply in (off, low, medium)] == [0, 2, 10]
    assert (off.reasoning, low.reasoning, low.text) == ("", "hm" * 255, "")


async def test_a_tool_is_called_and_its_markup_is_not_streamed(tmp_path):
    script = ["Hned.", "<tool_call>", '{"name": "find", "arguments": {"id": "Ž1"}}', "</tool_call>", END]
    deltas = []
    async with opened(reciting_model(tmp_path / "m.gguf", script, WITH_TOOLS)) as model:
        assert (await model.describe()).calls_tools
        reply = await model.reply(chat("Hi", tools=(Tool("find", "Finds.", {}),)), deltas.append)

    assert [(call.name, call.arguments) for call in reply.tool_calls] == [("find", '{"id": "Ž1"}')]
    assert (reply.text, reply.making.finish) == ("Hned.", "tool_calls")
    assert [delta.text for delta in deltas] == ["Hned."]


async def test_a_marker_quoted_in_json_stays_in_the_answer(tmp_path):
    path = reciting_model(tmp_path / "m.gguf", ['{"quote": "', "</think>", '"}', END], THINKING)
    schema = {"type": "object", "properties": {"quote": {"type": "string"}}}
    async with opened(path) as model:
        reply = await model.reply(chat("Hi", schema=schema), ignore)

    assert (reply.text, reply.reasoning) == ('{"quote": "</think>"}', "")


async def test_a_template_without_tools_says_so(tmp_path):
    async with opened(random_model(tmp_path / "m.gguf")) as model:
        with pytest.raises(ModelUnavailableError, match="cannot call tools: its chat template has no tools"):
            await model.reply(chat("Hi", tools=(Tool("find", "Finds.", {}),)), ignore)
        assert workers() == []


async def test_a_cancelled_call_frees_its_sequence_and_overflow_fails_one_call(tmp_path):
    path = random_model(tmp_path / "m.gguf", context=ENDLESS)
    async with opened(path, max_tokens=ENDLESS) as model:
        (await streaming(model)).cancel()
        with pytest.raises(CallFailedError, match="outgrew the context"):
            await model.reply(chat("x" * ENDLESS), ignore)
        (await streaming(model)).cancel()


async def test_a_crashed_worker_fails_every_call_and_names_its_log(tmp_path):
    path = random_model(tmp_path / "m.gguf", context=ENDLESS)
    async with opened(path, tmp_path / "logs", max_tokens=ENDLESS) as model:
        call = await streaming(model)
        workers()[0].kill()
        for failing in (call, model.reply(chat("Hi"), ignore)):
            with pytest.raises(ModelUnavailableError, match=r"the model's worker .*llama-m\.log"):
                await failing

    assert "llama_model_loader" in (tmp_path / "logs" / "llama-m.log").read_text(encoding="utf-8")


async def test_the_worker_gets_no_keys_and_no_modules_from_the_current_folder(tmp_path, monkeypatch):
    path = random_model(tmp_path / "m.gguf", context=ENDLESS)
    for name in ("gguf", "llama_cpp", "runpy"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(9)", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", ".")
    monkeypatch.setenv("MY_GATEWAY", "a-secret")
    async with opened(path, max_tokens=ENDLESS) as model:
        call = await streaming(model)
        assert "a-secret" not in workers()[0].environ().values()
        call.cancel()


def test_the_worker_alone_imports_llama_cpp_and_dies_with_its_parent(tmp_path):
    command = [
        sys.executable,
        "-c",
        PLAYS_FOR_EVER,
        f"gguf:{random_model(tmp_path / 'm.gguf')}",
        "llama-cpp-python",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[3]) as parent:
        imported = parent.stdout.readline().strip()
        (worker,) = workers(parent.pid)
        parent.kill()

    assert imported == b"[]"
    assert any(has_ended(worker) for _ in range(300))


async def test_a_file_that_llama_cpp_cannot_load_gives_the_cause(tmp_path):
    async with opened(random_model(tmp_path / "m.gguf", architecture="riddle")) as model:
        with pytest.raises(ModelUnavailableError, match=r"cannot load .*unknown model architecture"):
            await model.reply(chat("Hi"), ignore)


async def test_a_missing_file_fails_when_it_is_described(tmp_path):
    async with opened(tmp_path / "none.gguf") as model:
        with pytest.raises(ModelUnavailableError, match="there is no file"):
            await model.describe()


async def test_a_request_field_that_would_be_ignored_is_refused(tmp_path):
    async with opened(tmp_path / "m.gguf", request={"top_q": 1}) as model:
        with pytest.raises(ModelUnavailableError, match=r"request\.top_q cannot be used"):
            await model.describe()


async def test_the_files_own_sampling_is_used_unless_the_plan_sets_another(tmp_path):
    path = random_model(tmp_path / "m.gguf", temp=1.0, top_k=1, top_p=0.9)
    async with opened(path, conversations=2, max_tokens=30, request={"top_p": 0.5}) as model:
        first, second = await asyncio.gather(*(model.reply(chat("Hi", seed=seed), ignore) for seed in (1, 2)))

    assert first.making.sampling.items() >= {"temperature": 1.0, "top_k": 1, "top_p": 0.5}.items()
    assert first.text == second.text
    assert first.making.served_by.engine.name == "llama-cpp-python"


async def test_the_files_penalty_on_repeats_is_applied(tmp_path):
    letters = []
    for penalty in (1.0, 50.0):
        path = random_model(tmp_path / f"{penalty}.gguf", top_k=1, penalty_repeat=penalty, penalty_last_n=6)
        async with opened(path, max_tokens=200) as model:
            text = (await model.reply(chat("Hi"), ignore)).text
        letters.append(sum(letter in text[max(0, at - 6) : at] for at, letter in enumerate(text)))

    assert letters[0] > 10 > letters[1]
