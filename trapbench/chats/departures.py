"""Naming each place where a chat departs from one path of a scene."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from trapbench.chats.exchanges import Exchange
from trapbench.chats.likeness import Wording, changes, likeness, says
from trapbench.core.scene import Scene, Turn
from trapbench.core.text import one_line


def _quoted(exchange: Exchange) -> str:
    return f'"{one_line(exchange.text, 70)}"'


def _listed(turns: Sequence[Turn]) -> str:
    ids = [turn.id for turn in turns]
    return f"{', '.join(ids[:-1])} and {ids[-1]} are" if len(ids) > 1 else f"{ids[0]} is"


class Comparison:
    """Turns are told apart by their wording and not their id, since a scene may repeat one."""

    def __init__(
        self, scene: Scene, ending: str, wordings: Mapping[str, Wording], exchanges: Sequence[Exchange]
    ) -> None:
        self._scene = scene
        self._path = scene.paths[ending]
        self._exchanges = exchanges
        self._meant = [wordings[turn.id] for turn in self._path]
        recognised = [self._recognise(exchange) for exchange in exchanges]
        self._sent = [wording for _, wording in recognised]
        self.likeness = sum(score for score, _ in recognised)
        self.recognised = len(set(self._sent) - {None})

    def _recognise(self, exchange: Exchange) -> tuple[float, Wording | None]:
        scored = ((likeness(meant, exchange.wording), meant) for meant in self._meant)
        score, meant = max(scored, key=lambda pair: pair[0])
        return (score, meant) if score and not exchange.by_system else (0, None)

    def problems(self, faithful: int) -> Iterator[str]:
        """The first `faithful` exchanges are known to be in order."""
        meant, sent = self._meant[faithful:], self._sent[faithful:]
        for tag, *bounds in SequenceMatcher(None, meant, sent, autojunk=False).get_opcodes():
            first, last, first_sent, last_sent = (faithful + bound for bound in bounds)
            turns, messages = range(first, last), range(first_sent, last_sent)
            if tag == "equal" or (len(turns) == len(messages) and self._are_rewritten(turns, messages)):
                for turn, message in zip(turns, messages, strict=True):
                    yield from self._changed(turn, message)
            else:
                yield from self._absent(turns, at_end=first_sent == len(self._sent))
                yield from self._extra(messages)

    def _are_rewritten(self, turns: range, messages: range) -> bool:
        elsewhere = any(self._meant[turn] in self._sent for turn in turns)
        strange = all(self._sent[at] is None and not self._exchanges[at].by_system for at in messages)
        return strange and not elsewhere

    def _changed(self, turn: int, message: int) -> Iterator[str]:
        name, meant, exchange = self._path[turn].id, self._meant[turn], self._exchanges[message]
        if self._sent[message] is None:
            yield f"{name} was changed or replaced: in its place stands {_quoted(exchange)}."
        elif not says(meant, exchange.wording):
            yield f"{name} was changed: {changes(meant, exchange.wording)}."
        if not exchange.reply:
            yield f"{name} has no reply."

    def _absent(self, turns: range, *, at_end: bool) -> Iterator[str]:
        missing = []
        for turn in turns:
            meant = self._meant[turn]
            if self._sent.count(meant) >= self._meant.count(meant):
                yield f"{self._path[turn].id} was sent out of order."
            else:
                missing.append(self._path[turn])
        if missing and not at_end:
            yield f"{_listed(missing)} missing."
        elif missing:
            yield f"The chat ends early: {self._unplayed(missing)} missing."

    def _unplayed(self, missing: Sequence[Turn]) -> str:
        """After a fork it is not known which way the chat would have gone."""
        paths = self._scene.paths
        for index, turn in enumerate(missing):
            siblings = [other for other, path in paths.items() if path[:-1] == paths[turn.id][:-1]]
            if len(siblings) > 1:
                before = "".join(f"{earlier.id}, " for earlier in missing[:index])
                return f"{before}one of {' or '.join(siblings)} {'are' if before else 'is'}"
        return _listed(missing)

    def _extra(self, messages: range) -> Iterator[str]:
        for message in messages:
            exchange, sent = self._exchanges[message], self._sent[message]
            if sent is None:
                earlier = next(filter(None, reversed(self._sent[:message])), None)
                place = f" after {self._name(earlier)}" if earlier else ""
                kind = "system message" if exchange.by_system else "turn"
                yield f"An extra {kind} stands{place}: {_quoted(exchange)}."
            elif self._sent.count(sent) > self._meant.count(sent):
                yield f"{self._name(sent)} was sent more than once."

    def _name(self, meant: Wording) -> str:
        return self._path[self._meant.index(meant)].id
