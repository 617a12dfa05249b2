"""A reader for each layout in which programs save a chat, and how each layout is known."""

from collections.abc import Callable
from typing import Any

from trapbench.chats.formats.aistudio import read_aistudio
from trapbench.chats.formats.chatgpt import read_chatgpt
from trapbench.chats.formats.chatgpt_page import is_chatgpt_page, read_chatgpt_page
from trapbench.chats.formats.claude import read_claude
from trapbench.chats.formats.headings import has_headings, read_headings
from trapbench.chats.formats.jan import read_jan
from trapbench.chats.formats.kobold import read_kobold
from trapbench.chats.formats.llamacpp import read_llamacpp, read_llamacpp_lines
from trapbench.chats.formats.lmstudio import read_lmstudio
from trapbench.chats.formats.named_lines import has_named_lines, read_named_lines
from trapbench.chats.formats.openai_style import read_openai_style
from trapbench.chats.formats.openrouter import read_openrouter
from trapbench.chats.formats.openwebui import read_openwebui
from trapbench.chats.formats.sillytavern import read_sillytavern
from trapbench.chats.formats.takeout import is_takeout_page, read_takeout, read_takeout_page
from trapbench.chats.tree import Tree

Reader = Callable[[Any], list[Tree]]
Table = dict[str, Any]


def _first_message(chat: Table) -> Table:
    messages = chat.get("messages")
    return messages[0] if isinstance(messages, list) and messages and isinstance(messages[0], dict) else {}


_WHOLE_CHATS: tuple[tuple[Callable[[Table], object], Reader], ...] = (
    (lambda chat: "mapping" in chat, read_chatgpt),
    (lambda chat: "chat_messages" in chat, read_claude),
    (lambda chat: "chunkedPrompt" in chat, read_aistudio),
    (lambda chat: str(chat.get("version")).startswith("orpg."), read_openrouter),
    (
        lambda chat: isinstance(chat.get("chat"), dict) or isinstance(chat.get("history"), dict),
        read_openwebui,
    ),
    (lambda chat: "conv" in chat, read_llamacpp),
    (lambda chat: {"gamestarted", "actions"} <= chat.keys(), read_kobold),
    (lambda chat: "versions" in _first_message(chat), read_lmstudio),
    (lambda chat: "messages" in chat, read_openai_style),
)
"""By an object that holds a chat."""
_ROWS: tuple[tuple[Callable[[Table], object], Reader], ...] = (
    (lambda row: row.keys() & {"mes", "chat_metadata", "user_name"}, read_sillytavern),
    (lambda row: row.get("type") == "session", read_llamacpp_lines),
    (lambda row: {"thread_id", "role"} <= row.keys(), read_jan),
    (lambda row: {"header", "title", "time"} <= row.keys(), read_takeout),
    (lambda row: "role" in row, read_openai_style),
)
"""By the first object of a list that is one chat, or one log."""
_TEXTS: tuple[tuple[Callable[[str], bool], Reader], ...] = (
    (is_takeout_page, read_takeout_page),
    (is_chatgpt_page, read_chatgpt_page),
    (has_headings, read_headings),
    (has_named_lines, read_named_lines),
)


def row_reader(first: Any) -> Reader | None:
    return next((read for fits, read in _ROWS if isinstance(first, dict) and fits(first)), None)


def chat_reader(saved: Any) -> Reader | None:
    if isinstance(saved, list):
        return row_reader(saved[0]) if saved else None
    return next((read for fits, read in _WHOLE_CHATS if isinstance(saved, dict) and fits(saved)), None)


def text_reader(text: str) -> Reader | None:
    return next((read for fits, read in _TEXTS if fits(text)), None)
