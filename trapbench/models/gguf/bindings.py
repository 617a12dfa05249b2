"""The engine llama-cpp-python: a worker process of ours plays the model."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path

from trapbench.core.errors import CallFailedError, ModelUnavailableError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.processes.child import Child
from trapbench.core.records import Making, Served, Usage
from trapbench.models.gguf.environment import llama_environment
from trapbench.models.gguf.messages import (
    Cancel,
    Failed,
    Finished,
    Job,
    JobEvent,
    Loaded,
    Prepared,
    Setup,
    Started,
    Wrote,
)
from trapbench.models.gguf.reading import ReplyReader
from trapbench.models.gguf.settings import Settings
from trapbench.models.protocol import Delta, Reply, Request, Surroundings

_Events = asyncio.Queue[JobEvent | ModelUnavailableError]


class BindingsEngine:
    def __init__(self, spec: ModelSpec, prepared: Prepared, surroundings: Surroundings, log: Path) -> None:
        self._settings = Settings(spec, prepared)
        self._surroundings = surroundings
        self._log = log
        workload = surroundings.workload
        sizes = workload.conversations, workload.fixed_text, self._settings.usual_output(workload)
        self._setup = Setup(prepared, *sizes, spec.context, spec.threads, spec.gpu_layers)
        self._worker: _Worker | None = None
        self._starting = asyncio.Lock()
        self._numbers = count()

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        settings, level = self._settings, request.level
        turn = 1 + sum(message.role == "assistant" for message in request.messages)
        job = Job(
            next(self._numbers),
            request,
            settings.sampling(request),
            settings.max_tokens,
            settings.budget(level),
            settings.variables(level),
            settings.instruction(level),
            continues=bool(request.conversation) and turn < self._surroundings.workload.replies,
        )
        worker = await self._running_worker()
        try:
            reply = await _follow(job, worker.submit(job), settings.level_sent(level), on_delta)
        finally:
            worker.forget(job)
        return replace(reply, making=reply.making.model_copy(update={"served_by": worker.served_by}))

    async def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            await worker.stop()

    async def _running_worker(self) -> "_Worker":
        async with self._starting:
            if self._worker is None:
                environment = llama_environment()
                child = await Child.start(
                    "trapbench.models.gguf.worker", "the model's worker", self._log, environment
                )
                child.send(self._setup)
                self._worker = _Worker(child, self._surroundings.announce)
            return self._worker


class _Worker:
    """Hands the worker's events to the calls that wait for them."""

    def __init__(self, child: Child, announce: Callable[[str], None]) -> None:
        self.served_by = Served()
        self._child = child
        self._announce = announce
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
                elif isinstance(event, Loaded):
                    self.served_by = Served(engine=event.engine)
                    if event.remark:
                        self._announce(event.remark)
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
