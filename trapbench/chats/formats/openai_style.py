"""Messages with `role` and `content`, or ChatGPT Exporter's `say`, bare or under `messages`."""

from typing import Any

from trapbench.chats.formats.saved import ROLES, Content, Saved, reasoning_text, visible_text
from trapbench.chats.tree import DamagedChatError, Message, Order, Tree, chain
from trapbench.core.text import one_line

_TOOL_ROLES = ("tool", "function")
_TEXT_FIELDS = {"content", "say", "refusal", "tool_calls"}
_LINKS = {"parent", "parent_id", "parentId", "parentMessageId", "parent_message_id"}


class _Message(Saved):
    role: str
    content: Content = ""
    say: str = ""
    refusal: str = ""
    reasoning: str = ""
    reasoning_content: str = ""
    thinking: str = ""
    model: str | None = None
    finish_reason: str = ""
    tool_calls: list[Any] = []


class _Metadata(Saved):
    title: str | None = None


class _Conversation(Saved):
    title: str | None = None
    name: str | None = None
    metadata: _Metadata | None = None
    model: str | None = None
    system: Content = ""
    messages: list[_Message]


def _message(number: int, saved: _Message) -> Message | None:
    if (role := saved.role.strip().lower()) in _TOOL_ROLES:
        return None
    if role not in ROLES:
        raise DamagedChatError(
            f'message {number} has the role "{one_line(role, 40)}", not system, user or assistant'
        )
    return Message(
        ROLES[role],
        visible_text(saved.content) or saved.say or saved.refusal,
        saved.reasoning_content or saved.reasoning or saved.thinking or reasoning_text(saved.content),
        saved.model,
        cut=saved.finish_reason in ("length", "content_filter"),
        goes_on=bool(saved.tool_calls),
    )


def read_openai_style(saved: Any) -> list[Tree]:
    saved = {"messages": saved} if isinstance(saved, list) else saved
    chat = _Conversation.model_validate(saved)
    messages = [_message(number, message) for number, message in enumerate(chat.messages, 1)]
    if any(_LINKS & row.keys() for row in saved["messages"]):
        raise DamagedChatError("its messages are linked in a tree, in a layout that trapbench does not know")
    if messages and not any(_TEXT_FIELDS & row.keys() for row in saved["messages"]):
        raise DamagedChatError(
            'its messages have no "content", so their layout is not one that trapbench knows'
        )
    title = chat.title or chat.name or (chat.metadata.title if chat.metadata else None)
    return [Tree(title, chain(messages), None, [visible_text(chat.system)], chat.model, Order.UNKNOWN)]
