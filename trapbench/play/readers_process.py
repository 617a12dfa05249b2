"""The process that reads replies beside the engine."""

from trapbench.models.processes.parent import Parent, serve
from trapbench.play.readers import Readers


def _work(parent: Parent) -> None:
    readers = Readers(parent.inbox.get())
    while True:
        parent.send(readers.read(parent.inbox.get()))


if __name__ == "__main__":
    serve(_work)
