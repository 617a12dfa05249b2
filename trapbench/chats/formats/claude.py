"""One conversation of a Claude export. The older ones list retries and edits with no links."""

import re
from typing import Any, Literal

from trapbench.chats.formats.saved import ROLES, Content, Saved, reasoning_text, visible_text
from trapbench.chats.tree import Message, Node, Order, Tree, chain, paragraphs

_PLACEHOLDER = re.compile(
    r"(?:```\s*)?This block is not supported on your current device yet\.(?:\s*```)?\s*"
)


class _Attachment(Saved):
    extracted_content: str = ""


class _Message(Saved):
    uuid: str = ""
    parent_message_uuid: str | None = None
    created_at: str = ""
    sender: Literal["human", "assistant"]
    text: str = ""
    content: Content = ""
    attachments: list[_Attachment] = []
    stop_reason: str = ""
    truncated: bool = False


class _Conversation(Saved):
    name: str | None = None
    model: str | None = None
    chat_messages: list[_Message]
    current_leaf_message_uuid: str | None = None


def _message(saved: _Message) -> Message:
    reasoning = reasoning_text(saved.content)
    # Where there is thinking, the `text` field holds it too.
    typed = _PLACEHOLDER.sub("", visible_text(saved.content) or ("" if reasoning else saved.text))
    # A long paste becomes an attachment.
    text = paragraphs([*(attachment.extracted_content for attachment in saved.attachments), typed])
    is_cut = saved.truncated or saved.stop_reason in ("user_canceled", "max_tokens", "error", "refusal")
    return Message(ROLES[saved.sender], text, reasoning, cut=is_cut)


def read_claude(saved: Any) -> list[Tree]:
    chat = _Conversation.model_validate(saved)
    messages = sorted(chat.chat_messages, key=lambda message: message.created_at)
    nodes = {message.uuid: Node(message.parent_message_uuid, _message(message)) for message in messages}
    if any(node.parent and node.parent in nodes for node in nodes.values()):
        return [Tree(chat.name, nodes, chat.current_leaf_message_uuid, model=chat.model)]
    return [Tree(chat.name, chain(map(_message, messages)), model=chat.model, order=Order.WRITTEN)]
