import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from trapbench.core.errors import InputError
from trapbench.desks.download import Source, content_hash, download_desk
from trapbench.desks.loading import load_desk

FOLDER = "/data/tau2/domains/retail/"
CUT_SHORT = b"cut short"
HUGE = bytes(20_000_001)


@pytest.fixture
def served(shop_folder):
    return {FOLDER + path.name: path.read_bytes() for path in sorted(shop_folder.iterdir())} | {
        "/LICENSE": b"MIT"
    }


@pytest.fixture
def source(served):
    class Repository(BaseHTTPRequestHandler):
        def do_GET(self):
            body = served.get(self.path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body) + (body == CUT_SHORT)))
            self.end_headers()
            self.wfile.write(body)

    hashes = {path.rpartition("/")[2]: content_hash(body) for path, body in served.items()}
    with HTTPServer(("127.0.0.1", 0), Repository) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield Source(f"http://127.0.0.1:{server.server_port}", {"retail": hashes})
        server.shutdown()


def test_a_download_gives_a_desk_with_or_without_the_final_newline(shop, served, source, tmp_path):
    served[FOLDER + "db.json"] = served[FOLDER + "db.json"].rstrip()
    folder, lines = tmp_path / "new" / "retail", []
    download_desk("retail", folder, lines.append, source)
    assert load_desk("retail", folder).digest == shop.digest
    assert len(lines) == len(list(folder.iterdir())) == 4


def test_only_missing_files_are_fetched(source, tmp_path):
    download_desk("retail", tmp_path, print, source)
    (tmp_path / "policy.md").unlink()
    lines = []
    download_desk("retail", tmp_path, lines.append, source)
    assert lines == ["Downloading policy.md of the retail desk"]


@pytest.mark.parametrize(
    ("body", "message"),
    [(b"[]", "hash differs"), (b"", "answered 404"), (CUT_SHORT, "download failed"), (HUGE, "too large")],
    ids=range(4),
)
def test_a_failed_download_leaves_no_file(served, source, tmp_path, body, message):
    served[FOLDER + "tasks.json"] = body
    with pytest.raises(InputError, match=f"tasks.json: .*{message}"):
        download_desk("retail", tmp_path, print, source)
    assert list(tmp_path.iterdir()) == []


def test_the_users_own_file_is_never_replaced(source, tmp_path):
    (tmp_path / "policy.md").write_bytes(b"Mine.")
    with pytest.raises(InputError, match="move it away"):
        download_desk("retail", tmp_path, print, source)
    assert (tmp_path / "policy.md").read_bytes() == b"Mine."


def test_a_file_in_place_of_the_folder_is_named(source, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="name another folder"):
        download_desk("retail", tmp_path / "file", print, source)
