"""An LM Studio conversation. Each message has versions, of which the selected one counts."""

from typing import Any, Literal

from trapbench.chats.formats.saved import CamelCase, Content, visible_text
from trapbench.chats.tree import DamagedChatError, Message, Tree, chain, paragraphs

_WHOLE = ("", "eosFound", "stopStringFound", "toolCalls")


class _Style(CamelCase):
    type: str = ""


class _Stats(CamelCase):
    stop_reason: str = ""


class _Generation(CamelCase):
    stats: _Stats | None = None


class _Step(CamelCase):
    type: str = "contentBlock"
    content: Content = ""
    style: _Style | None = None
    gen_info: _Generation | None = None

    @property
    def is_reasoning(self) -> bool:
        return self.style is not None and self.style.type == "thinking"


class _Sender(CamelCase):
    sender_name: str | None = None


class _Version(CamelCase):
    role: Literal["system", "user", "assistant", "tool"]
    content: Content = ""
    steps: list[_Step] = []
    sender_info: _Sender | None = None


class _Message(CamelCase):
    versions: list[_Version]
    currently_selected: int = 0


class _Setting(CamelCase):
    key: str = ""
    value: Any = None


class _Config(CamelCase):
    fields: list[_Setting] = []


class _Conversation(CamelCase):
    name: str | None = None
    system_prompt: str = ""
    use_per_chat_prediction_config: bool = True
    per_chat_prediction_config: _Config | None = None
    messages: list[_Message]


def _message(number: int, saved: _Message) -> Message | None:
    if not 0 <= saved.currently_selected < len(saved.versions):
        raise DamagedChatError(f"message {number} lacks its selected version")
    version = saved.versions[saved.currently_selected]
    if version.role == "tool":
        return None
    steps = [step for step in version.steps if step.type == "contentBlock"]
    shown = [version.content, *(step.content for step in steps if not step.is_reasoning)]
    stops = [step.gen_info.stats.stop_reason for step in steps if step.gen_info and step.gen_info.stats]
    return Message(
        version.role,
        paragraphs(map(visible_text, shown)),
        paragraphs(visible_text(step.content) for step in steps if step.is_reasoning),
        version.sender_info.sender_name if version.sender_info else None,
        cut=bool(stops) and stops[-1] not in _WHOLE,
    )


def read_lmstudio(saved: Any) -> list[Tree]:
    chat = _Conversation.model_validate(saved)
    config = chat.per_chat_prediction_config if chat.use_per_chat_prediction_config else None
    own = (
        [each.value for each in config.fields if each.key == "llm.prediction.systemPrompt"] if config else []
    )
    system = [text for text in own if text and isinstance(text, str)] or [chat.system_prompt]
    messages = (_message(number, message) for number, message in enumerate(chat.messages, 1))
    return [Tree(chat.name, chain(messages), system=system)]
