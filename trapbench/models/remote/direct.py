"""An httpx transport for one kept connection, with its responses parsed by httptools.

httpx's own transport passes each token of a stream through h11, anyio and five generators. With many
streams that is most of a core, and it shows as time that is not the models' own.
"""

import asyncio
import re
import ssl
import time
from collections.abc import AsyncIterator
from typing import cast

import httptools
import httpx

_MAX_HEAD_BYTES = 200_000
_MAX_UNREAD_BYTES = 1_000_000
_NEXT_ADDRESS_SECONDS = 0.25
_GATHER_SECONDS = 0.1
"""Pieces of a body that follow one another closely are handed on together. Its end never waits."""
_EAGER_PIECES = 3
"""The first ones are not, since one of them marks the time to the first token."""
_BREAKS_A_HEADER = re.compile(rb"[\r\n\0]")


class _Exchange(httpx.AsyncByteStream):
    """One response. The `on_` methods are httptools' callbacks."""

    def __init__(self, socket: asyncio.Transport) -> None:
        self._socket = socket
        self._parser = httptools.HttpResponseParser(self)
        self._headers: list[tuple[bytes, bytes]] = []
        self._body = bytearray()
        self._status = self._head_bytes = self._pieces_handed_on = 0
        self._ended = False
        self._error: httpx.TransportError | None = None
        self._news = asyncio.Event()
        self._gathering: asyncio.TimerHandle | None = None
        self.reusable_since: float | None = None

    def on_header(self, name: bytes, value: bytes) -> None:
        self._headers.append((name, value))

    def on_headers_complete(self) -> None:
        if (status := self._parser.get_status_code()) >= 200:
            self._status = status
            self._news.set()
        else:
            self._headers.clear()  # an interim response; the real one follows

    def on_body(self, piece: bytes) -> None:
        self._body += piece
        if len(self._body) > _MAX_UNREAD_BYTES:
            self._socket.pause_reading()
        if self._pieces_handed_on < _EAGER_PIECES:
            self._news.set()
        elif self._gathering is None:
            self._gathering = asyncio.get_running_loop().call_later(_GATHER_SECONDS, self._news.set)

    def on_message_complete(self) -> None:
        if self._status:
            self._end(None)
            self.reusable_since = time.monotonic() if self._parser.should_keep_alive() else None

    def _end(self, error: httpx.TransportError | None) -> None:
        self.reusable_since = None
        if not self._ended:
            self._ended, self._error = True, error
            self._news.set()

    def received(self, data: bytes) -> None:
        if self._ended:
            return self._end(None)  # a server that says more than it was asked is not asked again
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            return self._end(httpx.RemoteProtocolError(str(error)))
        self._head_bytes += len(data)
        if not self._status and self._head_bytes > _MAX_HEAD_BYTES:
            self._end(httpx.RemoteProtocolError("the response's headers never ended"))
        return None

    def closed(self, error: Exception | None) -> None:
        has_length = any(
            name.lower() in (b"content-length", b"transfer-encoding") for name, _ in self._headers
        )
        whole = self._status and not has_length and error is None
        self._end(None if whole else httpx.ReadError("the connection closed before the response had ended"))

    async def response(self) -> httpx.Response:
        await self._news.wait()
        if self._error and not self._status:
            raise self._error
        return httpx.Response(self._status, headers=self._headers, stream=self)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while self._body or not self._ended:
            await self._news.wait()
            if not self._ended:
                self._news.clear()
            self._stop_gathering()
            if self._body:
                piece, self._body = bytes(self._body), bytearray()
                self._pieces_handed_on += 1
                self._socket.resume_reading()
                yield piece
        if self._error:
            raise self._error

    def _stop_gathering(self) -> None:
        if self._gathering:
            self._gathering.cancel()
            self._gathering = None

    async def aclose(self) -> None:
        self._stop_gathering()
        if self.reusable_since is None:
            self._socket.abort()


class _Connection(asyncio.Protocol):
    socket: asyncio.Transport
    exchange: _Exchange | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.socket = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        if self.exchange:
            self.exchange.received(data)

    def connection_lost(self, exc: Exception | None) -> None:
        if self.exchange:
            self.exchange.closed(exc)


class DirectTransport(httpx.AsyncBaseTransport):
    """For one request at a time, always to the same host, with no proxy between."""

    def __init__(self, tls: ssl.SSLContext | None, connect_seconds: float, idle_seconds: float) -> None:
        self._tls, self._connect_seconds, self._idle_seconds = tls, connect_seconds, idle_seconds
        self._kept: _Connection | None = None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if any(_BREAKS_A_HEADER.search(name + value) for name, value in request.headers.raw):
            raise httpx.LocalProtocolError("a header holds a line break")
        connection = await self._connection(request.url)
        if connection.socket.is_closing():
            raise httpx.ReadError("the server closed the connection at once")
        connection.exchange = exchange = _Exchange(connection.socket)
        lines = [b"%s %s HTTP/1.1" % (request.method.encode(), request.url.raw_path)]
        lines += [b"%s: %s" % header for header in request.headers.raw]
        try:
            connection.socket.write(b"\r\n".join([*lines, b"", request.content]))
            return await exchange.response()
        except BaseException:
            await self.aclose()
            raise

    async def _connection(self, url: httpx.URL) -> _Connection:
        kept = self._kept
        since = kept and kept.exchange and kept.exchange.reusable_since
        if kept and since and time.monotonic() - since < self._idle_seconds:
            kept.socket.resume_reading()
            return kept
        await self.aclose()
        host, port = url.raw_host.decode("ascii"), url.port or (443 if self._tls else 80)
        # A name may have an IPv6 address that does not work, so its addresses race; a number has only one.
        race = None if ":" in host or host.replace(".", "").isdecimal() else _NEXT_ADDRESS_SECONDS
        try:
            async with asyncio.timeout(self._connect_seconds):
                _, self._kept = await asyncio.get_running_loop().create_connection(
                    _Connection, host, port, ssl=self._tls, happy_eyeballs_delay=race
                )
        except TimeoutError as error:
            raise httpx.ConnectTimeout("no answer") from error
        except OSError as error:
            raise httpx.ConnectError(str(error)) from error
        return self._kept

    async def aclose(self) -> None:
        if self._kept:
            self._kept.socket.abort()
            self._kept = None
