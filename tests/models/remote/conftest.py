import pytest

from tests.support.fake_service import FakeService
from trapbench.core.model_spec import ModelSpec
from trapbench.models.protocol import Surroundings, Workload
from trapbench.models.remote import retries
from trapbench.models.remote.endpoint import consent_to
from trapbench.models.remote.model import RemoteModel


@pytest.fixture(autouse=True)
def _quick_retries_and_no_dotenv(monkeypatch, tmp_path):
    monkeypatch.setattr(retries, "FIRST_DELAY_SECONDS", 0.0005)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def service():
    with FakeService() as running:
        yield running


@pytest.fixture
async def connect(service):
    """Makes models on the fake service from "PROVIDER" or "PROVIDER:NAME" and further fields of a plan."""
    models = []

    def make(model="server", workload=None, **fields):
        provider, _, name = model.partition(":")
        fields.setdefault("base_url", service.url_for(provider))
        spec = ModelSpec(model=f"{provider}:{name or 'kuryr'}", **fields)
        consent_to([spec])
        models.append(RemoteModel(spec, Surroundings(workload or Workload())))
        return models[-1]

    yield make
    for model in models:
        await model.close()
