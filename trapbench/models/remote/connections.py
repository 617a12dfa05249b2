"""Connections to one service, kept open from call to call."""

import asyncio
import json
import ssl
import sys
import urllib.request
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from functools import cache
from typing import Any

import httpx

from trapbench.core.errors import ModelUnavailableError
from trapbench.models.loose_json import Json
from trapbench.models.remote.endpoint import Address, Endpoint
from trapbench.models.remote.faults import FaultError, from_response

_TIMEOUT = httpx.Timeout(None, connect=10).as_dict()
"""An attempt keeps its own deadline, which keep-alives do not move."""
_LIMITS = httpx.Limits(keepalive_expiry=60)
_MAX_PAGE_BYTES = 20_000_000
_PAGE_ATTEMPTS = 4
_OPEN_FILES = 10_240


@cache
def _ssl_context(scheme: str) -> ssl.SSLContext:
    """Loading the certificates is slow, and plain HTTP needs none."""
    return httpx.create_ssl_context() if scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Connections:
    """Gives each call an httpx transport of its own, and reuses the idle ones.

    One transport would scan all its connections at every request, which is quadratic in the number of
    streams. A client would add only what is not wanted: cookies, redirects and compressed streams.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._proxy = _proxy_for(endpoint.address)
        self._all: list[httpx.AsyncHTTPTransport] = []
        # The first transport loads libraries and certificates, which must not count as a model's time.
        self._idle = [self._new_transport()]
        _check_address(endpoint.address)
        _allow_many_sockets()

    @asynccontextmanager
    async def open(
        self, path: str, body: Json | None = None, headers: Mapping[str, str] | None = None
    ) -> AsyncIterator[httpx.Response]:
        """A POST with a body, or else a GET. The body is still to be read. A redirect raises FaultError."""
        content = None if body is None else json.dumps(body, ensure_ascii=False).encode("utf-8", "replace")
        all_headers = {**self.endpoint.headers, **(headers or {})}
        request = httpx.Request(
            "GET" if body is None else "POST",
            self.endpoint.address.url(path),
            headers={name.encode("ascii"): value.encode("utf-8") for name, value in all_headers.items()},
            content=content,
            extensions={"timeout": _TIMEOUT},
        )
        transport = self._idle.pop() if self._idle else self._new_transport()
        try:
            async with aclosing(await transport.handle_async_request(request)) as response:
                if response.is_redirect:  # a key goes nowhere but to its endpoint
                    raise from_response(response.status_code, response.headers, b"")
                yield response
        finally:
            if transport in self._all:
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
            except (httpx.ConnectError, FaultError, ValueError, RecursionError):
                return None
            except (httpx.HTTPError, OSError):
                continue
        return None

    async def close(self) -> None:
        transports, self._all, self._idle = self._all, [], []
        await asyncio.gather(*(transport.aclose() for transport in transports))

    def _new_transport(self) -> httpx.AsyncHTTPTransport:
        try:
            transport = httpx.AsyncHTTPTransport(
                verify=_ssl_context(self.endpoint.address.scheme),
                proxy=self._proxy,
                limits=_LIMITS,
            )
        except OSError:
            raise ModelUnavailableError("the certificates cannot be loaded; check SSL_CERT_FILE") from None
        except (ValueError, ImportError, httpx.InvalidURL):
            raise ModelUnavailableError(
                "the proxy cannot be used; check HTTPS_PROXY and ALL_PROXY (SOCKS needs: pip install socksio)"
            ) from None
        self._all.append(transport)
        return transport


def _check_address(address: Address) -> None:
    try:
        httpx.URL(address.url("")).host.encode("idna")
    except (httpx.InvalidURL, UnicodeError):
        raise ModelUnavailableError("base_url does not name a valid host; correct it in the plan") from None


@cache
def _allow_many_sockets() -> None:
    """macOS lets a process open 256 files unless it asks for more."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _proxy_for(address: Address) -> str | None:
    """httpx's `trust_env` proxies loopback and the system's exceptions, and fails on IPv6 in NO_PROXY."""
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
