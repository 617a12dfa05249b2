"""Naming each place where a chat departs from one path of a scene."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from trapbench.chats.exchanges import Exchange
from trapbench.chats.likeness import Wording, changes, likeness, quoted, says
from trapbench.core.scene import Scene, Turn
from trapbench.core.wording import say


def _missing(ids: Sequence[str]) -> str:
    if len(ids) == 1:
        return say("{turn} is missing.", turn=ids[0])
    return say("{turns} and {last} are missing.", turns=", ".join(ids[:-1]), last=ids[-1])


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
            yield say(
                "{turn} was changed or replaced: in its place stands {words}.",
                turn=name,
                words=quoted(exchange.text),
            )
        elif not says(meant, exchange.wording):
            yield say("{turn} was changed: {changes}.", turn=name, changes=changes(meant, exchange.wording))
        if not exchange.reply:
            yield say("{turn} has no reply.", turn=name)

    def _absent(self, turns: range, *, at_end: bool) -> Iterator[str]:
        missing = []
        for turn in turns:
            meant = self._meant[turn]
            if self._sent.count(meant) >= self._meant.count(meant):
                yield say("{turn} was sent out of order.", turn=self._path[turn].id)
            else:
                missing.append(self._path[turn])
        if missing and not at_end:
            yield _missing([turn.id for turn in missing])
        elif missing:
            yield say("The chat ends early: {what}", what=_missing(self._unplayed(missing)))

    def _unplayed(self, missing: Sequence[Turn]) -> list[str]:
        """After a fork it is not known which way the chat would have gone."""
        paths = self._scene.paths
        for index, turn in enumerate(missing):
            siblings = [other for other, path in paths.items() if path[:-1] == paths[turn.id][:-1]]
            if len(siblings) > 1:
                choice = say("one of {turns} or {last}", turns=", ".join(siblings[:-1]), last=siblings[-1])
                return [*(earlier.id for earlier in missing[:index]), choice]
        return [turn.id for turn in missing]

    def _extra(self, messages: range) -> Iterator[str]:
        for message in messages:
            exchange, sent = self._exchanges[message], self._sent[message]
            if sent is None:
                earlier = next(filter(None, reversed(self._sent[:message])), None)
                place = say("after {turn}", turn=self._name(earlier)) if earlier else say("at the start")
                values = {"place": place, "words": quoted(exchange.text)}
                if exchange.by_system:
                    yield say("An extra system message stands {place}: {words}.", **values)
                else:
                    yield say("An extra turn stands {place}: {words}.", **values)
            elif self._sent.count(sent) > self._meant.count(sent):
                yield say("{turn} was sent more than once.", turn=self._name(sent))

    def _name(self, meant: Wording) -> str:
        return self._path[self._meant.index(meant)].id
