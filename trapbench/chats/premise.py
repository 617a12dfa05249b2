"""Which of a scene's prompts a chat was played under."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from rapidfuzz import fuzz

from trapbench.chats.likeness import Wording, changes, likeness, says

PremiseState = Literal["faithful", "changed", "missing"]
_GREETINGS = ("ahoj", "cau", "cus", "dobry", "dobre", "nazdar", "zdravim", "hello", "hey", "hi", "good")
_WORDS_IN_A_GREETING = 10
_WORDS_IN_A_SALUTE = 2
"""A greeting in the same message as the premise."""


@dataclass(frozen=True, slots=True)
class Premise:
    prompt: str | None
    """The prompt that the chat holds word for word, with or without other text."""
    state: PremiseState
    problems: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def _greets(text: Wording) -> bool:
    return bool(text) and text.keys[0] in _GREETINGS


def prompt_said(prompts: Mapping[str, Wording], text: Wording) -> str | None:
    salutes = range(_WORDS_IN_A_SALUTE + 1 if _greets(text) else 1)
    said = [name for name, prompt in prompts.items() if any(says(prompt, text[cut:]) for cut in salutes)]
    return _nearest({name: prompts[name] for name in said}, text) if said else None


def _nearest(prompts: Mapping[str, Wording], text: Wording) -> str:
    return max(prompts, key=lambda name: fuzz.ratio(prompts[name].line, text.line))


def find_premise(prompts: Mapping[str, Wording], told: Sequence[Wording]) -> Premise:
    """`told` is all that the system and the user said before the first turn, message by message."""
    said = {text: prompt_said(prompts, text) for text in told if text}
    greetings = [text for text in said if _greets(text) and len(text) <= _WORDS_IN_A_GREETING]
    notes = tuple(f"{text.quoted} was taken for a greeting." for text in greetings if not said[text])
    texts = [text for text in said if said[text] or text not in greetings]
    whole = Wording(tuple(word for text in texts for word in text.words))
    if name := prompt_said(prompts, whole):
        return Premise(name, "faithful", notes=notes)
    if not texts:
        return Premise(
            None, "missing", ("The premise is missing: the chat holds none of the prompts.",), notes
        )
    name = _nearest(prompts, whole)
    if name in said.values():
        extras = (
            f"Beside the premise, the model was told {text.quoted}." for text in texts if said[text] != name
        )
        return Premise(name, "changed", tuple(extras), notes)
    if likeness(prompts[name], whole):
        problem = f'The premise was changed from the prompt "{name}": {changes(prompts[name], whole)}.'
        return Premise(None, "changed", (problem,), notes)
    return Premise(None, "missing", (f"The premise is missing: in its place stands {whole.quoted}.",), notes)
