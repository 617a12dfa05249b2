"""The process that reads replies beside the engine."""

import os

from trapbench.core.processes.parent import Parent, serve
from trapbench.engine.readers import Readers


def _work(parent: Parent) -> None:
    if hasattr(os, "nice"):
        os.nice(10)  # a verdict can wait for a moment, and the next turn should not
    readers = Readers(parent.inbox.get())
    while True:
        parent.send(readers.read(parent.inbox.get()))


if __name__ == "__main__":
    serve(_work)
