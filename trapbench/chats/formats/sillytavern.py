"""A SillyTavern chat: a header, then a row for each message. The character card is not in it."""

from typing import Any

from trapbench.chats.formats.saved import Saved
from trapbench.chats.tree import Message, Role, Tree, chain


class _Extra(Saved):
    type: str = ""
    reasoning: str = ""
    model: str | None = None


class _Metadata(Saved):
    system_prompt: str = ""
    scenario: str = ""
    note_prompt: str = ""


class _Row(Saved):
    chat_metadata: _Metadata | None = None
    mes: str | None = None
    """The selected swipe. The header has none."""
    name: str = ""
    is_user: bool = False
    is_system: bool = False
    """Hidden from the model."""
    extra: _Extra | None = None


class _Log(Saved):
    rows: list[_Row]


def _message(row: _Row) -> Message | None:
    if row.mes is None or row.is_system:
        return None
    extra = row.extra or _Extra()
    role: Role = "system" if extra.type == "narrator" else "user" if row.is_user else "assistant"
    return Message(role, row.mes, extra.reasoning, extra.model, row.name)


def read_sillytavern(saved: Any) -> list[Tree]:
    rows = _Log.model_validate({"rows": saved}).rows
    told = rows[0].chat_metadata or _Metadata()
    return [
        Tree(None, chain(map(_message, rows)), system=[told.system_prompt, told.scenario, told.note_prompt])
    ]
