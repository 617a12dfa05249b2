"""The socket side: HTTP/1.1 with keep-alive and chunked streams, and the faults."""

import asyncio
import inspect
import json
import random
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from tests.support.fake_service.anthropic import AnthropicFormat
from tests.support.fake_service.chat import ChatFormat
from tests.support.fake_service.exchange import PASSING_FAULTS, Answer, Fault, RejectedError, require
from tests.support.fake_service.ollama import OllamaFormat
from tests.support.fake_service.responses import ResponsesFormat

FORMATS = {
    "/v1/chat/completions": ChatFormat(),
    "/v1/responses": ResponsesFormat(),
    "/v1/messages": AnthropicFormat(),
    "/api/chat": OllamaFormat(),
}
PROVIDERS = ("openai", "anthropic", "openrouter", "gemini", "deepseek", "mistral", "einfra")
PROVIDERS += ("ollama", "lmstudio")
HALF_A_REPLY = Answer("Tohle je půlka odpovědi, kterou nikdo nesmí hodnotit.")
LONG_REPLY = Answer("slovo " * 1000)


class FakeService:
    """
    delay: seconds before each answer; gap: seconds between its events; chunk: characters an event.
    fault_rate: the share of calls that get one of `faults` without reaching `respond`. The draw depends
        on the seed, the request and its attempt, so it does not change with the order of calls.
    key: the key that every request must carry.
    pages: JSON by path, such as {"/v1/models": {...}}; other paths give 404.

    calls: every Call received; answered: those that got an answer; rejections: why requests were refused.
    """

    def __init__(
        self,
        respond=lambda call: "Ano.",
        *,
        delay=0.0,
        gap=0.0,
        chunk=12,
        fault_rate=0.0,
        faults=PASSING_FAULTS,
        seed=0,
        key=None,
        pages=None,
    ):
        self.respond, self.delay, self.gap, self.chunk = respond, delay, gap, chunk
        self.fault_rate, self.faults, self.seed = fault_rate, faults, seed
        self.key, self.pages = key, pages or {}
        self.calls, self.rejections, self.requests = [], [], []
        self.connections = self.in_flight = self.most_in_flight = 0
        self._attempts = Counter()
        self._errors = []

    @property
    def answered(self):
        return [call for call in self.calls if call.fault is None]

    @property
    def base_url(self):
        return f"{self.root}/v1"

    def url_for(self, provider):
        """The address at which the service is as strict as that provider."""
        return self.base_url if provider == "server" else f"{self.root}/{provider}/v1"

    def __enter__(self):
        ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._run(ready)), daemon=True)
        self._thread.start()
        ready.wait()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()
        if self._errors:
            raise self._errors[0]

    async def _run(self, ready):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=2048)
        self.root = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        ready.set()
        await self._stop.wait()
        server.close()

    async def _serve(self, reader, writer):
        self.connections += 1
        try:
            with suppress(ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError):
                while True:
                    await self._handle(*await _read_request(reader), reader, writer)
        except Exception as error:
            self._errors.append(error)
        finally:
            writer.close()

    async def _handle(self, target, headers, content, reader, writer):
        self.requests.append((target, headers))
        first, _, rest = target[1:].partition("/")
        provider, target = (first, f"/{rest}") if first in PROVIDERS else ("server", target)
        path = target.partition("?")[0]
        wire = FORMATS.get(path)
        try:
            given = headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")
            require(self.key in (None, given), f"Incorrect API key provided: {given}", 401)
            if wire is None:
                page = self.pages.get(target, self.pages.get(path))
                require(page is not None, "Not Found", 404)
                return _send(writer, 200, page)
            call = wire.read(provider, json.loads(content), headers)
        except RejectedError as rejected:
            if wire:
                self.rejections.append(rejected.fault.message)
            return _send_error(writer, wire or ChatFormat(), provider, rejected.fault)
        call.headers = headers
        self.calls.append(call)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            answer = self._drawn_fault(content) or await self._answer(call)
            if isinstance(answer, Fault):
                call.fault = answer
                return await self._fail(wire, call, reader, writer)
            await self._stream(writer, wire, wire.events(call, answer, self.chunk))
            return writer.write(b"0\r\n\r\n")
        finally:
            self.in_flight -= 1

    def _drawn_fault(self, content):
        if not self.fault_rate:
            return None
        self._attempts[content] += 1
        draw = random.Random(f"{self.seed} {self._attempts[content]} {content}")
        return Fault(draw.choice(self.faults)) if draw.random() < self.fault_rate else None

    async def _answer(self, call):
        answer = self.respond(call)
        answer = await answer if inspect.isawaitable(answer) else answer
        if isinstance(answer, Fault):
            return answer
        if self.delay:
            await asyncio.sleep(self.delay)
        answer = Answer(answer) if isinstance(answer, str) else answer
        uses = [
            replace(use, id=use.id or f"c{len(call.messages):04}{index:04}")
            for index, use in enumerate(answer.tool_calls)
        ]
        return replace(answer, tool_calls=uses)

    async def _stream(self, writer, wire, events):
        head = f"HTTP/1.1 200 OK\r\nContent-Type: {wire.content_type}\r\nTransfer-Encoding: chunked\r\n\r\n"
        if not self.gap:
            writer.write(head.encode() + b"".join(map(_chunked, events)))
            return
        writer.write(head.encode())
        for event in events:
            writer.write(_chunked(event))
            await writer.drain()
            await asyncio.sleep(self.gap)

    async def _fail(self, wire, call, reader, writer):
        fault = call.fault
        if isinstance(fault.kind, int) or fault.kind in ("body_error", "raw"):
            return _send_error(writer, wire, call.provider, fault)
        if fault.kind == "reset":
            raise ConnectionResetError
        events = wire.events(call, HALF_A_REPLY, 4)
        await self._stream(writer, wire, events[:6])
        if fault.kind == "stall":
            await reader.read()
        while fault.kind in ("endless", "pings"):
            writer.write(
                _chunked(wire.events(call, LONG_REPLY, 500)[5] if fault.kind == "endless" else wire.ping)
            )
            await writer.drain()
            await asyncio.sleep(0 if fault.kind == "endless" else 0.01)
        if fault.kind in ("cut", "stall"):
            raise ConnectionResetError
        endings = {"garbage": events[5][:-9] + "\n\n" + "".join(events[6:]), "unfinished": wire.ping}
        endings["stream_error"] = wire.error_event(fault)
        return writer.write(_chunked(endings[fault.kind]) + b"0\r\n\r\n")


async def _read_request(reader):
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
    headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    return first.split()[1], headers, await reader.readexactly(int(headers.get("content-length", 0)))


def _chunked(event):
    content = event if isinstance(event, bytes) else event.encode("utf-8", "backslashreplace")
    return b"%x\r\n%s\r\n" % (len(content), content)


def _send_error(writer, wire, provider, fault):
    body = wire.error_body(provider, fault) if fault.body is None else fault.body
    _send(writer, fault.kind if isinstance(fault.kind, int) else 200, body, fault.headers)


def _send(writer, status, body, headers=None):
    if isinstance(body, list) and body and isinstance(body[0], bytes):
        content, framing = b"".join(map(_chunked, [*body, b""])), {"Transfer-Encoding": "chunked"}
    else:
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        framing = {"Content-Length": len(content)}
    headers = {"Content-Type": "application/json", **framing, **(headers or {})}
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value is not None)
    writer.write(f"HTTP/1.1 {status} Status\r\n{head}\r\n".encode() + content)
