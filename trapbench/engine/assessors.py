"""The assessors of a run. Run as a module, it is the reader's child process, which should stay small."""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from trapbench.core.processes.parent import Parent, serve
from trapbench.core.records import Assessment, Finish
from trapbench.core.setup import Setup

if TYPE_CHECKING:
    from trapbench.scoring.assessor import Assessor


class Unread(NamedTuple):
    scene: str
    lang: str
    turn: str
    text: str
    finish: Finish
    earlier: list[str]


class Assessors:
    """One for each scene and language. They are slow to import, so that waits until one is needed."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self.of = cache(self._make)

    def _make(self, scene: str, lang: str) -> "Assessor":
        from trapbench.scoring.assessor import Assessor

        keyed = self._setup.scenes[scene]
        return Assessor(keyed.scene, keyed.key, lang, self._setup.plan.stock_phrases)

    def assess(self, reply: Unread) -> Assessment:
        return self.of(reply.scene, reply.lang).assess(reply.turn, reply.text, reply.finish, reply.earlier)


def _work(parent: Parent) -> None:
    setup: Setup = parent.inbox.get()
    assessors = Assessors(setup)
    for configuration in setup.configurations():
        assessors.of(configuration.scene.id, configuration.lang).load()
    while True:
        parent.send(assessors.assess(parent.inbox.get()))


if __name__ == "__main__":
    serve(_work, niceness=10)  # a verdict can wait for a moment, and the next turn should not
