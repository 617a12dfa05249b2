"""A GGUF model behind the streaming protocol."""

import asyncio
import os
import re
import time
from collections.abc import Callable
from dataclasses import asdict
from importlib.util import find_spec
from itertools import count
from pathlib import Path

from trapbench.core.errors import CallFailedError, ModelUnavailableError
from trapbench.core.folders import cache_folder
from trapbench.core.model_spec import ModelSpec
from trapbench.core.processes.child import Child, environment_without_keys
from trapbench.core.records import Facts, Making, Usage
from trapbench.models.gguf.messages import (
    Cancel,
    Failed,
    Finished,
    Job,
    JobEvent,
    Prepared,
    Setup,
    Started,
    Wrote,
)
from trapbench.models.gguf.reading import ReplyReader
from trapbench.models.gguf.settings import Settings
from trapbench.models.protocol import Delta, Reply, Request, Surroundings

_LOCAL_EXTRA = ("llama_cpp", "gguf", "huggingface_hub", "numpy")
_WORKER_TUNING = {
    # By default a waiting thread spins for milliseconds, on a core that its partner may be waiting for.
    "GOMP_SPINCOUNT": "10000",
    "KMP_BLOCKTIME": "1",
}
_Events = asyncio.Queue[JobEvent | ModelUnavailableError]


class GgufModel:
    def __init__(self, spec: ModelSpec, surroundings: Surroundings) -> None:
        self._spec = spec
        self._surroundings = surroundings
        self._prepared: Prepared | None = None
        self._worker: _Worker | None = None
        self._failure: str | None = None
        self._starting = asyncio.Lock()
        self._numbers = count()

    async def describe(self) -> Facts:
        prepared = await self._prepare()
        return Facts(
            reasons=prepared.thinking is not None,
            calls_tools=not prepared.no_tools_because,
            sha256=prepared.sha256,
        )

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        prepared = await self._prepare()
        if request.tools and prepared.no_tools_because:
            raise ModelUnavailableError(
                f"this model cannot call tools: {prepared.no_tools_because}; choose another for this scene"
            )
        settings = Settings(self._spec, prepared.thinking)
        turn = 1 + sum(message.role == "assistant" for message in request.messages)
        job = Job(
            next(self._numbers),
            request,
            settings.sampling(request),
            settings.max_tokens,
            settings.budget(request.level),
            settings.variables(request.level),
            continues=bool(request.conversation) and turn < self._surroundings.workload.replies,
        )
        worker = await self._running_worker(prepared, settings)
        try:
            return await _follow(job, worker.submit(job), settings.level_sent(request.level), on_delta)
        finally:
            worker.forget(job)

    async def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            await worker.stop()

    async def _prepare(self) -> Prepared:
        async with self._starting:
            if self._failure:
                raise ModelUnavailableError(self._failure)
            if self._prepared is None:
                try:
                    Settings(self._spec, None)  # a mistake in the plan is worth knowing before a download
                    self._prepared = await self._run_preparation()
                except ModelUnavailableError as error:
                    self._failure = str(error)
                    raise
            return self._prepared

    async def _run_preparation(self) -> Prepared:
        if not all(map(find_spec, _LOCAL_EXTRA)):
            raise ModelUnavailableError(
                'GGUF models need the "local" extra; run `pip install ".[local]"` in the trapbench checkout '
                "(it compiles llama.cpp, which takes some minutes)"
            )
        # A download needs the user's proxies and Hugging Face token.
        environment = os.environ if self._spec.provider == "hf" else environment_without_keys()
        log = self._log(cache_folder() / "logs")
        child = await Child.start("trapbench.models.gguf.prepare", "reading the model", log, environment)
        try:
            child.send((self._spec.provider, self._spec.target))
            while isinstance(message := await child.receive(), str):  # a line of progress
                self._surroundings.announce(message)
        finally:
            await child.stop()
        assert isinstance(message, Prepared)
        return message

    async def _running_worker(self, prepared: Prepared, settings: Settings) -> "_Worker":
        async with self._starting:
            if self._worker is None:
                workload = self._surroundings.workload
                longest_thought = max(map(settings.budget, workload.levels))
                generated = workload.replies * settings.max_tokens + longest_thought
                log = self._log(self._surroundings.log_folder or cache_folder() / "logs")
                environment = _WORKER_TUNING | environment_without_keys()
                child = await Child.start(
                    "trapbench.models.gguf.worker", "the model's worker", log, environment
                )
                limits = self._spec.context, self._spec.threads
                child.send(Setup(prepared, workload.conversations, workload.fixed_text, generated, *limits))
                self._worker = _Worker(child)
            return self._worker

    def _log(self, folder: Path) -> Path:
        name = re.sub(r"[^\w.-]+", "-", self._spec.display_name)[:60]
        return folder / f"llama-{name}.log"


class _Worker:
    """Hands the worker's events to the calls that wait for them."""

    def __init__(self, child: Child) -> None:
        self._child = child
        self._waiting: dict[int, _Events] = {}
        self._failure: str | None = None
        self._listener = asyncio.create_task(self._listen())

    def submit(self, job: Job) -> _Events:
        if self._failure:
            raise ModelUnavailableError(self._failure)
        self._child.send(job)
        return self._waiting.setdefault(job.number, asyncio.Queue())

    def forget(self, job: Job) -> None:
        """Frees the job's sequence if it is still running."""
        if self._waiting.pop(job.number, None) and not self._failure:
            self._child.send(Cancel(job.number))

    async def stop(self) -> None:
        self._fail("the model was closed")
        self._listener.cancel()
        await asyncio.wait([self._listener])
        await self._child.stop()

    async def _listen(self) -> None:
        try:
            while True:
                event = await self._child.receive()
                if isinstance(event, JobEvent) and event.number in self._waiting:
                    self._waiting[event.number].put_nowait(event)
        except ModelUnavailableError as error:
            self._fail(str(error))

    def _fail(self, reason: str) -> None:
        self._failure = reason
        for events in self._waiting.values():
            events.put_nowait(ModelUnavailableError(reason))


async def _follow(job: Job, events: _Events, level_sent: str, on_delta: Callable[[Delta], None]) -> Reply:
    reader = ReplyReader(job.request.tools, on_delta)
    started = time.monotonic()
    first_token_seconds = None
    while not isinstance(event := await events.get(), Finished):
        match event:
            case Started():
                # Loading the model and waiting for a free sequence are no part of a reply's time.
                started = time.monotonic()
                reader = ReplyReader(job.request.tools, on_delta, event.inside_thought)
            case Wrote():
                first_token_seconds = first_token_seconds or time.monotonic() - started
                (reader.feed_json if event.is_json else reader.feed)(event.text)
            case Failed():
                raise CallFailedError(event.reason)
            case ModelUnavailableError():
                raise event
    text, reasoning, calls = reader.finish(cut=event.finish == "length")
    usage = Usage(
        prompt_tokens=event.prompt_tokens,
        cached_tokens=event.cached_tokens,
        output_tokens=event.output_tokens,
        # A thought in markers that the template does not name was not counted.
        reasoning_tokens=(event.thought_tokens or None) if reasoning else 0,
        cost=0,
    )
    making = Making(
        finish="tool_calls" if calls and event.finish == "stop" else event.finish,
        level_sent=level_sent,
        sampling=asdict(job.sampling) | {"max_tokens": job.max_tokens},
        usage=usage,
        seconds=time.monotonic() - started,
        first_token_seconds=first_token_seconds,
    )
    return Reply(text, reasoning, calls, making)
