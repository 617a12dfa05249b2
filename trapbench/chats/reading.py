"""Reading the chats in a file, whose format is told by its content."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from trapbench.chats.chat import Chat
from trapbench.chats.formats.chatgpt import read_chatgpt
from trapbench.chats.formats.claude import read_claude
from trapbench.chats.formats.lmstudio import read_lmstudio
from trapbench.chats.formats.openai_style import read_openai_style
from trapbench.chats.formats.saved import DamagedChatError
from trapbench.chats.formats.sillytavern import read_sillytavern
from trapbench.chats.sources import chat_texts
from trapbench.core.errors import InputError
from trapbench.core.text import one_line
from trapbench.files.reading import json_rows, parse_json

_FORMATS = "name OpenAI-style messages, a ChatGPT or Claude export, or a SillyTavern or LM Studio chat"
_SILLYTAVERN_FIELDS = ("mes", "chat_metadata", "user_name")


def _is_json_lines(text: str) -> bool:
    first_line, _, rest = text.strip().partition("\n")
    try:
        return bool(rest) and isinstance(json.loads(first_line), dict)
    except (ValueError, RecursionError):
        return False


def _holds(rows: Any, *fields: str) -> bool:
    """Whether `rows` is a list in which some object has one of the fields."""
    return isinstance(rows, list) and any(
        isinstance(row, dict) and not row.keys().isdisjoint(fields) for row in rows
    )


def _saved_chats(text: str, source: str) -> list[Any]:
    if not text.lstrip().startswith(("{", "[")):
        raise InputError(f"{source}: this is {'not JSON' if text.strip() else 'empty'}; {_FORMATS}")
    saved = [row for _, row in json_rows(text, source)] if _is_json_lines(text) else parse_json(text, source)
    if isinstance(saved, dict):
        saved = saved["conversations"] if isinstance(saved.get("conversations"), list) else [saved]
    return [saved] if _holds(saved, "role", *_SILLYTAVERN_FIELDS) else list(saved)


def _reader(saved: Any) -> Callable[[Any], Chat] | None:
    if not isinstance(saved, dict):
        if _holds(saved, "role"):
            return read_openai_style
        return read_sillytavern if _holds(saved, *_SILLYTAVERN_FIELDS) else None
    if "mapping" in saved:
        return read_chatgpt
    if "chat_messages" in saved:
        return read_claude
    if "messages" in saved:
        return read_lmstudio if _holds(saved["messages"], "versions") else read_openai_style
    return None


def _read_chat(saved: Any, place: str) -> Chat:
    if (reader := _reader(saved)) is None:
        raise InputError(f"{place}: this is no chat that trapbench knows; {_FORMATS}")
    try:
        return reader(saved)
    except DamagedChatError as error:
        cause = str(error)
    except ValidationError as error:
        problem = error.errors()[0]
        field = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in problem["loc"])
        fault = "is missing" if problem["type"] == "missing" else "holds the wrong kind of value"
        cause = f"{one_line(field.removeprefix('.').removesuffix('.str'), 200)} {fault}"
    raise InputError(f"{place}: {cause}; correct it, or export the chat again")


def _distinct(chats: Iterable[Chat]) -> list[Chat]:
    """Each chat once, under a title of its own, so that any of them can be named."""
    by_title: dict[str, Chat] = {}
    copies: dict[str, count[int]] = {}
    for chat in dict.fromkeys(chats):
        title = chat.title
        while title in by_title:
            title = f"{chat.title} ({next(copies.setdefault(chat.title, count(2)))})"
        by_title[title] = replace(chat, title=title)
    return list(by_title.values())


def read_chats(path: Path, warn: Callable[[str], None] = lambda _line: None) -> list[Chat]:
    """At least one chat. A damaged one among others is left out, and `warn` is told why."""
    chats: list[Chat] = []
    faults: list[InputError] = []
    for source, text in chat_texts(path):
        saved_chats = _saved_chats(text, source)
        for number, saved in enumerate(saved_chats, 1):
            try:
                chat = _read_chat(saved, f"{source}: chat {number}" if len(saved_chats) > 1 else source)
            except InputError as fault:
                faults.append(fault)
                continue
            if chat.messages:
                chats.append(replace(chat, title=chat.title or one_line(Path(source).stem)))
    if not chats:
        raise faults[0] if faults else InputError(f"{path}: it holds no chat with messages; {_FORMATS}")
    for skipped in faults:
        warn(f"Left out: {skipped}")
    return _distinct(chats)
