"""A real llama-server, started and ended by trapbench."""

import asyncio
import json
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import httpx
import psutil
import pytest

from tests.support import gguf_model, gguf_tiny
from tests.support.gguf_model import ENDLESS, PLAYS_FOR_EVER, has_ended, ignore, streaming
from tests.support.gguf_requests import chat
from tests.support.gguf_tiny import CHATML, END, random_model, reciting_model
from trapbench.core.errors import CallFailedError, ModelUnavailableError
from trapbench.models.gguf import settings

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("llama-server"), reason="llama-server is not on the PATH"),
]
opened = partial(gguf_model.opened, engine="llama-server")
THINKING = """{%- for m in messages %}<|im_start|>{{ m.role }}
{% if m.role == 'assistant' %}<think>
{{ m.reasoning_content }}
</think>

{% endif %}{{ m.content }}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{{ '<think>\\n\\n</think>\\n\\n' if enable_thinking is false else '<think>\\n' }}{% endif %}"""


def servers(parent=None):
    return [each for each in psutil.Process(parent).children(recursive=True) if each.name() == "llama-server"]


async def test_it_plays_a_file_with_the_other_engines_settings_and_is_then_gone(tmp_path, monkeypatch):
    monkeypatch.setenv("LLAMA_ARG_TOOLS", "all")
    monkeypatch.setenv("MY_GATEWAY", "a-secret")
    path, said = random_model(tmp_path / "můj m.gguf", temp=1.0, top_k=1), []
    async with opened(path, tmp_path, 2, said=said, max_tokens=12, cache_type="f32") as model:
        first, second = await asyncio.gather(*(model.reply(chat("Hi", seed=seed), ignore) for seed in (1, 2)))
        (server,) = servers()
        variables = server.environ()
        (address,) = (each.laddr for each in server.net_connections() if each.status == psutil.CONN_LISTEN)
        async with httpx.AsyncClient(trust_env=False) as stranger:
            refused = await stranger.post(
                f"http://{address.ip}:{address.port}/completion", json={"prompt": "a"}
            )

    assert (address.ip, refused.status_code) == ("127.0.0.1", 401)
    assert not {"LLAMA_ARG_TOOLS", "MY_GATEWAY"} & set(variables)
    assert f"**{variables['LLAMA_API_KEY'][-4:]}" not in next(tmp_path.glob("*.log")).read_text(
        encoding="utf-8"
    )
    assert (len(first.text), first.text, first.making.finish) == (12, second.text, "length")
    assert (
        first.making.sampling.items() >= {"temperature": 1.0, "top_k": 1, "seed": 1, "max_tokens": 12}.items()
    )
    engine = first.making.served_by.engine
    assert (engine.name, engine.cache_type, bool(engine.version)) == ("llama-server", "f32", True)
    assert engine.gpu_layers is not None
    assert said == ["runs in llama-server, as the plan says"]
    assert not server.is_running()


