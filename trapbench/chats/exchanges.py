"""A chat as the player's messages, each with its answer, from the first turn of a scene on."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from rapidfuzz import fuzz

from trapbench.chats.chat import Chat
from trapbench.chats.likeness import Wording, likeness, says
from trapbench.chats.premise import prompt_said
from trapbench.chats.sieve import MESSAGES_BEFORE_A_SCENE
from trapbench.chats.tree import Message


@dataclass(frozen=True)
class Exchange:
    text: str
    by_system: bool = False
    answers: list[Message] = field(default_factory=list)
    """Several, where it was asked for again or more characters speak."""
    skipped_words: int = 0
    """Those of a premise that was pasted in before the turn."""

    @cached_property
    def wording(self) -> Wording:
        return Wording.of(self.text)[self.skipped_words :]

    @property
    def answer(self) -> Message | None:
        """The last that has words."""
        return next((answer for answer in reversed(self.answers) if answer.text), None)

    @property
    def reply(self) -> str:
        return self.answer.text if self.answer else ""


def exchanges_of(chat: Chat) -> list[Exchange]:
    exchanges = [Exchange(text, by_system=True) for text in chat.system or ("",)]
    for message in chat.messages:
        if message.role == "assistant":
            exchanges[-1].answers.append(message)
        else:
            exchanges.append(Exchange(message.text, by_system=message.role == "system"))
    return exchanges


def _start_of_turn(turns: Collection[Wording], message: Wording) -> int:
    """The word at which the message's end is most like one of the turns."""
    starts = [
        (start, turn) for turn in turns for start in range(max(0, len(message) - 2 * len(turn)), len(message))
    ]
    if faithful := [start for start, turn in starts if says(turn, message[start:])]:
        return min(faithful)
    fits = ((fuzz.ratio(turn.line, message[start:].line), start) for start, turn in starts)
    _, start = max(fits, default=(0, 0))
    # A few words before a changed turn are a part of the change, and no premise.
    return start if start > len(message) - start else 0


def split_opening(
    exchanges: Sequence[Exchange], prompts: Mapping[str, Wording], turns: Collection[Wording]
) -> tuple[list[Wording], list[Exchange]]:
    """What the model was told before the scene began, and the exchanges from there on."""
    for index, exchange in enumerate(exchanges[:MESSAGES_BEFORE_A_SCENE]):
        if exchange.by_system or prompt_said(prompts, exchange.wording):
            continue
        alike = [turn for turn in turns if likeness(turn, exchange.wording)]
        start = _start_after_prompt(prompts.values(), turns, exchange.wording)
        if start is None and alike:
            start = _start_of_turn(alike, exchange.wording)
        if start is not None:
            told = [
                *(said for earlier in exchanges[:index] for said in _told(earlier)),
                exchange.wording[:start],
            ]
            return told, [replace(exchange, skipped_words=start), *exchanges[index + 1 :]]
    return [], []


def _told(exchange: Exchange) -> Iterator[Wording]:
    """A reply before the user's first word is a greeting, which the user wrote."""
    yield exchange.wording
    if exchange.by_system:
        yield from (Wording.of(greeting.text) for greeting in exchange.answers)


def _start_after_prompt(
    prompts: Iterable[Wording], turns: Collection[Wording], message: Wording
) -> int | None:
    """Where the turn starts in a message that opens with a prompt, however much the turn was changed."""
    for prompt in sorted(prompts, key=len, reverse=True):
        if says(prompt, message[: len(prompt)]):
            rest = message[len(prompt) :]
            alike = [turn for turn in turns if likeness(turn, rest)]
            return len(prompt) + _start_of_turn(alike, rest) if alike else None
    return None
