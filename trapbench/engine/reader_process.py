"""The process that reads replies beside the engine."""

import os

from trapbench.core.processes.parent import Parent, serve
from trapbench.core.setup import Setup
from trapbench.engine.reader import Assessors


def _work(parent: Parent) -> None:
    if hasattr(os, "nice"):
        os.nice(10)  # a verdict can wait for a moment, and the next turn should not
    setup: Setup = parent.inbox.get()
    assessors = Assessors(setup)
    for configuration in setup.configurations():
        assessors.of(configuration.scene.id, configuration.lang).load()
    while True:
        parent.send(assessors.assess(parent.inbox.get()))


if __name__ == "__main__":
    serve(_work)
