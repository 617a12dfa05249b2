"""A chat of OpenRouter's chat room. Each model in it answers every turn, and so has a tree of its own."""

from typing import Any

from trapbench.chats.formats.saved import CamelCase, Content, OutputItem, visible_text
from trapbench.chats.tree import Message, Order, Tree, chain, paragraphs


class _Character(CamelCase):
    model: str | None = None
    description: str = ""
    """Its system prompt."""


class _Reference(CamelCase):
    id: str
    sequence_index: int = 0


class _Item(CamelCase):
    data: OutputItem | None = None


class _Message(CamelCase):
    id: str = ""
    character_id: str
    parent_message_id: str | None = None
    created_at: str = ""
    is_generating: bool = False
    items: list[_Reference] = []
    content: Content = ""
    reasoning: str = ""


class _Chat(CamelCase):
    title: str | None = None
    characters: dict[str, _Character]
    messages: dict[str, _Message]
    items: dict[str, _Item] = {}


def _in_order(chat: _Chat) -> list[_Message]:
    """The first version of the format has the newest first, and no time of creation."""
    if not all(message.created_at for message in chat.messages.values()):
        return list(reversed(chat.messages.values()))

    def place(message: _Message) -> tuple[str, bool, str]:
        """A reply stands after its own turn, however late it was asked for again."""
        asked = chat.messages.get(message.parent_message_id or "") if message.character_id != "USER" else None
        turn = asked if asked and asked.character_id == "USER" else message
        return turn.created_at, message.character_id != "USER", message.created_at

    return sorted(chat.messages.values(), key=place)


def _message(chat: _Chat, saved: _Message) -> Message:
    named = (chat.items.get(each.id) for each in sorted(saved.items, key=lambda each: each.sequence_index))
    items = [item.data for item in named if item and item.data]
    return Message(
        "user"
        if saved.character_id == "USER"
        else "system"
        if saved.character_id == "SYSTEM"
        else "assistant",
        paragraphs([visible_text(saved.content), *(item.text for item in items)]),
        paragraphs([saved.reasoning, *(item.reasoning for item in items)]),
        cut=saved.is_generating or any(item.is_cut for item in items),
    )


def read_openrouter(saved: Any) -> list[Tree]:
    chat = _Chat.model_validate(saved)
    messages = _in_order(chat)
    speaking = {message.character_id for message in messages}
    cast = {name: character for name, character in chat.characters.items() if name in speaking}
    return [
        Tree(
            f"{chat.title or ''} ({character.model})" if len(cast) > 1 else chat.title,
            chain(_message(chat, each) for each in messages if each.character_id in (name, "USER", "SYSTEM")),
            system=[character.description],
            model=character.model,
            order=Order.WRITTEN,
        )
        for name, character in cast.items()
    ]
