"""A chat as its user saw it: one branch, with whole replies, and their thoughts apart."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, takewhile

from trapbench.chats.tree import Message, Order, Tree, paragraphs
from trapbench.core.phrase import Phrase
from trapbench.core.text import encodable, one_line
from trapbench.models.reasoning import split_reasoning


@dataclass(frozen=True, slots=True)
class Chat:
    title: str
    system: tuple[str, ...]
    """All that the model was told before the first message. Later system messages stand among `messages`."""
    messages: tuple[Message, ...]
    """Where its order is not SHOWN, one reply may follow another."""
    order: Order = Order.SHOWN
    doubts: tuple[Phrase, ...] = ()

    def speaker(self, role: str) -> str:
        return next((message.speaker for message in self.messages if message.role == role), "")


def _joined(first: Message, second: Message) -> Message:
    """What goes on from a cut may start inside a word."""
    text = first.text + second.text if first.cut else paragraphs([first.text, second.text])
    return replace(
        second,
        text=text,
        reasoning=paragraphs([first.reasoning, second.reasoning]),
        model=second.model or first.model,
        cut=second.cut or (first.cut and not second.text.strip()),
    )


def _whole_replies(messages: Sequence[Message], order: Order) -> Iterator[Message]:
    held: Message | None = None
    for message in messages:
        if held and held.role == message.role == "assistant" and held.speaker == message.speaker:
            is_piece = held.goes_on or not (held.text.strip() and message.text.strip())
            if order is Order.SHOWN or (order is Order.UNKNOWN and is_piece):
                held = _joined(held, message)
                continue
        if held:
            yield held
        held = message
    if held:
        yield held


def _from_html(html: str) -> str:
    from markdownify import markdownify

    try:
        text = markdownify(
            html, escape_asterisks=False, escape_underscores=False, heading_style="atx", bullets="-"
        )
    except RecursionError:
        return ""
    return re.sub(r" +\n", "\n", text)


def _clean(text: str) -> str:
    return encodable(text).replace("\r\n", "\n").strip()


def _tidied(message: Message, tree: Tree) -> Message:
    if message.role != "assistant":
        return replace(message, text=_clean(message.text), speaker=one_line(message.speaker, 200))
    text = _clean(_from_html(message.text) if tree.is_html else message.text)
    split = split_reasoning(text, apart=_clean(message.reasoning), cut=message.cut)
    return replace(
        message,
        text=split.text,
        reasoning=split.reasoning,
        model=one_line(message.model or tree.model or "", 200) or None,
        speaker=one_line(message.speaker, 200),
    )


def chat_of(tree: Tree, branch: Sequence[Message]) -> Chat:
    told = [Message("system", text) for text in tree.system if text]
    tidied = (_tidied(message, tree) for message in _whole_replies([*told, *branch], tree.order))
    kept = [message for message in tidied if message.text or message.reasoning or message.role == "user"]
    system = tuple(dict.fromkeys(m.text for m in takewhile(lambda message: message.role == "system", kept)))
    rest = dropwhile(lambda message: message.role == "system", kept)
    return Chat(one_line(tree.title or "", 200), system, tuple(rest), tree.order, tuple(tree.doubts))
