"""What the tabs of a run have in common."""

from dataclasses import dataclass
from typing import NamedTuple

from textual.containers import Vertical
from textual.message import Message as Signal

from trapbench.analysis.results import Group
from trapbench.app.session import Session
from trapbench.core.records import Message
from trapbench.report.marks import Mark
from trapbench.store.run import Run


class Found(NamedTuple):
    """A reply that a cell or a search leads to."""

    run: Run
    message: Message
    summary: str
    mark: Mark | None = None


@dataclass
class RepliesAsked(Signal):
    title: str
    replies: list[Found]


class Pane(Vertical):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    def show_results(self, group: Group, title: str) -> None:
        """Called while the pane is in view, whenever the results or the chosen table change."""
        raise NotImplementedError
