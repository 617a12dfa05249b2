"""Downloads, through the real client, from a small hub on a loopback socket."""

import hashlib
import json
import random
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, file_download, hf_api

from trapbench.core.errors import ModelUnavailableError
from trapbench.models.gguf import hub
from trapbench.models.gguf.hub import choose_file, fetch

COMMIT = "a" * 40
REPOSITORIES = {
    "maker/big-GGUF": {
        "mmproj-big-Q8_0.gguf": b"eyes",
        "big-Q4_K_M.gguf": b"four",
        "Q8_0/big-Q8_0-00001-of-00002.gguf": b"one",
        "Q8_0/big-Q8_0-00002-of-00002.gguf": b"two",
    },
    "maker/other": {"config.json": b'{"model_type": "gpt2"}', "model.safetensors": b"weights"},
    "maker/long": {"long.gguf": random.Random(1).randbytes(400_000)},
}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.do_HEAD()
        self.wfile.write(body[: self.server.breaks_after])

    def do_HEAD(self):
        self.server.asked.append(self.path)
        parts = self.path.partition("?")[0].removeprefix("/api/models").strip("/").split("/")
        files = REPOSITORIES.get("/".join(parts[:2]))
        if files and parts[2:]:
            body = files["/".join(parts[4:])]
        else:
            siblings = [{"rfilename": name} for name in files or ()]
            body = json.dumps({"id": "/".join(parts), "sha": COMMIT, "siblings": siblings}).encode()
        etag, start = hashlib.sha256(body).hexdigest(), int(self.headers.get("Range", "bytes=0-")[6:-1])
        if self.command == "GET" and parts[2:]:
            self.server.starts.append(start)
        body = body[start:]
        self.send_response(self.server.refusal or (404 if not files else 206 if start else 200))
        headers = {
            "Content-Length": len(body),
            "ETag": etag,
            "X-Repo-Commit": COMMIT,
        }
        for name, value in (headers | ({} if files else {"X-Error-Code": "RepoNotFound"})).items():
            self.send_header(name, str(value))
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.starts, server.breaks_after, server.refusal = [], [], None, None
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(hf_api.api, "endpoint", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_split_model_is_downloaded_whole_and_then_needs_no_hub(server, capfd):
    lines = []
    path = fetch("maker/big-GGUF:q8_0", lines.append)

    assert [part.read_bytes() for part in sorted(path.parent.iterdir())] == [b"one", b"two"]
    assert path.read_bytes() == b"one"
    assert [line.startswith("Downloading Q8_0/big") for line in lines] == [True, True]
    assert "%" not in capfd.readouterr().err

    server.asked.clear()
    assert fetch("maker/big-GGUF:Q8_0", lines.append) == path
    assert server.asked == []


def test_a_missing_part_is_downloaded_again(server):
    path = fetch("maker/big-GGUF:Q8_0", print)
    second = path.with_name(path.name.replace("00001-of", "00002-of"))
    second.unlink()
    fetch("maker/big-GGUF:Q8_0", print)

    assert second.read_bytes() == b"two"


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("maker/big-GGUF:Q5_K", "no Q5_K file; .* one of Q4_K_M, Q8_0$"),
        ("maker/none", "cannot be downloaded: there is no such repository"),
        ("maker/other", "cannot be converted: its architecture is gpt2"),
        ("maker/other:Q4_0", "a conversion gives only Q8_0"),
        ("../../etc", "names no repository"),
    ],
)
def test_a_refusal_says_why_and_downloads_no_weights(server, target, message):
    with pytest.raises(ModelUnavailableError, match=message):
        fetch(target, print)

    assert not any(path.endswith((".gguf", ".safetensors")) for path in server.asked)


def test_a_failed_conversion_leaves_no_file(server, monkeypatch):
    def fill_the_disk(_folder, target, _name):
        target.write_bytes(b"GGUF")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(hub, "check_convertible", print)
    monkeypatch.setattr(hub, "convert", fill_the_disk)
    with pytest.raises(ModelUnavailableError, match="No space left"):
        fetch("maker/other", print)

    assert {path.suffix for path in hub.converted_folder().glob("maker--*")} <= {".lock"}


@pytest.mark.parametrize(
    ("quant", "chosen"),
    [
        ("Q4_0", "m-Q4_0.gguf"),
        ("f16", "m.F16.gguf"),
        ("UD-Q4_K_XL", "m-UD-Q4_K_XL.gguf"),
        ("m-BF16.gguf", "m-BF16.gguf"),
        ("", "m-Q4_0.gguf"),
        ("Q4_K", None),
        ("Q8_0", None),
    ],
)
def test_the_quantisation_picks_the_file(quant, chosen):
    names = [
        "m-Q4_0_4_8.gguf",
        "m-Q4_0.gguf",
        "m-BF16.gguf",
        "m.F16.gguf",
        "m-UD-Q4_K_XL.gguf",
        "mmproj-Q8_0.gguf",
    ]

    assert choose_file(names, quant) == chosen


@pytest.mark.parametrize(
    "draft", ["eagle3-m-Q8_0.gguf", "DFlash-m-Q4_0.gguf", "m-dspark-Q4_K_M.gguf", "m-Q8_0-MTP.gguf"]
)
def test_a_draft_is_never_taken_for_the_model(draft):
    assert choose_file([draft, "m-MTP-Q5_K.gguf"], "") == "m-MTP-Q5_K.gguf"


@pytest.fixture
def stopped(server, tmp_path, monkeypatch):
    """The part that a broken download has left, beside one that the hub's own client has."""
    server.breaks_after = 300_000
    with monkeypatch.context() as patch:
        patch.setattr(file_download.time, "sleep", lambda _seconds: sys.exit("stopped"))
        with pytest.raises(SystemExit):
            fetch("maker/long", print)
    server.breaks_after = None
    (part,) = tmp_path.rglob("*.incomplete")
    part.with_name(f"{part.name.partition('.')[0]}.0123abcd.incomplete").write_bytes(b"debris")
    return part


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_stopped_download_goes_on_and_leaves_nothing_behind(server, stopped, tmp_path, is_damaged):
    kept = stopped.stat().st_size
    if is_damaged:
        stopped.write_bytes(bytes(kept))

    assert fetch("maker/long", print).read_bytes() == REPOSITORIES["maker/long"]["long.gguf"]
    assert kept > 200_000
    assert server.starts == ([0, kept, 0] if is_damaged else [0, kept])
    assert list(tmp_path.rglob("*.incomplete")) == []


def test_a_spent_allowance_is_named(server):
    server.refusal = 402
    with pytest.raises(ModelUnavailableError, match="download allowance"):
        fetch("maker/long", print)


def test_where_links_are_not_allowed_the_file_is_on_disk_once(server, tmp_path, monkeypatch):
    monkeypatch.setattr(file_download, "are_symlinks_supported", lambda *_, **__: False)
    path = fetch("maker/long", print)

    assert [each for each in tmp_path.rglob("*") if each.stat().st_size == 400_000] == [path]
    assert server.starts == [0]
