"""One conversation of a ChatGPT export."""

import json
import re
from contextlib import suppress
from typing import Any

from trapbench.chats.formats.saved import ROLES, Block, Saved
from trapbench.chats.tree import Message, Node, Tree, paragraphs

_MARKER = re.compile("\ue200(\\w*)\ue202?([^\ue200\ue201]*)(?:\ue201|\\Z)")
_FENCED = re.compile(r"\AThe user provided .*?```(.*)```\s*\Z", re.DOTALL)
_WRAPPING = re.compile(r"[\ue200-\ue206]|^:::writing(?:\{.*\})?\n|\n:::[ \t]*$", re.MULTILINE)


class _Author(Saved):
    role: str


class _Thought(Saved):
    summary: str = ""
    content: str = ""


class _Content(Saved):
    content_type: str = "text"
    parts: list[str | Block | None] = []
    thoughts: list[_Thought] = []
    user_profile: str = ""
    user_instructions: str = ""
    model_set_context: str = ""
    """What it remembers of the user."""


class _Finish(Saved):
    type: str = "stop"


class _Metadata(Saved):
    model_slug: str | None = None
    is_visually_hidden_from_conversation: bool = False
    is_thinking_preamble_message: bool = False
    finish_details: _Finish | None = None


class _Message(Saved):
    author: _Author
    content: _Content | None = None
    metadata: _Metadata | None = None
    status: str = ""
    channel: str = ""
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


def _as_shown(marker: re.Match[str]) -> str:
    """A name or a link shows its words. Citations and pictures show none."""
    if marker[1] == "entity":
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            return str(json.loads(marker[2])[1])
    return marker[2].partition("\ue202")[0] if marker[1] == "url" else ""


def _message(saved: _Message | None) -> Message | None:
    if not (saved and saved.content and saved.author.role in ROLES and saved.recipient == "all"):
        return None
    content, metadata, role = saved.content, saved.metadata or _Metadata(), ROLES[saved.author.role]
    # The user's own words stand in a fence, after a sentence that introduces them.
    own = (_FENCED.sub(r"\1", text) for text in (content.user_profile, content.user_instructions))
    if told := paragraphs([*own, content.model_set_context]):
        return Message("system", told)
    is_text = content.content_type in ("text", "multimodal_text")
    parts = (part if isinstance(part, str) else part.words for part in content.parts if part and is_text)
    text = "\n\n".join(filter(None, parts))
    if role != "assistant":
        return (
            Message(role, text)
            if role == "system" or not metadata.is_visually_hidden_from_conversation
            else None
        )
    if (
        content.thoughts
        or metadata.is_thinking_preamble_message
        or saved.channel in ("commentary", "analysis")
    ):
        thoughts = paragraphs([text, *(thought.content or thought.summary for thought in content.thoughts)])
        return Message(role, "", thoughts, metadata.model_slug)
    if metadata.is_visually_hidden_from_conversation or not is_text:
        return None
    finish = metadata.finish_details.type if metadata.finish_details else "stop"
    is_cut = finish in ("interrupted", "max_tokens", "content_filter") or saved.status in (
        "in_progress",
        "finished_partial_completion",
    )
    return Message(role, _WRAPPING.sub("", _MARKER.sub(_as_shown, text)), "", metadata.model_slug, cut=is_cut)


def read_chatgpt(saved: Any) -> list[Tree]:
    chat = _Conversation.model_validate(saved)
    nodes = {name: Node(node.parent, _message(node.message)) for name, node in chat.mapping.items()}
    model = None if chat.default_model_slug == "auto" else chat.default_model_slug
    return [Tree(chat.title, nodes, chat.current_node, model=model)]
