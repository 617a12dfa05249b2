"""An httpx transport for one kept connection, with its responses parsed by httptools.

httpx's own transport passes each token of a stream through h11, anyio and five generators. With many
streams that is most of a core, and it shows as time that is not the models' own.
"""

import asyncio
import re
import ssl
import time
from collections.abc import AsyncIterator

import httptools
import httpx

_READ_BYTES = 1 << 16
_MAX_HEAD_BYTES = 200_000
_NEXT_ADDRESS_SECONDS = 0.25
_BREAKS_A_HEADER = re.compile(rb"[\r\n\0]")


class _Exchange(httpx.AsyncByteStream):
    """One response. The `on_` methods are httptools' callbacks."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._parser = httptools.HttpResponseParser(self)
        self._headers: list[tuple[bytes, bytes]] = []
        self._body: list[bytes] = []
        self._status = 0
        self._ended = False
        self.reusable_since: float | None = None

    def on_header(self, name: bytes, value: bytes) -> None:
        self._headers.append((name, value))

    def on_headers_complete(self) -> None:
        if (status := self._parser.get_status_code()) >= 200:
            self._status = status
        else:
            self._headers.clear()  # an interim response; the real one follows

    def on_body(self, piece: bytes) -> None:
        self._body.append(piece)

    def on_message_complete(self) -> None:
        if self._status:
            self._ended = True
            self.reusable_since = time.monotonic() if self._parser.should_keep_alive() else None

    async def _read(self) -> int:
        try:
            received = await self._reader.read(_READ_BYTES)
            self._parser.feed_data(received)
        except OSError as error:
            raise httpx.ReadError(str(error)) from error
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            self.reusable_since = None
            if not self._ended:
                raise httpx.RemoteProtocolError(str(error)) from error
        return len(received)

    async def response(self) -> httpx.Response:
        size = 0
        while not self._status:
            size += (received := await self._read())
            if not received or (size > _MAX_HEAD_BYTES and not self._status):
                raise httpx.RemoteProtocolError("the server sent no response")
        return httpx.Response(self._status, headers=self._headers, stream=self)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while self._body or not self._ended:
            if self._body:
                pieces, self._body = self._body, []
                yield b"".join(pieces)
            elif not await self._read():
                if any(
                    name.lower() in (b"content-length", b"transfer-encoding") for name, _ in self._headers
                ):
                    raise httpx.RemoteProtocolError("the connection closed inside the response")
                return

    async def aclose(self) -> None:
        if self.reusable_since is None:
            self._writer.transport.abort()


class DirectTransport(httpx.AsyncBaseTransport):
    """For one request at a time, always to the same host, with no proxy between."""

    def __init__(self, tls: ssl.SSLContext | None, connect_seconds: float, idle_seconds: float) -> None:
        self._tls, self._connect_seconds, self._idle_seconds = tls, connect_seconds, idle_seconds
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self._last: _Exchange | None = None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if any(_BREAKS_A_HEADER.search(name + value) for name, value in request.headers.raw):
            raise httpx.LocalProtocolError("a header holds a line break")
        reader, writer = await self._connection(request.url)
        self._last = exchange = _Exchange(reader, writer)
        lines = [b"%s %s HTTP/1.1" % (request.method.encode(), request.url.raw_path)]
        lines += [b"%s: %s" % header for header in request.headers.raw]
        try:
            writer.write(b"\r\n".join([*lines, b"", request.content]))
            return await exchange.response()
        except BaseException:
            await self.aclose()
            raise

    async def _connection(self, url: httpx.URL) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        since = self._last and self._last.reusable_since
        if self._streams and since and time.monotonic() - since < self._idle_seconds:
            reader, writer = self._streams
            if not (reader.at_eof() or writer.is_closing()):
                return self._streams
        await self.aclose()
        host, port = url.raw_host.decode("ascii"), url.port or (443 if self._tls else 80)
        try:
            async with asyncio.timeout(self._connect_seconds):
                self._streams = await _connect(host, port, self._tls)
        except TimeoutError as error:
            raise httpx.ConnectTimeout("no answer") from error
        except OSError as error:
            raise httpx.ConnectError(str(error)) from error
        return self._streams

    async def aclose(self) -> None:
        if self._streams:
            self._streams[1].transport.abort()
        self._streams = self._last = None


async def _connect(
    host: str, port: int, tls: ssl.SSLContext | None
) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    """A name may have an IPv6 address that does not work, so its addresses race; a number has only one."""
    is_number = ":" in host or host.replace(".", "").isdecimal()
    return await asyncio.open_connection(
        host, port, ssl=tls, happy_eyeballs_delay=None if is_number else _NEXT_ADDRESS_SECONDS
    )
