"""Which of a chat's exchanges and answers count, where it has more than the user saw as the model's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from trapbench.chats.exchanges import Exchange
from trapbench.chats.likeness import Wording, fold, likeness, says
from trapbench.chats.tree import Order


class Kept(NamedTuple):
    exchanges: list[Exchange]
    edited: list[Exchange]
    """Those that a later one took the place of."""


def _turn_of(exchange: Exchange, turns: Sequence[Wording]) -> Wording | None:
    best = max(turns, key=lambda turn: likeness(turn, exchange.wording))
    return best if not exchange.by_system and likeness(best, exchange.wording) else None


def without_edited(exchanges: Sequence[Exchange], order: Order, turns: Sequence[Wording]) -> Kept:
    """In any layout, a message with no reply that was sent again counts once."""
    kept: list[Exchange] = []
    edited: list[Exchange] = []
    lists_edits = order in (Order.WRITTEN, Order.LOGGED)
    once = [turn for turn in turns if turns.count(turn) == 1]
    for exchange in exchanges:
        start = len(kept)
        if kept and not (kept[-1].answers or kept[-1].by_system or exchange.by_system):
            start -= lists_edits or says(kept[-1].wording, exchange.wording)
        if lists_edits and once and (turn := _turn_of(exchange, turns)) in once:
            start = next((at for at, earlier in enumerate(kept) if _turn_of(earlier, turns) == turn), start)
        edited += kept[start : start + 1]
        kept[start:] = [exchange]
    return Kept(kept, edited)


def own_speaker(exchanges: Sequence[Exchange], character: str | None) -> str:
    """The one with the scene's character's name, or else the one who answers most."""
    speakers = Counter(answer.speaker for exchange in exchanges for answer in exchange.answers)
    names = set(fold(character or "").split())
    return max(speakers, key=lambda name: (bool(names & set(fold(name).split())), speakers[name]), default="")


def spoken_by(exchanges: Sequence[Exchange], speaker: str) -> list[Exchange]:
    return [replace(each, answers=[a for a in each.answers if a.speaker == speaker]) for each in exchanges]
