import pytest

from tests.support.fake_service import FakeService
from trapbench.core.errors import ModelUnavailableError
from trapbench.core.model_spec import HTTP_PROVIDERS, ModelSpec
from trapbench.models.remote.catalog import FoundService, find_services, host_of, list_models
from trapbench.models.remote.services import SERVICES, Home


def test_every_provider_of_a_plan_has_a_row():
    assert set(SERVICES) == set(HTTP_PROVIDERS)


def test_the_host_is_known_without_a_key():
    assert host_of(ModelSpec(model="anthropic:m")) == "api.anthropic.com"
    assert host_of(ModelSpec(model="openai:m", base_url="http://gpu.example:8000/v1")) == "gpu.example:8000"


async def test_models_are_listed_as_a_plan_names_them(service):
    service.pages["/v1/models"] = {"data": [{"id": "models/b"}, {"id": "models/a\x1b"}, {"id": 3}, None]}
    assert await list_models("gemini", service.url_for("gemini")) == ["a␛", "b"]
    assert (await list_models(ModelSpec(model="server:m", base_url=service.base_url)))[1] == "models/b"


async def test_a_service_with_no_list_says_so(service):
    with pytest.raises(ModelUnavailableError, match="no list of models"):
        await list_models("server", service.base_url)


async def test_running_servers_and_services_with_keys_are_found(service, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-something")
    service.pages = {"/api/tags": {"models": [{"name": "smol:latest"}]}}
    with FakeService() as hosted:
        found = await find_services(
            [
                Home("openai", "OpenAI", hosted.base_url, "OPENAI_API_KEY"),
                Home("mistral", "Mistral", hosted.base_url, "MISTRAL_API_KEY"),
                Home("server", "another program", service.base_url),
                Home("ollama", "Ollama", service.root),
            ]
        )
    assert found == [
        FoundService("ollama", "Ollama", service.root, None, True, ("smol:latest",)),
        FoundService("openai", "OpenAI", hosted.base_url, "OPENAI_API_KEY", False),
    ]
    assert not hosted.requests
