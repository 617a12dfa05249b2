"""A SillyTavern chat: a header, then a row for each message. The character card is not in it."""

from dataclasses import replace
from typing import Any

from trapbench.chats.chat import Chat, Message, Role, assemble
from trapbench.chats.formats.saved import Saved


class _Extra(Saved):
    type: str = ""
    reasoning: str = ""
    model: str | None = None


class _Row(Saved):
    mes: str | None = None
    """The selected swipe. The header has none."""
    name: str | None = None
    is_user: bool = False
    is_system: bool = False
    """Hidden from the model."""
    extra: _Extra | None = None


class _Log(Saved):
    rows: list[_Row]


def read_sillytavern(saved: Any) -> Chat:
    messages, names = [], dict[Role, str]()
    for row in _Log.model_validate({"rows": saved}).rows:
        if row.mes is not None and not row.is_system:
            extra = row.extra or _Extra()
            role: Role = "system" if extra.type == "narrator" else "user" if row.is_user else "assistant"
            messages.append(Message(role, row.mes, extra.reasoning, extra.model))
            names.setdefault(role, row.name or "")
    return replace(
        assemble(None, messages), character=names.get("assistant", ""), player=names.get("user", "")
    )
