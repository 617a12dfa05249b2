import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.bench import bench
from trapbench.core.folders import cache_folder
from trapbench.core.garbage import collect_rarely
from trapbench.core.preferences import app_locale
from trapbench.models.remote.keyring_store import remembered_key

__all__ = ["bench"]

collect_rarely()
os.environ["TEXTUAL_ANIMATIONS"] = "none"

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture
def shared_data():
    """Outside data that may not enter the project."""
    if not (folder := os.environ.get("TRAPBENCH_TEST_DATA")):
        pytest.skip("TRAPBENCH_TEST_DATA names no folder of outside data")
    return Path(folder).absolute()


@pytest.fixture(scope="session", autouse=True)
def _own_cache_and_no_keys(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRAPBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("TRAPBENCH_OFFLINE", "1")
        for name in list(os.environ):
            if name.endswith(("_API_KEY", "_API_TOKEN")) or name == "TRAPBENCH_LOCALE":
                patch.delenv(name)
        patch.setenv("LANGUAGE", "en")
        patch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
        yield


@pytest.fixture(autouse=True)
def _no_choice_outlives_its_test():
    yield
    for name in ("locale", "report-locale", "keyring"):
        (cache_folder() / f"{name}.txt").unlink(missing_ok=True)
    app_locale.cache_clear()
    remembered_key.cache_clear()
