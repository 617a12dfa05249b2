"""What screens tell the app, which owns the open run."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from textual.message import Message

if TYPE_CHECKING:
    from trapbench.app.session import Session


@dataclass
class RunOpened(Message):
    session: "Session"
    action: str = ""
    """What the run's screen is to do first."""
    replaces: "Session | None" = None
    """The open run, if that is to be closed first."""


class RunClosed(Message):
    pass
