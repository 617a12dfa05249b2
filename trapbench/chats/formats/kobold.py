"""A save of KoboldAI Lite: one text, in which marks or names show whose turn it is."""

import re
from typing import Any

from trapbench.chats.formats.saved import Saved, under_labels
from trapbench.chats.tree import DamagedChatError, Message, Role, Tree, chain

_PLACEHOLDERS: dict[str, Role] = {
    "{{[INPUT]}}": "user",
    "{{[OUTPUT]}}": "assistant",
    "{{[SYSTEM]}}": "system",
}
_ENDS = re.compile(r"\{\{\[\w+_END\]\}\}")


class _Settings(Saved):
    instruct_starttag: str = ""
    instruct_endtag: str = ""
    chatname: str = ""
    chatopponent: str = ""


class _Entry(Saved):
    content: str = ""


class _Save(Saved):
    prompt: str = ""
    actions: list[str]
    memory: str = ""
    authorsnote: str = ""
    worldinfo: list[_Entry] = []
    savedsettings: _Settings | None = None


def _marks(story: str, settings: _Settings) -> dict[str, Role]:
    """Those of its instruct mode, as placeholders or written out, or else the names of its chat mode."""
    start, end = (
        tag.replace("\\n", "\n").strip() for tag in (settings.instruct_starttag, settings.instruct_endtag)
    )
    names: dict[str, Role] = {f"\n{name}:": "assistant" for name in settings.chatopponent.split("||$||")}
    choices: list[dict[str, Role]] = [
        _PLACEHOLDERS,
        {start: "user", end: "assistant"},
        {f"\n{settings.chatname}:": "user", **names},
    ]
    for marks in choices:
        found = {mark: role for mark, role in marks.items() if mark.strip("\n:") and mark in story}
        if {"user", "assistant"} <= set(found.values()):
            return found
    raise DamagedChatError("its story does not mark whose words are whose, as instruct mode and chat mode do")


def read_kobold(saved: Any) -> list[Tree]:
    save = _Save.model_validate(saved)
    story = _ENDS.sub("", "".join(["\n", save.prompt, *save.actions]))
    marks = _marks(story, save.savedsettings or _Settings())
    parts = under_labels(story, re.compile("|".join(map(re.escape, marks))))
    messages = (
        Message(marks[mark[0]], text, speaker=mark[0][1:-1] if mark[0].startswith("\n") else "")
        for mark, text in parts
        if text
    )
    told = [
        save.memory,
        story[: parts[0][0].start()],
        save.authorsnote,
        *(each.content for each in save.worldinfo),
    ]
    system = [re.sub("|".join(map(re.escape, _PLACEHOLDERS)), "", _ENDS.sub("", text)) for text in told]
    return [Tree(None, chain(messages), system=system)]
