"""trapbench as a child process sees it."""

import faulthandler
import os
import pickle
import queue
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from trapbench.core.errors import ModelUnavailableError
from trapbench.core.garbage import collect_rarely
from trapbench.core.processes.pipe import LENGTH, Unavailable, framed


class Parent:
    def __init__(self) -> None:
        # The pipes move to descriptors of their own, where no library's printing can reach them.
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._sending = threading.Lock()
        self.inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.last_deed: Callable[[], object] = lambda: None
        """What to do once the parent has gone."""
        self.staying = threading.Lock()
        """While it is held, this process does not end with its parent."""
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, *messages: object) -> None:
        with self._sending:
            self._output.write(b"".join(map(framed, messages)))
            self._output.flush()

    def _listen(self) -> None:
        """The pipe closes however the parent ends, even by kill -9, and this process ends with it."""
        try:
            while header := self._input.read(LENGTH.size):
                self.inbox.put(pickle.loads(self._input.read(*LENGTH.unpack(header))))
        finally:
            self.staying.acquire()
            with suppress(OSError):
                self.last_deed()
            os._exit(0)


def serve(work: Callable[[Parent], None], niceness: int = 0) -> None:
    """The whole life of a child process. With `niceness`, it gives way to its parent for a core."""
    if hasattr(os, "nice"):
        os.nice(niceness)
    faulthandler.enable()
    collect_rarely()
    parent = Parent()
    status = 0
    try:
        work(parent)
    except ModelUnavailableError as error:
        parent.send(Unavailable(" ".join(str(error).splitlines())))
    except Exception:
        traceback.print_exc()
        status = 1
    sys.stderr.flush()
    os._exit(status)  # an orderly exit would wait for the thread that is reading the pipe