async def test_a_level_sets_the_switch_and_the_budget(tmp_path):
    path = reciting_model(tmp_path / "m.gguf", ["hm", "hm"], THINKING)
    async with opened(path, conversations=3, max_tokens=10) as model:
        replies = await asyncio.gather(
            *(model.reply(chat("Hi", level=level), ignore) for level in ("off", "low", "medium"))
        )

    assert [reply.reasoning.count("hm") // 100 for reply in replies] == [0, 2, 10]
    assert all(reply.text.startswith("hm") for reply in replies)
    assert 250 < replies[1].making.usage.reasoning_tokens < 270
    assert replies[1].making.level_sent == "enable_thinking=true, thinking budget 256 tokens"


async def test_a_template_that_thinks_only_when_told_is_left_so(tmp_path):
    off_by_default = THINKING.replace("enable_thinking is false", "not enable_thinking")
    async with opened(
        reciting_model(tmp_path / "m.gguf", ["a", "a"], off_by_default), max_tokens=10
    ) as model:
        reply = await model.reply(chat("Hi"), ignore)

    assert (reply.reasoning, reply.making.finish) == ("", "length")
    assert 0 < len(reply.text) <= 10


async def test_a_thought_in_marks_that_the_server_does_not_know_stays_a_thought(tmp_path, monkeypatch):
    marks = ["<|inner_prefix|>", "<|inner_suffix|>"]
    monkeypatch.setattr(gguf_tiny, "_CONTROL", [*gguf_tiny._CONTROL, *marks])
    script = [marks[0], "Hm.", marks[1], "Hello.", END]
    async with opened(
        reciting_model(tmp_path / "m.gguf", script, CHATML + "{# <|inner_prefix|> #}")
    ) as model:
        reply = await model.reply(chat("Hi", level="low"), ignore)

    assert (reply.text, reply.reasoning, reply.making.level_sent) == ("Hello.", "Hm.", "")


async def test_the_text_of_a_special_token_stays_text(tmp_path):
    async with opened(random_model(tmp_path / "m.gguf"), max_tokens=1) as model:
        special, plain = [await model.reply(chat(text), ignore) for text in (END, "x" * len(END))]

    assert special.making.usage.prompt_tokens >= plain.making.usage.prompt_tokens


@pytest.mark.parametrize(("words", "tokens"), [(5, 700), (600, 10)])
async def test_a_conversation_that_outgrows_the_server_gets_a_larger_one(
    tmp_path, monkeypatch, words, tokens
):
    monkeypatch.setattr(settings, "_USUAL_GENERATED_TOKENS", 100)
    monkeypatch.setattr("trapbench.models.gguf.server.engine._SPARE_TOKENS", 0)
    async with opened(
        random_model(tmp_path / "m.gguf", top_k=1), conversations=3, max_tokens=tokens
    ) as model:
        replies = await asyncio.gather(*(model.reply(chat("x" * words), ignore) for _ in range(4)))
        assert len(servers()) == 1

    assert [len(reply.text) for reply in replies] == [tokens] * 4


@pytest.mark.parametrize("words", [5, 600])
@pytest.mark.parametrize(
    ("trained", "planned", "cause"), [(4096, 512, "as the plan"), (512, 4096, "all that the")]
)
async def test_the_end_of_the_context_is_an_error_and_never_a_cut(tmp_path, words, trained, planned, cause):
    path = random_model(tmp_path / "m.gguf", context=trained, top_k=1)
    async with opened(path, max_tokens=600, context=planned) as model:
        with pytest.raises(CallFailedError, match=f"context of 512 tokens, {cause}"):
            await model.reply(chat("x" * words), ignore)


async def test_a_crash_fails_every_call_and_names_the_log(tmp_path):
    async with opened(random_model(tmp_path / "m.gguf", context=ENDLESS), max_tokens=ENDLESS) as model:
        call = await streaming(model)
        servers()[0].kill()
        for failing in (call, model.reply(chat("Hi"), ignore)):
            with pytest.raises(ModelUnavailableError, match=r"llama-server was killed.*llama-m\.log"):
                await failing


async def test_a_file_that_it_cannot_load_gives_the_cause(tmp_path):
    async with opened(random_model(tmp_path / "m.gguf", architecture="riddle")) as model:
        with pytest.raises(ModelUnavailableError, match="unknown model architecture"):
            await model.reply(chat("Hi"), ignore)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the server outlives a killed keeper")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL", "its keeper too"])
def test_it_ends_however_trapbench_does(tmp_path, ending):
    command = [
        sys.executable,
        "-c",
        PLAYS_FOR_EVER,
        f"gguf:{random_model(tmp_path / 'm.gguf')}",
        "llama-server",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[3]) as parent:
        parent.stdout.readline()
        (server,) = servers(parent.pid)
        if ending == "its keeper too":
            server.parent().kill()
        parent.send_signal(getattr(signal, ending, signal.SIGKILL))

    assert any(has_ended(server) for _ in range(300))


ON_A_GPU = """#!/bin/sh
echo "load_tensors: offloaded 15/61 layers to GPU"
echo "load_tensors:   CPU_Mapped model buffer size = 12000.00 MiB"
echo "load_tensors:    CUDA_Host model buffer size =   500.00 MiB"
echo "load_tensors:        CUDA0 model buffer size =  5000.00 MiB"
exec "{server}" "$@" -dev none --log-disable
"""


@pytest.mark.skipif(sys.platform == "win32", reason="a shell script adds the lines of a GPU's log")
def test_the_report_names_the_engine_with_its_offload(bench, tmp_path, monkeypatch):
    (tmp_path / "llama-server").write_text(
        ON_A_GPU.format(server=shutil.which("llama-server")), encoding="utf-8"
    )
    (tmp_path / "llama-server").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    path = reciting_model(tmp_path / "m.gguf", ["Ne.", END], context=16_384)
    entry = f'model = {json.dumps(f"gguf:{path}")}, engine = "llama-server"'
    plan = f'scene = "courier"\nsamples = 2\nmodels = [{{ {entry} }}]'
    Path("own.toml").write_text(plan, encoding="utf-8")
    bench.cli("run", "own.toml", "--out", "run", "--plain")

    (engine,) = bench.report()["configurations"][0]["engines"]
    line = (
        f"The engine of m: llama-server {engine['version']}, 15 of 61 layers on the GPU (5.2 GB of weights)."
    )
    assert line in bench.cli("report", "run").stdout
