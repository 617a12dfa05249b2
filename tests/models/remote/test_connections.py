import asyncio
import gzip
import json
import os
import socket
import ssl
from contextlib import asynccontextmanager

import pytest
import trustme

from tests.support.fake_service import Fault
from tests.support.fake_service.asking import ask, in_turn
from trapbench.core.errors import CallFailedError, ModelUnavailableError
from trapbench.models.remote import connections
from trapbench.models.remote.endpoint import Address

TEXT = "Příliš žluťoučký"
ANSWER = {"choices": [{"message": {"content": TEXT}, "finish_reason": "stop"}]}
BODY = json.dumps(ANSWER, ensure_ascii=False).encode()
OK = b"HTTP/1.1 200 OK\r\n"


def sized(body, headers=b""):
    return OK + headers + b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def chunked(*pieces):
    chunks = (b"%x\r\n%s\r\n" % (len(piece), piece) for piece in (*pieces, b""))
    return OK + b"Transfer-Encoding: chunked\r\n\r\n" + b"".join(chunks)


@asynccontextmanager
async def serving(*responses, piece=10**7, tls=None):
    """Gives each connection the responses in turn, and closes it. Yields its port and the heads received."""
    heads_by_connection = []

    async def serve(reader, writer):
        heads_by_connection.append(heads := [])
        try:
            for response in responses:
                heads.append(head := (await reader.readuntil(b"\r\n\r\n")).decode())
                await reader.readexactly(int(head.partition("Content-Length:")[2].partition("\r")[0] or 0))
                for start in range(0, len(response), piece):
                    writer.write(response[start : start + piece])
                    await asyncio.sleep(0)
        except (asyncio.IncompleteReadError, OSError):
            pass
        finally:
            writer.close()

    server = await asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls)
    try:
        yield server.sockets[0].getsockname()[1], heads_by_connection
    finally:
        server.close()


@pytest.fixture
def at(connect):
    """Makes a model that sends nothing but its calls."""
    return lambda base_url, **fields: connect("gemini", base_url=base_url, **fields)


