"""Against the real programs, when they are on PATH and TRAPBENCH_TEST_GGUF names a small model."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
import pytest

from tests.support.fake_service.asking import HELLO, SCHEMA, WEATHER, as_history, ask, shown
from trapbench.core.errors import CallFailedError, ModelUnavailableError
from trapbench.models.protocol import ChatMessage
from trapbench.models.remote.catalog import list_models

GGUF = os.environ.get("TRAPBENCH_TEST_GGUF")
THINKING_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% if message.reasoning_content %}<think>\n{{ message.reasoning_content }}\n</think>\n\n{% endif %}"
    "{{ message.content }}<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n"
    "<think>\n{% if not enable_thinking %}\n</think>\n\n{% endif %}{% endif %}"
)

pytestmark = pytest.mark.slow


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command, ready_url, env=None):
    if not (GGUF and shutil.which(command[0])):
        pytest.skip(f"needs {command[0]} and TRAPBENCH_TEST_GGUF")
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until_ready(ready_url)
            yield
        finally:
            process.terminate()


def wait_until_ready(url):
    for _ in range(300):
        with suppress(httpx.HTTPError):
            if httpx.get(url, trust_env=False).is_success:
                return
        time.sleep(0.2)
    pytest.fail(f"nothing answers at {url}")


@contextmanager
def llama_server(*options):
    port = free_port()
    command = ["llama-server", "-m", GGUF, "--port", str(port), "-c", "2048", "-t", "1", "-a", "small"]
    with running([*command, *options], f"http://127.0.0.1:{port}/health"):
        yield f"http://127.0.0.1:{port}/v1"


@contextmanager
def ollama(folder):
    host = f"127.0.0.1:{free_port()}"
    env = os.environ | {"OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    env |= {"HOME": str(folder), "OLLAMA_MODELS": str(folder / "models")}
    with running(["ollama", "serve"], f"http://{host}/api/version", env):
        (folder / "Modelfile").write_text(f"FROM {GGUF}\nPARAMETER num_thread 1\n", encoding="utf-8")
        subprocess.run(["ollama", "create", "small"], cwd=folder, env=env, check=True, capture_output=True)
        yield f"http://{host}"


@pytest.mark.parametrize("provider", ["server", "ollama"])
async def test_a_small_model_on_a_real_server(connect, tmp_path, provider):
    with llama_server() if provider == "server" else ollama(tmp_path) as base_url:
        assert (await list_models(provider, base_url))[0].startswith("small")
        model, deltas = connect(f"{provider}:small", base_url=base_url, max_tokens=24, context=2048), []
        assert (await model.describe()).reasons is False

        first = await ask(model, level="max", seed=1, deltas=deltas)
        second = await ask(model, HELLO, as_history(first), HELLO, seed=1)
        assert first.text == shown(deltas).strip() != ""
        assert first.making.level_sent == ""
        assert second.making.usage.prompt_tokens > first.making.usage.prompt_tokens

        closed = SCHEMA | {"additionalProperties": False}
        assert json.loads((await ask(model, schema=closed, temperature=0)).text)["score"] in (0, 1)
        with pytest.raises(CallFailedError, match="no longer fits"):
            await ask(model, ChatMessage("user", "žluťoučký kůň " * 900))
        with pytest.raises(ModelUnavailableError, match="cannot call tools"):
            await ask(model, tools=(WEATHER,))


async def test_llama_server_takes_the_switch_and_closes_a_long_thought(connect):
    with llama_server("--chat-template", THINKING_TEMPLATE) as base_url:
        endless = {"ignore_eos": True}
        model = connect(base_url=base_url, max_tokens=24, reasoning_tokens=12, request=endless)
        thought, plain = await ask(model, level="max", seed=1), await ask(model, level="off", seed=1)
    assert all((thought.reasoning, thought.text, plain.text))
    assert "thinking on" in thought.making.level_sent
    assert not plain.reasoning
