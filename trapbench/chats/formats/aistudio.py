"""A prompt that Google AI Studio has saved to Drive."""

from typing import Any

from trapbench.chats.formats.saved import ROLES, CamelCase
from trapbench.chats.tree import Message, Tree, chain


class _Text(CamelCase):
    text: str = ""
    thought: bool = False


class _Chunk(CamelCase):
    role: str = "user"
    text: str = ""
    parts: list[_Text] = []
    is_thought: bool = False
    finish_reason: str = "STOP"


class _Prompt(CamelCase):
    chunks: list[_Chunk] = []


class _Settings(CamelCase):
    model: str = ""


class _Instruction(_Text):
    parts: list[_Text] = []


class _Saved(CamelCase):
    run_settings: _Settings | None = None
    system_instruction: _Instruction | None = None
    chunked_prompt: _Prompt


def _message(chunk: _Chunk) -> Message | None:
    text = chunk.text or "".join(part.text for part in chunk.parts if part.thought == chunk.is_thought)
    if chunk.role not in ROLES or not text:
        return None
    if chunk.is_thought:
        return Message("assistant", "", text)
    return Message(ROLES[chunk.role], text, cut=chunk.finish_reason not in ("STOP", ""))


def read_aistudio(saved: Any) -> list[Tree]:
    chat = _Saved.model_validate(saved)
    told = chat.system_instruction or _Instruction()
    system = told.text or "".join(part.text for part in told.parts)
    model = chat.run_settings.model.removeprefix("models/") if chat.run_settings else None
    return [Tree(None, chain(map(_message, chat.chunked_prompt.chunks)), None, [system], model)]
