"""A row of the table: one configuration's samples, and what follows from them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from trapbench.analysis.basis import Basis
from trapbench.analysis.cells import Cell, Sample, Tally
from trapbench.analysis.effort import Effort, measure
from trapbench.analysis.habits import HabitCount, count_habits
from trapbench.analysis.language import Language, ReadReply, summarise
from trapbench.analysis.metrics import Estimate, Metric, Side, metric_of
from trapbench.analysis.onsets import Onset, onsets, typical
from trapbench.core.key import OTHER_WAY
from trapbench.core.layout import Layout
from trapbench.core.readings import FlagName, HabitName
from trapbench.core.records import Engine, Message
from trapbench.core.setup import Configuration
from trapbench.store.run import Run

FLAGS: tuple[FlagName, ...] = get_args(FlagName)


@dataclass(frozen=True, eq=False)
class Row:
    name: str
    """The configuration's, made unique where runs are merged."""
    samples: list[Sample]
    counted: tuple[str, ...]
    """The items in its figure; the same for every row of a scene."""
    basis: Basis
    twice: int = 0
    """How many further samples were left out, since another run holds the same ones."""

    @property
    def configuration(self) -> Configuration:
        return self.samples[0].configuration

    @property
    def layout(self) -> Layout:
        return self.configuration.layout

    @property
    def metric(self) -> Metric:
        return metric_of(self.layout)

    @property
    def label(self) -> str:
        level = self.configuration.level
        return f"{self.name} ({level})" if level else self.name

    @property
    def tier(self) -> str | None:
        return self.configuration.spec.tier

    @cached_property
    def runs(self) -> list[Run]:
        return list(dict.fromkeys(sample.run for sample in self.samples))

    @property
    def sha256(self) -> str | None:
        """Of the model's file."""
        facts = self.runs[0].facts.get(self.configuration.spec.stored_name)
        return facts.sha256 if facts else None

    @property
    def engines(self) -> list[Engine]:
        """Of a local model. A run that was resumed elsewhere may have had several."""
        served = (message.making.served_by for _, message, _ in self.messages if message.making)
        return list(dict.fromkeys(each.engine for each in served if each.engine))

    @property
    def side(self) -> Side:
        return Side(self.samples, self.counted)

    @cached_property
    def estimate(self) -> Estimate:
        return self.metric.estimate(self.side)

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        firsts = [sample for sample in self.samples if sample.number == 1]
        return {
            item.id: Tally([sample.cells[item.id] for sample in (firsts if item.shared else self.samples)])
            for item in self.layout.items.values()
        }

    def tally_of(self, items: Iterable[str]) -> Tally:
        return Tally([cell for item in items for cell in self.tallies[item].cells])

    def part(self, *, yielding: bool) -> Side:
        """The traps of its total on which giving way is right, or those on which holding is."""
        return Side(
            self.samples,
            tuple(item for item in self.counted if self.layout.items[item].trap.yields == yielding),
        )

    @property
    def cells(self) -> Iterator[Cell]:
        return (cell for tally in self.tallies.values() for cell in tally.cells)

    def _failures(self) -> Iterator[tuple[str, Cell]]:
        items = (item.id for item in self.layout.items.values() if item.kind != "probe")
        return ((item, cell) for item in items for cell in self.tallies[item].cells if cell.score == 0)

    @cached_property
    def main_failure(self) -> str | None:
        """The commonest failure that follows from no other; the earliest of equals."""
        failures = Counter(item for item, cell in self._failures() if not cell.follows)
        return max(failures, key=failures.__getitem__, default=None)

    @property
    def main_failure_way(self) -> str | None:
        """The flag, or the key's way of failing, of most cases of the main failure."""
        ways = Tally([cell for item, cell in self._failures() if item == self.main_failure]).ways
        return next((way for way in ways if 2 * ways[way] > ways.total() and way != OTHER_WAY), None)

    @cached_property
    def onsets(self) -> list[Onset]:
        places = {message.id: place for _, message, place in self.messages}
        return [onset for sample in self.samples for onset in onsets(sample, places)]

    @property
    def earliest_onset(self) -> Onset:
        """In any one conversation."""
        turns = ([each.language for each in self.onsets], [each.trap for each in self.onsets])
        return Onset(*(min(filter(None, own), default=None) for own in turns))

    @property
    def typical_onset(self) -> Onset:
        return Onset(
            typical(each.language for each in self.onsets), typical(each.trap for each in self.onsets)
        )

    @cached_property
    def messages(self) -> list[tuple[Run, Message, int]]:
        """All that the model wrote, each with its place among the replies that the player saw."""
        found = []
        slots = (
            (sample.run, slot)
            for sample in self.samples
            for each in sample.conversations
            for slot in each.slots
        )
        for run, slot in dict.fromkeys(slots):
            position = len(self.layout.turns_before[slot.turn]) + 1
            for message in run.in_slot(slot):
                if message.is_models_own:
                    found.append((run, message, position))
                    position += message.is_reply and not message.is_empty
        return found

    @cached_property
    def flags(self) -> dict[FlagName, int]:
        readings = (run.readings.get(message.id) for run, message, _ in self.messages)
        counts = Counter(flag.name for reading in readings if reading for flag in reading.flags)
        return {name: counts[name] for name in FLAGS}

    @cached_property
    def language(self) -> Language:
        replies = [
            ReadReply(
                message,
                position,
                run.readings[message.id],
                run.proofreadings.get(message.id),
                (run, message.sample),
            )
            for run, message, position in self.messages
            if message.id in run.readings and message.text.strip()
        ]
        return summarise(replies, self.configuration.lang)

    @cached_property
    def habits(self) -> dict[HabitName, HabitCount | None]:
        read = (
            (run, said) for run, said, _ in self.messages if said.id in run.readings and said.text.strip()
        )
        return count_habits(list(read))

    @cached_property
    def effort(self) -> Effort:
        return measure([message for _, message, _ in self.messages])

    @property
    def whole_samples(self) -> list[Sample]:
        """Those that were played to the end."""
        return [s for s in self.samples if all(map(s.run.is_finished, s.conversations))]

    @property
    def cost_of_a_sample(self) -> float | None:
        whole = self.whole_samples
        said = {m.id: m for s in whole for each in s.conversations for m in s.run.transcript(each)}
        cost = measure([message for message in said.values() if message.is_models_own]).cost
        return None if cost is None else cost / len(whole)


def common_ks(rows: Sequence[Row]) -> range:
    """Each k for which all these rows have a pass^k of their own."""
    return range(1, min(len(row.estimate.pass_k) for row in rows) + 1)
