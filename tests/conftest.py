import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture
def shared_data():
    """Outside data that may not enter the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the outside data is absent")
    return SHARED_DATA


@pytest.fixture(scope="session", autouse=True)
def _own_cache_and_no_keys(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRAPBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("TRAPBENCH_OFFLINE", "1")
        for name in list(os.environ):
            if name.endswith(("_API_KEY", "_API_TOKEN")):
                patch.delenv(name)
        yield
