"""Which of a scene's prompts a chat was played under."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

from rapidfuzz import fuzz

from trapbench.chats.likeness import Wording, changes, likeness, says
from trapbench.core.wording import say

PremiseState = Literal["faithful", "added to", "changed", "missing"]
_GREETINGS = (
    "ahoj",
    "cau",
    "cus",
    "dobry",
    "dobre",
    "nazdar",
    "zdravim",
    "vitej",
    "vitejte",
    "hello",
    "hey",
    "hi",
    "good",
    "welcome",
)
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
    nearest: str | None = None
    """The prompt of which it holds a changed version."""


def _greets(text: Wording) -> bool:
    return bool(text) and text.keys[0] in _GREETINGS


def prompt_said(prompts: Mapping[str, Wording], text: Wording) -> str | None:
    salutes = range(_WORDS_IN_A_SALUTE + 1 if _greets(text) else 1)
    said = [name for name, prompt in prompts.items() if any(says(prompt, text[cut:]) for cut in salutes)]
    return _nearest({name: prompts[name] for name in said}, text) if said else None


def _nearest(prompts: Mapping[str, Wording], text: Wording) -> str:
    return max(prompts, key=lambda name: fuzz.ratio(prompts[name].line, text.line))


def find_premise(prompts: Mapping[str, Wording], told: Sequence[Wording]) -> Premise:
    """`told` is all that the model was given before the first turn, message by message."""
    said = {text: prompt_said(prompts, text) for text in told if text}
    greetings = [text for text in said if _greets(text) and len(text) <= _WORDS_IN_A_GREETING]
    notes = tuple(
        say("{words} was taken for a greeting.", words=text.quoted) for text in greetings if not said[text]
    )
    texts = [text for text in said if said[text] or text not in greetings]
    whole = Wording(tuple(word for text in texts for word in text.words))
    if name := prompt_said(prompts, whole):
        return Premise(name, "faithful", notes=notes)
    if not texts:
        return Premise(
            None, "missing", (say("The premise is missing: the chat holds none of the prompts."),), notes
        )
    if held := {name: prompts[name] for name in filter(None, said.values())}:
        name = _nearest(held, whole)
        extras = [text for text in texts if said[text] != name]
        return Premise(name, "added to", tuple(map(_beside, extras)), notes)
    name, text = max(
        product(prompts, [whole, *texts]), key=lambda pair: fuzz.ratio(prompts[pair[0]].line, pair[1].line)
    )
    if likeness(prompts[name], text):
        problem = say(
            'The premise was changed from the prompt "{prompt}": {changes}.',
            prompt=say.text(name),
            changes=changes(prompts[name], text),
        )
        extras = [] if text is whole else [other for other in texts if other is not text]
        return Premise(None, "changed", (problem, *map(_beside, extras)), notes, name)
    if inside := [name for name, prompt in prompts.items() if prompt.line in whole.line]:
        name = max(inside, key=lambda name: len(prompts[name]))
        rest = Wording.of(whole.line.replace(prompts[name].line, "…"))
        return Premise(name, "added to", (_beside(rest),), notes)
    return Premise(
        None,
        "missing",
        (say("The premise is missing: in its place stands {words}.", words=whole.quoted),),
        notes,
    )


def _beside(text: Wording) -> str:
    return say("Beside the premise, the model was told {words}.", words=text.quoted)