@pytest.fixture(autouse=True)
def _no_proxies_and_fresh_certificates(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    connections._ssl_context.cache_clear()
    yield
    connections._ssl_context.cache_clear()


@pytest.fixture
def certified(monkeypatch, tmp_path):
    """Makes a server's TLS context for a name."""

    def make(name, trusted=True):
        authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(name).configure_cert(context)
        (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "trusted.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "trusted.pem"))
        return context

    return make


@pytest.mark.parametrize("piece", [1, 7, 1000])
@pytest.mark.parametrize(
    "response",
    [
        sized(BODY),
        chunked(BODY[:40], BODY[40:]),
        b"HTTP/1.1 100 Continue\r\n\r\n" + sized(BODY),
        sized(gzip.compress(BODY), b"Content-Encoding: gzip\r\n"),
    ],
    ids=["sized", "chunked", "interim", "gzip"],
)
async def test_a_body_arrives_whole_and_its_connection_is_kept(at, response, piece):
    async with serving(*[response] * 3, piece=piece) as (port, heads):
        model = at(f"http://127.0.0.1:{port}/v1?b=c")
        assert [(await ask(model)).text for _ in range(3)] == [TEXT] * 3
    assert len(heads) == 1
    assert heads[0][0].startswith(f"POST /v1/chat/completions?b=c HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n")


@pytest.mark.parametrize(
    "responses",
    [[b"HTTP/1.0 200 OK\r\n\r\n" + BODY], [sized(BODY)], [sized(BODY), b""]],
    ids=["to end the body", "after the answer", "as the next request arrives"],
)
async def test_a_server_may_close_its_connections(at, responses):
    async with serving(*responses) as (port, heads):
        model = at(f"http://localhost:{port}")
        assert [(await ask(model)).text for _ in range(20)] == [TEXT] * 20
    assert len(heads) == 20


async def test_a_connection_that_was_idle_too_long_is_not_used(service, connect, monkeypatch):
    monkeypatch.setattr(connections._LIMITS, "keepalive_expiry", 0)
    model = connect("gemini")
    for _ in range(2):
        await ask(model)
    assert service.connections == 2


@pytest.mark.parametrize(
    "response",
    [b"", b"SSH-2.0\r\n", OK, sized(BODY)[:-3], chunked(BODY)[:-5], OK + b"A: " + b"a" * 300_000],
    ids=["nothing", "not HTTP", "cut head", "cut body", "cut chunks", "endless head"],
)
async def test_a_cut_or_senseless_response_is_a_fault(at, response):
    async with serving(response) as (port, _):
        with pytest.raises(CallFailedError, match="the connection broke"):
            await ask(at(f"http://127.0.0.1:{port}"))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_a_refused_connection_is_named(at, host):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(ModelUnavailableError, match="connection refused"):
            await ask(at(f"http://{host}:{unheard.getsockname()[1]}"))


@pytest.mark.parametrize(("name", "trusted"), [("other.test", True), ("localhost", False)])
async def test_tls_checks_the_certificate_and_its_name(at, certified, name, trusted):
    async with serving(sized(BODY), tls=certified(name, trusted)) as (port, heads):
        with pytest.raises(ModelUnavailableError, match=r"no secure connection.*SSL_CERT_FILE"):
            await ask(at(f"https://localhost:{port}"))
    assert not heads


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_a_large_body_arrives_whole_on_a_kept_connection(at, certified, scheme):
    response = sized(b'{"padding": "%s", %s' % (b"x" * 4_000_000, BODY[1:]))
    tls = certified("localhost") if scheme == "https" else None
    async with serving(response, response, tls=tls) as (port, heads):
        model = at(f"{scheme}://localhost:{port}")
        assert [(await ask(model)).text for _ in range(2)] == [TEXT] * 2
    assert len(heads) == 1


async def test_only_https_needs_certificates(service, at, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
    assert (await ask(at(service.base_url))).text == "Ano."
    with pytest.raises(ModelUnavailableError, match="check SSL_CERT_FILE"):
        await ask(at(service.base_url.replace("http", "https")))


async def test_a_request_carries_no_cookie_and_asks_for_no_compression(service, connect):
    service.respond = in_turn(Fault(500, headers={"Set-Cookie": "a=b"}), "Ano.")
    await ask(connect("gemini"))
    assert service.calls[1].headers.keys() == {"host", "user-agent", "content-type", "content-length"}


@pytest.mark.parametrize("location", ["/login", "http:login", "http://127.0.0.1:port/", "http://xn--/"])
async def test_a_redirect_stops_the_model_however_it_is_written(service, connect, location):
    service.respond = lambda call: Fault(302, headers={"Location": location})
    with pytest.raises(ModelUnavailableError, match="redirects elsewhere"):
        await ask(connect())
    assert len(service.calls) == 1


async def test_a_plan_cannot_set_the_length_of_a_request(connect):
    with pytest.raises(ModelUnavailableError, match=r"Content-Length.*remove it"):
        await ask(connect(headers={"Content-Length": "5"}))


async def test_a_model_can_be_asked_after_it_was_closed(connect):
    model = connect()
    await ask(model)
    await model.close()
    assert (await ask(model)).text == "Ano."


async def test_loopback_skips_the_proxy(connect, monkeypatch):
    async with serving(sized(BODY)) as (port, heads):
        monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{port}")
        assert (await ask(connect())).text == "Ano."
    assert not heads


@pytest.mark.parametrize(
    ("variables", "is_proxied"),
    [
        ({}, True),
        ({"NO_PROXY": "other.test,fd00::/8,[::1]"}, True),
        ({"ALL_PROXY": "socks5://127.0.0.1:1"}, True),
        ({"NO_PROXY": "*"}, False),
        ({"NO_PROXY": "other.test, localhost"}, False),
        ({"NO_PROXY": ".localhost"}, False),
    ],
)
async def test_the_proxy_of_the_environment_is_obeyed(service, at, monkeypatch, variables, is_proxied):
    monkeypatch.setattr(Address, "is_loopback", False)
    async with serving(sized(BODY)) as (port, heads):
        for name, value in {"HTTP_PROXY": f"127.0.0.1:{port}", **variables}.items():
            monkeypatch.setenv(name, value)
        reply = await ask(at(service.base_url.replace("127.0.0.1", "localhost")))
    assert (reply.text, len(heads)) == ((TEXT, 1) if is_proxied else ("Ano.", 0))


async def test_an_https_proxy_is_asked_for_a_tunnel_and_sees_no_key(service, at, monkeypatch):
    monkeypatch.setattr(Address, "is_loopback", False)
    monkeypatch.setenv("MY_KEY", "sk-secret-1234")
    async with serving(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n") as (port, heads):
        monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{port}")
        with pytest.raises(ModelUnavailableError, match=r"cannot reach.*403"):
            await ask(at(service.base_url.replace("http", "https"), api_key_env="MY_KEY"))
    assert heads[0][0].startswith(f"CONNECT {service.root.removeprefix('http://')} ")
    assert "sk-" not in str(heads)
