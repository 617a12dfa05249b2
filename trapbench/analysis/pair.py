"""Two rows that the user has picked, and which of them the user prefers blind."""

import random
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import zip_longest
from typing import NamedTuple

from trapbench.analysis.cells import Sample
from trapbench.analysis.comparison import Comparison
from trapbench.analysis.results import Results
from trapbench.analysis.rows import Row
from trapbench.analysis.statistics import SIGNIFICANT
from trapbench.core.errors import InputError
from trapbench.core.records import Message
from trapbench.core.schema import did_you_mean


class Duel(NamedTuple):
    """The two rows' replies to one turn."""

    number: int
    """Of the pair of samples."""
    first: Message
    second: Message

    @property
    def replies(self) -> frozenset[str]:
        return frozenset((self.first.id, self.second.id))


class Preferred(NamedTuple):
    first: int
    second: int
    neither: int
    is_clear: bool
    """The replies of a conversation hang together, so the test counts conversations."""


def reply_of(sample: Sample, turn: str) -> Message | None:
    return sample.run.reply(sample.configuration.slot(sample.number, turn))


@dataclass(frozen=True, eq=False)
class Pair:
    results: Results
    first: Row
    second: Row

    def __post_init__(self) -> None:
        if self.first is self.second:
            raise InputError(f'"{self.first.label}" is named twice; name two rows')
        if self.first.configuration.scene.family != self.second.configuration.scene.family:
            raise InputError("These rows played different scenes, so they cannot be compared.")

    @property
    def rows(self) -> tuple[Row, Row]:
        return self.first, self.second

    @property
    def is_in_one_table(self) -> bool:
        return self.first.configuration.table == self.second.configuration.table

    @cached_property
    def gap(self) -> Comparison:
        return Comparison([self.first], [self.second], level=SIGNIFICANT)

    @property
    def better_first(self) -> Comparison:
        rows = sorted(self.rows, key=lambda row: -(row.estimate.share or 0))
        return Comparison(rows[:1], rows[1:], level=SIGNIFICANT)

    @cached_property
    def duels(self) -> list[Duel]:
        """Each reply stands in one. Two with the same words leave nothing to prefer."""
        turns = [
            turn
            for turn in self.first.configuration.scene.turn_by_id
            if turn in self.second.configuration.scene.turn_by_id
        ]
        found: dict[frozenset[str], Duel] = {}
        for number, samples in enumerate(zip(self.first.samples, self.second.samples, strict=False), 1):
            for ours, theirs in ((reply_of(sample, turn) for sample in samples) for turn in turns):
                if ours and theirs and ours.text != theirs.text:
                    found.setdefault((duel := Duel(number, ours, theirs)).replies, duel)
        return list(found.values())

    def shuffled_duels(self, answered: Container[frozenset[str]]) -> list[tuple[Message, Message]]:
        """Those that are left, with their sides by chance. They take the conversations in turn."""
        by_sample: dict[int, list[tuple[Message, Message]]] = {}
        for duel in random.sample(self.duels, len(self.duels)):
            if duel.replies not in answered:
                sides = (duel.first, duel.second) if random.random() < 0.5 else (duel.second, duel.first)
                by_sample.setdefault(duel.number, []).append(sides)
        return [sides for turn in zip_longest(*by_sample.values()) for sides in turn if sides]

    @property
    def answers(self) -> dict[frozenset[str], str | None]:
        return {pair: chosen for run in self.results.runs for pair, chosen in run.preferences.items()}

    def preferred(self, answers: Mapping[frozenset[str], str | None]) -> Preferred | None:
        """None before the first answer."""
        from trapbench.analysis.permutation import permutation_test  # numpy is slow to load, and large

        if not (answered := [duel for duel in self.duels if duel.replies in answers]):
            return None
        first = Counter(duel.number for duel in answered if answers[duel.replies] == duel.first.id)
        second = Counter(duel.number for duel in answered if answers[duel.replies] == duel.second.id)
        strata = tuple(((first[number],), (second[number],)) for number in first | second)
        is_clear = bool(strata) and permutation_test(strata).p <= SIGNIFICANT
        return Preferred(first.total(), second.total(), len(answered) - (first + second).total(), is_clear)


def _named(results: Results, name: str, translated: Callable[[str], str]) -> list[Row]:
    """In every table that has it. The level may be left out where a model has only one."""
    wanted = " ".join(name.split())
    for fold in (str, str.casefold):
        for naming in (
            results.full_label,
            partial(results.full_label, translated=translated),
            lambda row: row.label,
            lambda row: row.name,
        ):
            rows = [row for row in results.rows if fold(naming(row)) == fold(wanted)]
            if len(labels := dict.fromkeys(row.label for row in rows)) > 1:
                raise InputError(f'"{name}" has several rows; name one of them: {_in_quotes(list(labels))}')
            if rows:
                return rows
    hidden = (each for run in results.runs for each in run.configurations.values() if each.is_hidden)
    if any(wanted in (each.name, each.label) for each in hidden):
        raise InputError(f'the row "{name}" is hidden; `trapbench tidy RUN --show` brings it back')
    raise InputError(f'there is no row "{name}"; {did_you_mean(name, (row.label for row in results.rows))}')


def _in_quotes(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def pairs_named(
    results: Results, first: str, second: str, translated: Callable[[str], str] = str
) -> Iterator[Pair]:
    """One for each table that has both, or else the one that the names leave."""
    ours, theirs = (_named(results, name, translated) for name in (first, second))
    alike = [(a, b) for a in ours for b in theirs if a.configuration.table == b.configuration.table]
    if not alike and len(ours) + len(theirs) > 2:
        choices = _in_quotes([results.full_label(row) for row in (*ours, *theirs)])
        raise InputError(f"no table has both rows; name two of these: {choices}")
    return (Pair(results, *rows) for rows in alike or [(ours[0], theirs[0])])
