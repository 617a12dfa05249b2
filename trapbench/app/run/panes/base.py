"""What the tabs of a run have in common."""

from textual.containers import Vertical

from trapbench.analysis.results import Group
from trapbench.app.session import Session


class Pane(Vertical):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    def show_results(self, group: Group, title: str) -> None:
        """Called while the pane is in view, whenever the results or the chosen table change."""
        raise NotImplementedError
