"""One chat of Open WebUI, bare or as its export wraps it."""

import re
from html import unescape
from typing import Any

from trapbench.chats.formats.saved import ROLES, CamelCase, Content, OutputItem, visible_text
from trapbench.chats.tree import Message, Node, Tree, paragraphs

_DETAILS = re.compile(
    r'<details\s+type="(\w+)"[^>]*>(?:\s*<summary>[^<]*</summary>)?(.*?)(?:</details>\s*|\Z)', re.DOTALL
)


class _Message(CamelCase):
    parent_id: str | None = None
    role: str
    content: Content = ""
    output: list[OutputItem] = []
    """Newer versions show this, and `content` may then be stale."""
    model: str | None = None
    done: bool = True
    error: Any = None


class _History(CamelCase):
    messages: dict[str, _Message]
    current_id: str | None = None


class _Parameters(CamelCase):
    system: str = ""


class _Chat(CamelCase):
    title: str | None = None
    history: _History
    params: _Parameters | None = None
    system: str = ""


def _message(saved: _Message) -> Message | None:
    if saved.role != "assistant":
        return Message(ROLES[saved.role], visible_text(saved.content)) if saved.role in ROLES else None
    is_cut = not saved.done or bool(saved.error) or any(item.is_cut for item in saved.output)
    if saved.output:
        text = "\n".join(filter(None, (item.text for item in saved.output)))
        thoughts = [item.reasoning for item in saved.output]
    else:
        # The program adds these blocks to what the model wrote, with the thought quoted and escaped.
        text = _DETAILS.sub("", written := visible_text(saved.content))
        quoted = (unescape(body) for kind, body in _DETAILS.findall(written) if kind == "reasoning")
        thoughts = [re.sub(r"(?m)^> ?", "", thought) for thought in quoted]
    return Message("assistant", text, paragraphs(thoughts), saved.model, cut=is_cut)


def read_openwebui(saved: Any) -> list[Tree]:
    chat = _Chat.model_validate(saved.get("chat", saved))
    nodes = {name: Node(each.parent_id, _message(each)) for name, each in chat.history.messages.items()}
    system = (chat.params and chat.params.system) or chat.system
    return [Tree(chat.title, nodes, chat.history.current_id, [system])]
