"""Reading the chats in a file, whose layout is told by its content."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from trapbench.chats.chat import Chat, chat_of
from trapbench.chats.formats import Reader, chat_reader, row_reader, text_reader
from trapbench.chats.formats.jan import read_jan
from trapbench.chats.sources import Source, chat_sources
from trapbench.chats.tree import DamagedChatError, Message, Tree
from trapbench.chats.values import content_of
from trapbench.core.errors import InputError
from trapbench.core.text import one_line

_LAYOUTS = (
    "name a chat that ChatGPT, Claude, Gemini, AI Studio, OpenRouter, SillyTavern, Open WebUI, LM Studio, "
    "Jan, KoboldAI or llama.cpp has saved, or OpenAI-style messages; or paste it turn by turn in the app"
)
_FAULTS_TOLD = 5

Sieve = Callable[[Tree, list[Message]], Iterable[list[Message]]]
"""Gives what is worth keeping of a tree's branch."""


class Found(NamedTuple):
    chats: list[Chat]
    seen: int
    """With those that the sieve did not keep."""


def _saved_chats(source: Source) -> Iterator[tuple[Reader | None, Any, str]]:
    """Each with its reader, and its place for messages."""
    content = content_of(source)
    if isinstance(content, str):
        if not content.strip():
            raise InputError(f"{source.place}: this is empty; {_LAYOUTS}")
        yield text_reader(content), content, source.place
        return
    firsts = list(islice(content, 2))
    if firsts and (reader := row_reader(firsts[0])):
        if reader is read_jan and source.thread:
            reader = partial(read_jan, beside=next(iter(content_of(source.thread)), None))
        yield reader, [*firsts, *content], source.place
        return
    chats: Iterable[Any] = chain(firsts, content)
    if len(firsts) == 1 and isinstance(firsts[0], dict) and isinstance(firsts[0].get("conversations"), list):
        chats = firsts = firsts[0]["conversations"]
    for number, saved in enumerate(chats, 1):
        yield chat_reader(saved), saved, f"{source.place}: chat {number}" if len(firsts) > 1 else source.place


def _branches(reader: Reader | None, saved: Any, place: str) -> list[tuple[Tree, list[Message]]]:
    if reader is None:
        raise InputError(f"{place}: this is no chat that trapbench knows; {_LAYOUTS}")
    try:
        return [(tree, tree.branch()) for tree in reader(saved)]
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
    for chat in {(chat.title, chat.system, chat.messages): chat for chat in chats}.values():
        title = chat.title
        while title in by_title:
            title = f"{chat.title} ({next(copies.setdefault(chat.title, count(2)))})"
        by_title[title] = replace(chat, title=title)
    return list(by_title.values())


def read_chats(
    path: Path,
    warn: Callable[[str], None] = lambda _line: None,
    sieve: Sieve = lambda _tree, branch: [branch],
) -> Found:
    """A damaged chat among others is left out, and `warn` is told why."""
    chats: list[Chat] = []
    faults: list[InputError] = []
    seen = damaged = 0
    with chat_sources(path) as sources:
        for source in sources:
            for saved in _saved_chats(source):
                try:
                    branches = _branches(*saved)
                except InputError as error:
                    faults, damaged = [*faults, error][:_FAULTS_TOLD], damaged + 1
                    continue
                for tree, branch in branches:
                    seen += any(message.role != "system" for message in branch)
                    titled = replace(tree, title=tree.title or Path(source.place).stem)
                    chats += (chat_of(titled, kept) for kept in sieve(tree, branch))
    if not seen:
        raise faults[0] if faults else InputError(f"{path}: it holds no chat with messages; {_LAYOUTS}")
    for fault in faults:
        warn(f"Left out: {fault}")
    if damaged > len(faults):
        warn(f"Left out likewise: {damaged - len(faults)} more.")
    return Found(_distinct(chat for chat in chats if chat.messages), seen)
