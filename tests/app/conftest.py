import pytest

from tests.support.app import NearHost
from trapbench.app.setup import picker
from trapbench.models.remote import catalog


@pytest.fixture(autouse=True)
def _own_folder_and_no_discovery(tmp_path, monkeypatch):
    """The app works in an empty folder, and never looks at this machine's ports, files or clipboard."""

    async def no_services():
        return []

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(catalog, "find_services", no_services)
    monkeypatch.setattr(picker, "find_gguf_files", list)
    monkeypatch.setattr("pyperclip.copy", lambda text: None)


@pytest.fixture(autouse=True)
def _host(request, monkeypatch):
    if not request.node.get_closest_marker("real_host"):
        monkeypatch.setattr("trapbench.app.session.HostLink", NearHost)
