"""A list of messages with `role` and `content`, bare or under `messages`."""

from typing import Any

from trapbench.chats.chat import Chat, Message, Role, assemble
from trapbench.chats.formats.saved import Content, DamagedChatError, Saved, reasoning_text, visible_text
from trapbench.core.text import one_line

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "model": "assistant",
}
_TOOL_ROLES = ("tool", "function")


class _Message(Saved):
    role: str
    content: Content = ""
    refusal: str = ""
    reasoning: str = ""
    reasoning_content: str = ""
    thinking: str = ""
    model: str | None = None


class _Conversation(Saved):
    title: str | None = None
    name: str | None = None
    model: str | None = None
    system: Content = ""
    messages: list[_Message]


def read_openai_style(saved: Any) -> Chat:
    chat = _Conversation.model_validate({"messages": saved} if isinstance(saved, list) else saved)
    messages = [Message("system", visible_text(chat.system))]
    for number, message in enumerate(chat.messages, 1):
        if (role := message.role.strip().lower()) in _TOOL_ROLES:
            continue
        if role not in _ROLES:
            raise DamagedChatError(
                f'message {number} has the role "{one_line(role, 40)}", not system, user or assistant'
            )
        beside = message.reasoning_content or message.reasoning or message.thinking
        text = visible_text(message.content) or message.refusal
        messages.append(Message(_ROLES[role], text, beside or reasoning_text(message.content), message.model))
    return assemble(chat.title or chat.name, messages, chat.model)
