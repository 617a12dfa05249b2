"""Connections to one service, kept open from call to call."""

import asyncio
import json
import ssl
import urllib.request
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

import httpx

from trapbench.core.errors import ModelUnavailableError
from trapbench.models.remote.endpoint import Endpoint
from trapbench.models.remote.loose_json import Json

CONNECT_SECONDS = 10
_IDLE_SECONDS = 60
_MAX_PAGE_BYTES = 20_000_000
_PAGE_ATTEMPTS = 4


@cache
def _ssl_context(needed: bool) -> ssl.SSLContext:
    """Loading the certificates is slow, and httpx wants a context even for plain HTTP."""
    return httpx.create_ssl_context() if needed else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Connections:
    """Gives each call a transport of its own, and reuses the idle ones.

    One httpx pool would scan all its connections at every request, which is quadratic in the number of
    streams. A bare transport also follows no redirect, so a key goes nowhere but to its endpoint.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._proxy = _proxy_for(endpoint)
        self._idle: list[httpx.AsyncHTTPTransport] = []
        self._all: list[httpx.AsyncHTTPTransport] = []

    @asynccontextmanager
    async def open(
        self, path: str, body: Json | None = None, headers: Mapping[str, str] | None = None
    ) -> AsyncIterator[httpx.Response]:
        """A POST with a body, or else a GET. The response's body is still to be read."""
        content = None if body is None else json.dumps(body, ensure_ascii=False).encode("utf-8", "replace")
        all_headers = {**self.endpoint.headers, **(headers or {})}
        request = httpx.Request(
            "GET" if body is None else "POST",
            self.endpoint.address.url(path),
            headers={name.encode("ascii"): value.encode("utf-8") for name, value in all_headers.items()},
            content=content,
            extensions={"timeout": {"connect": CONNECT_SECONDS}},
        )
        transport = self._idle.pop() if self._idle else self._new_transport()
        try:
            response = await transport.handle_async_request(request)
            try:
                yield response
            finally:
                await response.aclose()
        finally:
            self._idle.append(transport)

    async def page(self, path: str, body: Json | None = None) -> Any:
        """The JSON at a path, or None if there is none to be had."""
        for attempt in range(_PAGE_ATTEMPTS):
            await asyncio.sleep(attempt / 10)
            try:
                async with self.open(path, body) as response:
                    content = await read_at_most(response, _MAX_PAGE_BYTES)
                if response.status_code not in (408, 409, 429, 500, 502, 503, 504, 529):
                    return json.loads(content) if response.is_success else None
            except (httpx.ConnectError, httpx.InvalidURL, ValueError, RecursionError):
                return None
            except (httpx.HTTPError, OSError):
                continue
        return None

    async def close(self) -> None:
        transports, self._all, self._idle = self._all, [], []
        for transport in transports:
            await transport.aclose()

    def _new_transport(self) -> httpx.AsyncHTTPTransport:
        try:
            transport = httpx.AsyncHTTPTransport(
                verify=_ssl_context(self.endpoint.address.scheme == "https"),
                limits=httpx.Limits(keepalive_expiry=_IDLE_SECONDS),
                proxy=self._proxy,
            )
        except OSError:
            raise ModelUnavailableError("the certificates cannot be loaded; check SSL_CERT_FILE") from None
        except (ValueError, ImportError, httpx.InvalidURL):
            raise ModelUnavailableError(
                "the proxy cannot be used; check HTTPS_PROXY and ALL_PROXY (SOCKS needs: pip install socksio)"
            ) from None
        self._all.append(transport)
        return transport


def _proxy_for(endpoint: Endpoint) -> str | None:
    address = endpoint.address
    if address.is_loopback:
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(address.host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


async def read_at_most(response: httpx.Response, limit: int) -> bytes:
    content = bytearray()
    async for chunk in response.aiter_bytes():
        content += chunk
        if len(content) > limit:
            break
    return bytes(content[:limit])
