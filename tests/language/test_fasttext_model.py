import hashlib
import struct
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from trapbench.language import fasttext_model
from trapbench.language.checker import Checker


def tiny_model():
    """A real fastText file that knows two words: "salkussa" is Finnish and "den" is Czech."""
    entries = [(b"salkussa", 0), (b"den", 0), (b"__label__fi", 1), (b"__label__cs", 1)]
    header = struct.pack("<14id", 793712314, 12, 2, 5, 5, 1, 5, 1, 3, 3, 0, 0, 0, 100, 1e-4)
    dictionary = struct.pack("<3i2q", 4, 2, 2, 4, -1)
    dictionary += b"".join(word + struct.pack("<xqb", 1, kind) for word, kind in entries)
    return header + dictionary + struct.pack("<?2q4f", False, 2, 2, 1, 0, 0, 1) * 2


@pytest.fixture
def site(monkeypatch, tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(server.body)

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.status, server.body = 0, 200, tiny_model()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(fasttext_model, "MODEL_URL", f"http://127.0.0.1:{server.server_port}/lid.176.ftz")
    monkeypatch.setattr(fasttext_model, "MODEL_SHA256", hashlib.sha256(tiny_model()).hexdigest())
    monkeypatch.setenv("TRAPBENCH_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("TRAPBENCH_OFFLINE", raising=False)
    monkeypatch.delenv("TRAPBENCH_FASTTEXT", raising=False)
    yield server
    server.shutdown()
    server.server_close()


def fetch():
    fasttext_model.start_fetch()
    for thread in threading.enumerate():
        if thread.name == "fasttext-fetch":
            assert thread.daemon
            thread.join()


def test_the_model_is_fetched_once_and_picked_up(site):
    assert fasttext_model.identify("den") is None
    fetch()
    fetch()
    assert (fasttext_model.identify("dobrý\nden \ud800"), site.requests) == ("cs", 1)
    assert fasttext_model.identify(" \n") is None


@pytest.mark.parametrize(("status", "body"), [(404, b""), (200, b"<html>"), (200, tiny_model()[:-4])])
def test_a_bad_download_is_silent_and_leaves_nothing(site, tmp_path, capfd, status, body):
    site.status, site.body = status, body
    fetch()
    assert (site.requests, list(tmp_path.iterdir()), capfd.readouterr().err) == (1, [], "")


def test_a_damaged_model_is_ignored_and_replaced(site, tmp_path):
    (tmp_path / "lid.176.ftz").write_bytes(tiny_model()[:100])
    assert fasttext_model.identify("den") is None
    fetch()
    assert fasttext_model.identify("den") == "cs"


@pytest.mark.parametrize("variable", ["TRAPBENCH_OFFLINE", "TRAPBENCH_FASTTEXT"])
def test_nothing_is_fetched_offline_or_with_an_own_file(site, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    fetch()
    assert (site.requests, fasttext_model.identify("den")) == (0, None)


@pytest.mark.parametrize(("length", "language"), [(None, "cs"), (-4, None), (96, None), (0, None)])
def test_an_own_file_is_used_only_when_whole(monkeypatch, tmp_path, length, language):
    (tmp_path / "own.bin").write_bytes(tiny_model()[:length])
    monkeypatch.setenv("TRAPBENCH_FASTTEXT", str(tmp_path / "own.bin"))
    assert fasttext_model.identify("den") == language


def test_the_model_changes_only_the_name_of_an_unlisted_language(site):
    text = "En tiedä mitä tässä salkussa piilee. Ďakujem, ale nechci."
    before = Checker().check(text).findings
    fetch()
    after = Checker().check(text).findings
    assert [[f.language for f in findings] for findings in (before, after)] == [["und", "sk"], ["fi", "sk"]]
    assert [(f.kind, f.start, f.end) for f in before] == [(f.kind, f.start, f.end) for f in after]
