"""Chats of llama.cpp's web UI: as an object each, or as lines under a header each."""

from typing import Any

from trapbench.chats.formats.saved import ROLES, CamelCase, Content, visible_text
from trapbench.chats.tree import Message, Node, Tree, chain, paragraphs


class _Pasted(CamelCase):
    content: str = ""


class _Message(CamelCase):
    id: str
    parent: str | None = None
    timestamp: float = 0
    role: str
    content: Content = ""
    reasoning_content: str = ""
    thinking: str = ""
    model: str | None = None
    extra: list[_Pasted] = []


class _Header(CamelCase):
    name: str | None = None
    curr_node: str | None = None


class _Chat(CamelCase):
    conv: _Header
    messages: list[_Message]


def _message(saved: _Message) -> Message | None:
    if saved.role not in ROLES:
        return None
    text = paragraphs([*(pasted.content for pasted in saved.extra), visible_text(saved.content)])
    return Message(ROLES[saved.role], text, saved.reasoning_content or saved.thinking, saved.model)


def read_llamacpp(saved: Any) -> list[Tree]:
    chat = _Chat.model_validate(saved)
    messages = sorted(chat.messages, key=lambda message: message.timestamp)
    if not any(message.parent for message in messages):
        return [Tree(chat.conv.name, chain(map(_message, messages)))]
    nodes = {message.id: Node(message.parent, _message(message)) for message in messages}
    return [Tree(chat.conv.name, nodes, chat.conv.curr_node)]


def read_llamacpp_lines(rows: Any) -> list[Tree]:
    chats: list[dict[str, Any]] = []
    for row in rows:
        if isinstance(row, dict) and row.get("type") == "session":
            chats.append({"conv": row, "messages": []})
        else:
            chats[-1]["messages"].append(row.get("message") if isinstance(row, dict) else row)
    return [tree for chat in chats for tree in read_llamacpp(chat)]
