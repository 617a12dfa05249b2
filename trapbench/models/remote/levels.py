"""What a reasoning level becomes on the wire: a ladder of settings, tried until one is accepted."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from trapbench.core.model_spec import Level
from trapbench.models.loose_json import Json, dig

_NEAREST_EFFORTS: dict[Level, tuple[str, ...]] = {
    "off": ("none", "minimal", "low"),
    "low": ("low", "minimal", "medium", "high"),
    "medium": ("medium", "low", "high"),
    "high": ("high", "medium", "low"),
    "max": ("max", "xhigh", "high", "medium", "low"),
}
_ROOMS = {"none": 0, "minimal": 4096, "low": 8192, "medium": 16_384, "high": 32_000}
LARGEST_ROOM = 62_000
DEFAULT_ROOM = 16_384
_ANTHROPIC_BUDGETS: dict[Level, int] = {"low": 2048, "medium": 8192, "high": 16_384, "max": 48_000}
_GOOGLE = "extra_body.google.thinking_config"


@dataclass(frozen=True, slots=True)
class Setting:
    """One way to ask for a level. Fields are named by dotted paths."""

    fields: Json = field(default_factory=dict)
    effort: str | None = None
    mode: str | None = None
    """The kind of switch, for services that list the kinds a model has."""
    extras: Json = field(default_factory=dict)
    """Fields that go with it but can be left out."""
    thinks: bool | None = None
    budget_field: str | None = None
    budget: int | None = None

    @property
    def name(self) -> str:
        return f"setting {self.fields} {self.budget}"

    @property
    def room(self) -> int:
        """Tokens for reasoning, on top of those for the reply."""
        if self.budget or self.thinks is False:
            return self.budget or 0
        return _ROOMS.get(self.effort, LARGEST_ROOM) if self.effort else DEFAULT_ROOM


NOTHING = Setting()
Ladder = Callable[[Level], list[Setting]]


def _by_effort(level: Level, path: str, *, without: Iterable[str] = (), **extras: Json) -> list[Setting]:
    """`extras` holds the optional fields for when the model thinks (`on`) and when it does not (`off`)."""
    return [
        Setting(
            {path: effort},
            effort,
            extras=extras.get("off" if effort == "none" else "on", {}),
            thinks=effort != "none",
        )
        for effort in _NEAREST_EFFORTS[level]
        if effort not in without
    ]


def _switched(level: Level, fields: Json) -> Setting:
    return Setting(fields, mode="off" if level == "off" else "on", thinks=level != "off")


def openai(level: Level) -> list[Setting]:
    return _by_effort(level, "reasoning.effort", on={"reasoning.summary": "auto"})


def anthropic(level: Level) -> list[Setting]:
    adaptive = [
        Setting(
            {"thinking.type": "adaptive", "output_config.effort": effort},
            effort,
            "adaptive",
            extras={"thinking.display": "summarized"},
            thinks=True,
        )
        for effort in _NEAREST_EFFORTS[level]
        if effort not in ("none", "minimal")
    ]
    if level == "off":
        modes = ("disabled", "between_tools")
        return [*(Setting({"thinking.type": mode}, mode=mode, thinks=False) for mode in modes), *adaptive]
    budgeted = Setting(
        {"thinking.type": "enabled"},
        mode="enabled",
        thinks=True,
        budget_field="thinking.budget_tokens",
        budget=_ANTHROPIC_BUDGETS[level],
    )
    return [*adaptive, budgeted]


def openrouter(level: Level) -> list[Setting]:
    return [*_by_effort(level, "reasoning.effort"), _switched(level, {"reasoning.enabled": level != "off"})]


def gemini(level: Level) -> list[Setting]:
    """Google's own field brings the thoughts back; older models know only the common one."""
    with_thoughts = _by_effort(
        level, f"{_GOOGLE}.thinking_level", without=("none", "max"), on={f"{_GOOGLE}.include_thoughts": True}
    )
    common = _by_effort(level, "reasoning_effort", without=("minimal", "xhigh", "max"))
    return [common[0], *with_thoughts, *common[1:]] if level == "off" else [*with_thoughts, *common]


def deepseek(level: Level) -> list[Setting]:
    """DeepSeek silently turns "medium" and "xhigh" into "high", so they are never sent."""
    mode = _switched(level, {"thinking.type": "disabled" if level == "off" else "enabled"})
    if level == "off":
        return [mode]
    efforts = [
        Setting({**mode.fields, "reasoning_effort": effort}, effort, thinks=True)
        for effort in _NEAREST_EFFORTS["high" if level == "medium" else level]
        if effort in ("low", "high", "max")
    ]
    return [*efforts, mode]


def mistral(level: Level) -> list[Setting]:
    return _by_effort(level, "reasoning_effort", without=("minimal", "xhigh"))


def lmstudio(level: Level) -> list[Setting]:
    return _by_effort(level, "reasoning_effort", without=("max",))


def ollama(level: Level) -> list[Setting]:
    efforts = _by_effort(level, "think", without=("none", "minimal", "xhigh"))
    switch = _switched(level, {"think": level != "off"})
    # A model that always thinks must be told so, or Ollama leaves its thought in the reply.
    return [switch, *efforts, _switched("low", {"think": True})] if level == "off" else [*efforts, switch]


def templated(level: Level) -> list[Setting]:
    """For servers that hand the level to a chat template, which may read an effort, a switch or neither."""
    thinks = level != "off"
    switch = {"chat_template_kwargs": {"enable_thinking": thinks, "thinking": thinks}}
    efforts = _by_effort(level, "reasoning_effort", on=switch, off=switch)
    return [*efforts, Setting(extras=switch, thinks=thinks)]


_WORDS = {
    "reasoning_effort": "effort",
    "reasoning.effort": "effort",
    "output_config.effort": "effort",
    f"{_GOOGLE}.thinking_level": "effort",
    "think": "thinking",
    "thinking.type": "thinking",
    "reasoning.enabled": "thinking",
    "chat_template_kwargs.enable_thinking": "thinking",
    "chat_template_kwargs.thinking": "thinking",
    "chat_template_kwargs.reasoning_effort": "effort",
    "thinking.budget_tokens": "budget",
    "reasoning.max_tokens": "budget",
    f"{_GOOGLE}.thinking_budget": "budget",
}


def in_words(body: Json) -> str:
    """The reasoning settings of a finished request, so that a plan's own fields count too."""
    said = []
    for path, word in _WORDS.items():
        value = dig(body, path)
        if isinstance(value, bool):
            value = "on" if value else "off"
        if value is not None:
            said.append(f"{word} {value}")
    return ", ".join(dict.fromkeys(said))
