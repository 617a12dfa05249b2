import asyncio
import gzip
import socket
import ssl
from contextlib import asynccontextmanager

import httpx
import pytest
import trustme

from trapbench.models.remote.direct import DirectTransport

BODY = "Příliš žluťoučký".encode()
OK = b"HTTP/1.1 200 OK\r\n"
SIZED = OK + b"Content-Length: %d\r\n\r\n%s" % (len(BODY), BODY)
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n2\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (
    BODY[:2],
    len(BODY) - 2,
    BODY[2:],
)
ZIPPED = gzip.compress(BODY)


@asynccontextmanager
async def serving(response, *, piece=1000, close=False, tls=None):
    """Yields the port, and the requests of each connection."""
    connections = []

    async def serve(reader, writer):
        connections.append(requests := [])
        try:
            while not (close and requests):
                requests.append(await reader.readuntil(b"\r\n\r\n{}"))
                for start in range(0, len(response), piece):
                    writer.write(response[start : start + piece])
                    await asyncio.sleep(0)
        except (asyncio.IncompleteReadError, OSError):
            pass
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls) as server:
        yield server.sockets[0].getsockname()[1], connections


def contexts(name, trusted):
    authority = trustme.CA()
    theirs, ours = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), ssl.create_default_context()
    authority.issue_cert(name).configure_cert(theirs)
    if trusted:
        authority.configure_trust(ours)
    return theirs, ours


async def post(url, times=1, tls=None, idle=60, headers=None):
    async with httpx.AsyncClient(transport=DirectTransport(tls, 10, idle), trust_env=False) as client:
        return [await client.post(url, content=b"{}", headers=headers) for _ in range(times)]


@pytest.mark.parametrize("piece", [1, 7, 1000])
@pytest.mark.parametrize(
    "response",
    [
        SIZED,
        CHUNKED,
        b"HTTP/1.1 100 Continue\r\n\r\n" + SIZED,
        OK + b"Content-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%s" % (len(ZIPPED), ZIPPED),
    ],
)
async def test_a_body_arrives_whole_and_its_connection_is_kept(response, piece):
    async with serving(response, piece=piece) as (port, connections):
        responses = await post(f"http://127.0.0.1:{port}/v1/a?b=c", times=3)
    assert [(response.status_code, response.content) for response in responses] == [(200, BODY)] * 3
    assert len(connections) == 1
    assert connections[0][0].startswith(b"POST /v1/a?b=c HTTP/1.1\r\nHost: 127.0.0.1:%d\r\n" % port)


async def test_a_body_that_ends_with_its_connection_is_whole():
    async with serving(b"HTTP/1.0 200 OK\r\n\r\n" + BODY, close=True) as (port, connections):
        responses = await post(f"http://localhost:{port}/", times=2)
    assert ([response.content for response in responses], len(connections)) == ([BODY] * 2, 2)


async def test_a_connection_that_was_idle_too_long_is_not_used():
    async with serving(SIZED) as (port, connections):
        await post(f"http://127.0.0.1:{port}/", times=2, idle=0)
    assert len(connections) == 2


@pytest.mark.parametrize(
    "response", [b"", b"SSH-2.0\r\n", OK, SIZED[:-3], CHUNKED[:-5], OK + b"A: " + b"a" * 300_000]
)
async def test_a_cut_or_senseless_response_is_an_error(response):
    async with serving(response, close=True) as (port, _):
        with pytest.raises(httpx.TransportError):
            await post(f"http://127.0.0.1:{port}/")


async def test_a_header_cannot_add_another():
    async with serving(SIZED) as (port, connections):
        with pytest.raises(httpx.LocalProtocolError):
            await post(f"http://127.0.0.1:{port}/", headers={"A": "b\r\nC: d"})
    assert not connections


async def test_a_refused_connection_is_named():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(httpx.ConnectError):
            await post(f"http://127.0.0.1:{unheard.getsockname()[1]}/")


@pytest.mark.parametrize(
    ("name", "trusted", "works"),
    [("localhost", True, True), ("other.test", True, False), ("localhost", False, False)],
)
async def test_tls_checks_the_certificate_and_its_name(name, trusted, works):
    theirs, ours = contexts(name, trusted)
    async with serving(CHUNKED, tls=theirs) as (port, connections):
        if works:
            assert (await post(f"https://localhost:{port}/", times=2, tls=ours))[1].content == BODY
        else:
            with pytest.raises(httpx.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
                await post(f"https://localhost:{port}/", tls=ours)
    assert len(connections) == works


@pytest.mark.parametrize("secure", [False, True])
async def test_a_body_larger_than_what_is_held_unread_arrives_whole(secure):
    theirs, ours = contexts("localhost", trusted=True) if secure else (None, None)
    body = BODY * 200_000
    response = OK + b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
    async with serving(response, piece=10**7, tls=theirs) as (port, _):
        responses = await post(f"http{'s' * secure}://localhost:{port}/", times=2, tls=ours)
    assert all(response.content == body for response in responses)
