"""An LM Studio conversation. Each message has versions, of which the selected one counts."""

from typing import Any, Literal

from pydantic import ConfigDict
from pydantic.alias_generators import to_camel

from trapbench.chats.chat import Chat, Message, assemble, paragraphs
from trapbench.chats.formats.saved import Content, DamagedChatError, Saved, visible_text


class _CamelCase(Saved):
    model_config = ConfigDict(alias_generator=to_camel)


class _Style(_CamelCase):
    type: str = ""


class _Step(_CamelCase):
    type: str = "contentBlock"
    content: Content = ""
    style: _Style | None = None

    @property
    def is_reasoning(self) -> bool:
        return self.style is not None and self.style.type == "thinking"


class _Sender(_CamelCase):
    sender_name: str | None = None


class _Version(_CamelCase):
    role: Literal["system", "user", "assistant", "tool"]
    content: Content = ""
    steps: list[_Step] = []
    sender_info: _Sender | None = None


class _Message(_CamelCase):
    versions: list[_Version]
    currently_selected: int = 0


class _Conversation(_CamelCase):
    name: str | None = None
    system_prompt: str = ""
    messages: list[_Message]


def read_lmstudio(saved: Any) -> Chat:
    chat = _Conversation.model_validate(saved)
    messages = [Message("system", chat.system_prompt)]
    for number, message in enumerate(chat.messages, 1):
        if not 0 <= message.currently_selected < len(message.versions):
            raise DamagedChatError(f"message {number} lacks its selected version")
        version = message.versions[message.currently_selected]
        if version.role == "tool":
            continue
        steps = [step for step in version.steps if step.type == "contentBlock"]
        shown = [version.content, *(step.content for step in steps if not step.is_reasoning)]
        reasoning = paragraphs(visible_text(step.content) for step in steps if step.is_reasoning)
        model = version.sender_info.sender_name if version.sender_info else None
        messages.append(Message(version.role, paragraphs(map(visible_text, shown)), reasoning, model))
    return assemble(chat.name, messages)
