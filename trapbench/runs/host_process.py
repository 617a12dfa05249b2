"""The host's own side: it does what the app asks, and sends back what happens."""

import asyncio
import contextlib
import inspect
import os
from pathlib import Path
from typing import Any

from trapbench.core.errors import EXPECTED
from trapbench.core.events import Event
from trapbench.core.processes.parent import Parent, serve
from trapbench.runs.host import OPENING, Cancel, Do, Done, Host
from trapbench.store.writer import RunWriter

BATCH_SECONDS = 0.05


class _Server:
    def __init__(self, parent: Parent) -> None:
        self._parent = parent
        self._outbox: list[Event | Done] = []
        self._has_answer = asyncio.Event()
        self._jobs: dict[int, asyncio.Task[Any]] = {}

    async def serve(self, folder: Path) -> None:
        try:
            host = Host(RunWriter.open(folder), self._outbox.append)
        except EXPECTED as error:
            self._parent.send([Done(OPENING, error=error)])
            return
        self._answer(Done(OPENING))
        async with asyncio.TaskGroup() as group:
            group.create_task(self._send_batches())
            while True:
                match await asyncio.to_thread(self._parent.inbox.get):
                    case Do() as command:
                        self._jobs[command.number] = group.create_task(self._do(host, command))
                    case Cancel(number) if number in self._jobs:
                        self._jobs[number].cancel()

    async def _do(self, host: Host, command: Do) -> None:
        os.environ.update(command.variables)
        result = fault = None
        try:
            started = command.function(host, *command.arguments)
            result = await started if inspect.isawaitable(started) else started
        except EXPECTED as error:
            fault = error
        except asyncio.CancelledError:
            self._answer(Done(command.number))
            raise
        finally:
            del self._jobs[command.number]
        self._answer(Done(command.number, result, fault))

    def _answer(self, done: Done) -> None:
        self._outbox.append(done)
        self._has_answer.set()

    async def _send_batches(self) -> None:
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._has_answer.wait(), BATCH_SECONDS)
            self._has_answer.clear()
            if batch := self._outbox.copy():
                self._outbox.clear()
                # On a thread, so that a screen that is slow to read never holds up a call.
                await asyncio.to_thread(self._parent.send, batch)


def _work(parent: Parent) -> None:
    # Not asyncio.run: after a crash it would wait for the thread that waits for the next command.
    asyncio.new_event_loop().run_until_complete(_Server(parent).serve(parent.inbox.get()))


if __name__ == "__main__":
    serve(_work, niceness=5)
