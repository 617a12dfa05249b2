"""What the readers have in common."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic.alias_generators import to_camel

from trapbench.chats.tree import Role, paragraphs

ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "prompt": "user",
    "assistant": "assistant",
    "model": "assistant",
    "response": "assistant",
}


class Saved(BaseModel):
    """An object in another program's file. Unknown fields are ignored, and null is a field left out."""

    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and None in fields.values():
            return {name: value for name, value in fields.items() if value is not None}
        return fields


class CamelCase(Saved):
    model_config = ConfigDict(alias_generator=to_camel)


class _Value(Saved):
    value: str = ""


class Block(Saved):
    type: str = "text"
    text: str | _Value = ""
    thinking: str = ""
    refusal: str = ""

    @property
    def words(self) -> str:
        return (self.text if isinstance(self.text, str) else self.text.value) or self.thinking or self.refusal


Content = str | list[str | Block]
_REASONING_BLOCKS = ("thinking", "reasoning", "reasoning_text", "summary_text")
_TEXT_BLOCKS = ("text", "input_text", "output_text", "refusal")


def texts_in(content: Content, types: tuple[str, ...] = _TEXT_BLOCKS) -> Iterator[str]:
    for part in [content] if isinstance(content, str) else content:
        if ("text" if isinstance(part, str) else part.type) in types:
            yield part if isinstance(part, str) else part.words


def visible_text(content: Content) -> str:
    return paragraphs(texts_in(content))


def reasoning_text(content: Content) -> str:
    return paragraphs(texts_in(content, _REASONING_BLOCKS))


class OutputItem(Saved):
    """A part of a reply, as OpenAI's Responses API has it."""

    type: str = ""
    status: str = ""
    content: Content = ""
    summary: Content = ""

    @property
    def text(self) -> str:
        return visible_text(self.content) if self.type == "message" else ""

    @property
    def reasoning(self) -> str:
        every = (*_REASONING_BLOCKS, *_TEXT_BLOCKS)
        said = paragraphs(texts_in(self.content, every)) or paragraphs(texts_in(self.summary, every))
        return said if self.type == "reasoning" else ""

    @property
    def is_cut(self) -> bool:
        return self.type == "message" and self.status in ("incomplete", "in_progress")


def under_labels(text: str, label: re.Pattern[str]) -> list[tuple[re.Match[str], str]]:
    """Each label with the text up to the next one."""
    labels = list(label.finditer(text))
    ends = [found.start() for found in labels[1:]]
    return [
        (found, text[found.end() : end].strip())
        for found, end in zip(labels, [*ends, len(text)], strict=False)
    ]
