"""One conversation of a ChatGPT export: a tree, of which the branch last shown counts."""

from typing import Any

from trapbench.chats.chat import Chat, Message, Role, assemble
from trapbench.chats.formats.saved import Block, DamagedChatError, Saved, branch, visible_text

_ROLES: dict[str, Role] = {"system": "system", "user": "user", "assistant": "assistant"}


class _Author(Saved):
    role: str


class _Content(Saved):
    content_type: str = "text"
    parts: list[str | Block | None] = []


class _Metadata(Saved):
    model_slug: str | None = None
    is_visually_hidden_from_conversation: bool = False


class _Message(Saved):
    author: _Author
    content: _Content | None = None
    metadata: _Metadata | None = None
    recipient: str = "all"
    """Anything else is a tool."""


class _Node(Saved):
    parent: str | None = None
    message: _Message | None = None


class _Conversation(Saved):
    title: str | None = None
    default_model_slug: str | None = None
    mapping: dict[str, _Node]
    current_node: str | None = None


def _shown(message: _Message | None) -> Message | None:
    if not message or not message.content or message.author.role not in _ROLES or message.recipient != "all":
        return None
    metadata = message.metadata or _Metadata()
    is_text = message.content.content_type in ("text", "multimodal_text")
    if metadata.is_visually_hidden_from_conversation or not is_text:
        return None
    text = visible_text([part for part in message.content.parts if part])
    return Message(_ROLES[message.author.role], text, model=metadata.model_slug)


def read_chatgpt(saved: Any) -> Chat:
    chat = _Conversation.model_validate(saved)
    if chat.current_node and chat.current_node not in chat.mapping:
        raise DamagedChatError("its current_node is not among its messages")
    parents = {node_id: node.parent for node_id, node in chat.mapping.items()}
    shown = (_shown(chat.mapping[node_id].message) for node_id in branch(parents, chat.current_node))
    model = None if chat.default_model_slug == "auto" else chat.default_model_slug
    return assemble(chat.title, filter(None, shown), model)
