"""What the formats have in common."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from trapbench.chats.chat import paragraphs


class DamagedChatError(Exception):
    """A chat's fields have the right types, but do not fit together."""


class Saved(BaseModel):
    """An object in another program's file. Unknown fields are ignored, and null is a field left out."""

    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, fields: Any) -> Any:
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if value is not None}
        return fields


class Block(Saved):
    type: str = "text"
    text: str = ""
    thinking: str = ""
    refusal: str = ""


Content = str | list[str | Block]
_REASONING_BLOCKS = ("thinking", "reasoning")
_TEXT_BLOCKS = ("text", "input_text", "output_text", "refusal")


def _blocks(content: Content, types: tuple[str, ...]) -> list[Block]:
    parts = [content] if isinstance(content, str) else content
    blocks = (Block.model_construct(text=part) if isinstance(part, str) else part for part in parts)
    return [block for block in blocks if block.type in types]


def visible_text(content: Content) -> str:
    return paragraphs(block.text or block.refusal for block in _blocks(content, _TEXT_BLOCKS))


def reasoning_text(content: Content) -> str:
    return paragraphs(block.thinking or block.text for block in _blocks(content, _REASONING_BLOCKS))


def branch(parents: dict[str, str | None], last: str | None = None) -> list[str]:
    """The ids from the root down to `last`, or to the newest leaf. `parents` goes from old to new."""
    if not last:
        continued = set(parents.values())
        # Without a leaf the links run in a circle, which is reported below.
        last = min(reversed(parents), key=lambda message_id: message_id in continued, default=None)
    upward: dict[str, None] = {}
    while last is not None and last in parents:
        if last in upward:
            raise DamagedChatError("its messages are each other's parents, in a circle")
        upward[last] = None
        last = parents[last]
    return list(reversed(upward))
