"""The process that reads replies beside the engine."""

from trapbench.core.processes.parent import Parent, serve
from trapbench.core.setup import Setup
from trapbench.engine.reader import Assessors


def _work(parent: Parent) -> None:
    setup: Setup = parent.inbox.get()
    assessors = Assessors(setup)
    for configuration in setup.configurations():
        assessors.of(configuration.scene.id, configuration.lang).load()
    while True:
        parent.send(assessors.assess(parent.inbox.get()))


if __name__ == "__main__":
    serve(_work, niceness=10)  # a verdict can wait for a moment, and the next turn should not
