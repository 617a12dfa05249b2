"""One conversation of a Claude export."""

from typing import Any, Literal

from trapbench.chats.chat import Chat, Message, assemble, paragraphs
from trapbench.chats.formats.saved import Content, Saved, branch, reasoning_text, visible_text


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


class _Conversation(Saved):
    name: str | None = None
    model: str | None = None
    chat_messages: list[_Message]


def _newest_branch(messages: list[_Message]) -> list[_Message]:
    by_id = {message.uuid: message for message in sorted(messages, key=lambda message: message.created_at)}
    parents = {uuid: message.parent_message_uuid for uuid, message in by_id.items()}
    if not any(parent and parent in by_id for parent in parents.values()):
        return messages
    return [by_id[uuid] for uuid in branch(parents)]


def _message(saved: _Message) -> Message:
    reasoning = reasoning_text(saved.content)
    # Where there is thinking, the `text` field may hold it too.
    typed = visible_text(saved.content) or ("" if reasoning else saved.text)
    # A long paste becomes an attachment.
    text = paragraphs([*(attachment.extracted_content for attachment in saved.attachments), typed])
    return Message("user" if saved.sender == "human" else "assistant", text, reasoning)


def read_claude(saved: Any) -> Chat:
    chat = _Conversation.model_validate(saved)
    return assemble(chat.name, map(_message, _newest_branch(chat.chat_messages)), chat.model)
