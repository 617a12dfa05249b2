import os
from pathlib import Path

import pytest

from tests.support.fake_service import Answer, FakeService, Fault, ToolUse
from tests.support.fake_service.asking import WEATHER, WIRES, ask, in_turn, shown
from trapbench.core.errors import ModelError, ModelUnavailableError
from trapbench.core.model_spec import ModelSpec
from trapbench.models.remote.endpoint import Address, Endpoint, consent_to

KEY = "sk-Zq7/Vb81+mNp03LkXw55"


@pytest.fixture
def key(monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)


@pytest.mark.usefixtures("key")
@pytest.mark.parametrize("provider", WIRES)
async def test_a_named_key_is_sent(service, connect, provider):
    service.key = KEY
    assert (await ask(connect(provider, api_key_env="MY_KEY"))).text == "Ano."


@pytest.mark.parametrize(
    ("model", "base_url", "variable", "is_sent"),
    [
        ("openai:m", None, "OPENAI_API_KEY", True),
        ("openai:m", "https://API.openai.com:443/v1", "OPENAI_API_KEY", True),
        ("openai:m", "http://api.openai.com/v1", "OPENAI_API_KEY", False),
        ("openai:m", "https://api.openai.com.example/v1", "OPENAI_API_KEY", False),
        ("server:m", "https://api.openai.com/v1", "OPENAI_API_KEY", False),
        ("anthropic:m", "http://127.0.0.1:8000/v1", "ANTHROPIC_API_KEY", False),
        ("einfra:m", None, "E_INFRA_API_TOKEN", True),
        ("lmstudio:m", "http://localhost:1234/v1", "LM_API_TOKEN", True),
        ("server:m", "http://localhost:8000/v1", "VLLM_API_KEY", True),
        ("server:m", "http://gpu.example:8000/v1", "VLLM_API_KEY", False),
    ],
)
def test_a_usual_key_is_meant_for_its_own_host_only(monkeypatch, model, base_url, variable, is_sent):
    monkeypatch.setenv(variable, KEY)
    endpoint = Endpoint.of(ModelSpec(model=model, base_url=base_url))
    assert (KEY in str(endpoint.headers)) == is_sent
    assert KEY not in repr(endpoint)


def test_a_hosted_service_needs_its_key():
    with pytest.raises(ModelUnavailableError, match=r"MISTRAL_API_KEY is not set.*\.env"):
        Endpoint.of(ModelSpec(model="mistral:m"))


@pytest.mark.parametrize("value", ["", "sk-klíč-1234", "sk-one\nsk-two"])
async def test_a_missing_or_spoilt_key_is_found_before_any_request(service, connect, monkeypatch, value):
    monkeypatch.setenv("MY_KEY", value)
    with pytest.raises(ModelUnavailableError, match="MY_KEY") as caught:
        await connect(api_key_env="MY_KEY").describe()
    assert "sk-" not in str(caught.value)
    assert not service.requests


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250", "iso8859-2"])
def test_a_dotenv_file_as_people_save_it(monkeypatch, encoding):
    Path(".env").write_bytes(f'MY_KEY="{KEY}"\r\n# klíč\r\nexport TEAM=blue\r\n'.encode(encoding))
    spec = ModelSpec(model="openai:m", api_key_env="MY_KEY", headers={"X-Team": "a-${TEAM}"})
    consent_to([spec])
    assert Endpoint.of(spec).headers.items() >= {"authorization": f"Bearer {KEY}", "x-team": "a-blue"}.items()
    assert "MY_KEY" not in os.environ
    monkeypatch.setenv("MY_KEY", " newer\n")
    assert Endpoint.of(spec).headers["authorization"] == "Bearer newer"


def test_a_dotenv_file_that_is_no_text_is_named():
    Path(".env").write_bytes(f"MY_KEY={KEY}".encode("utf-16-le"))
    with pytest.raises(ModelUnavailableError, match=r"^\.env: .*save it as UTF-8$"):
        Endpoint.of(ModelSpec(model="openai:m"))


@pytest.mark.parametrize("headers", [{"X-A": "${UNSET_VARIABLE}"}, {"X A": "b"}, {"X-A": "b\r\nHost: c"}])
async def test_a_header_that_cannot_be_sent_is_named(connect, headers):
    with pytest.raises(ModelUnavailableError, match=r"UNSET_VARIABLE|X.A"):
        await connect(headers=headers).describe()


@pytest.mark.usefixtures("key")
@pytest.mark.parametrize("fields", [{"api_key_env": "MY_KEY"}, {"headers": {"X-Api-Key": "${MY_KEY}"}}])
@pytest.mark.parametrize(
    "echo", [KEY, KEY[:14] + "...", "sk-Z***Xw55", KEY.replace("/", "%2F"), "x " * 103 + KEY]
)
async def test_a_key_echoed_in_an_error_is_removed(service, connect, fields, echo):
    service.respond = in_turn(Fault(500, f"Failed for {echo}"), Fault(401, f"Wrong key: {echo}"))
    deltas = []
    with pytest.raises(ModelError) as caught:
        await ask(connect(**fields), deltas=deltas)
    said = f"{caught.value} {deltas}"
    assert "[key]" in said
    assert "sk-Z" not in said
    assert "Xw55" not in said


@pytest.mark.usefixtures("key")
@pytest.mark.parametrize("provider", [*WIRES, "openrouter"])
async def test_a_key_echoed_in_a_reply_is_removed(service, connect, provider):
    use = ToolUse("weather", f'{{"city": "{KEY}"}}')
    service.respond, service.chunk = lambda call: Answer(f"Máš {KEY} a sk", f"Vidím {KEY}.", [use]), 5
    deltas = []
    reply = await ask(connect(provider, api_key_env="MY_KEY"), deltas=deltas, tools=(WEATHER,))
    assert reply.text == shown(deltas) == "Máš [key] a sk"
    assert reply.reasoning == shown(deltas, "reasoning").strip() == "Vidím [key]."
    assert KEY not in repr(reply)


@pytest.mark.usefixtures("key")
async def test_a_redirect_is_not_followed(service, connect):
    with FakeService() as elsewhere:
        service.respond = lambda call: Fault(
            307, headers={"Location": f"{elsewhere.base_url}/chat/completions"}
        )
        with pytest.raises(ModelUnavailableError, match=f"redirects.*{elsewhere.root}.*base_url"):
            await ask(connect(api_key_env="MY_KEY"))
    assert not elsewhere.requests


@pytest.mark.parametrize(
    ("base_url", "path", "url"),
    [
        ("http://h/v1/chat/completions", "chat/completions", "http://h/v1/chat/completions"),
        ("http://h/a/v1?api-version=3", "models?after_id=x", "http://h/a/v1/models?after_id=x&api-version=3"),
        ("http://[::1]:11434/v1/", "/api/chat", "http://[::1]:11434/api/chat"),
        ("http://h/ollama/api", "/api/chat", "http://h/ollama/api/chat"),
    ],
)
def test_addresses_as_people_paste_them(base_url, path, url):
    assert Address.parse(base_url).url(path) == url
