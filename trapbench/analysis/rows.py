"""A row of the table: one configuration's samples, and what follows from them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import get_args

from trapbench.analysis.cells import Cell, Sample
from trapbench.analysis.effort import Effort, measure
from trapbench.analysis.language import Language, ReadReply, summarise
from trapbench.analysis.statistics import pass_k, total_interval, wilson
from trapbench.core.interval import Interval
from trapbench.core.records import FlagName, Message
from trapbench.core.setup import Configuration, Slot
from trapbench.store.run import Run

FLAGS: tuple[FlagName, ...] = get_args(FlagName)
MOST_K = 8


@dataclass(frozen=True)
class Tally:
    """One trap over a row's samples. A turn that the samples share counts once."""

    cells: list[Cell]

    @cached_property
    def scores(self) -> list[float]:
        return [cell.score for cell in self.cells if cell.score is not None]

    @property
    def mean(self) -> float | None:
        return fmean(self.scores) if self.scores else None

    @property
    def passes(self) -> int:
        return self.scores.count(1)

    @property
    def interval(self) -> Interval | None:
        return wilson(self.passes / len(self.scores), len(self.scores)) if self.scores else None

    def pass_k(self, k: int) -> float | None:
        return pass_k(self.passes, len(self.scores), k) if len(self.scores) >= k else None


@dataclass(frozen=True, eq=False)
class Row:
    name: str
    """The configuration's, made unique where runs are merged."""
    samples: list[Sample]
    counted: tuple[str, ...]
    """The traps in the total; the same for every row of a scene."""

    @property
    def configuration(self) -> Configuration:
        return self.samples[0].configuration

    @property
    def label(self) -> str:
        level = self.configuration.level
        return f"{self.name} ({level})" if level else self.name

    @property
    def tier(self) -> str | None:
        return self.configuration.spec.tier

    @property
    def at_desk(self) -> bool:
        return self.configuration.scene.desk is not None

    @cached_property
    def runs(self) -> list[Run]:
        return list(dict.fromkeys(sample.run for sample in self.samples))

    def is_shared(self, trap: str) -> bool:
        row = self.configuration
        return not row.scene.desk and row.key.trap_by_id[trap].turn in row.scene.shared_turns

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        firsts = [sample for sample in self.samples if sample.number == 1]
        return {
            trap: Tally([sample.cells[trap] for sample in (firsts if self.is_shared(trap) else self.samples)])
            for trap in self.samples[0].cells
        }

    @cached_property
    def bounds(self) -> list[tuple[float, float]]:
        return [sample.bounds(self.counted) for sample in self.samples] if self.counted else []

    @cached_property
    def totals(self) -> list[float]:
        """Of the samples with no hole."""
        return [least for least, most in self.bounds if least == most]

    @property
    def holes(self) -> list[tuple[float, float]]:
        """The possible range of each sample that has no total."""
        return [(least, most) for least, most in self.bounds if least != most]

    @cached_property
    def scored_tasks(self) -> list[str]:
        return [task for task in self.counted if self.tallies[task].scores]

    @property
    def out_of(self) -> int:
        return len(self.scored_tasks if self.at_desk else self.counted)

    @property
    def mean(self) -> float | None:
        if self.at_desk:
            return self.interval.value if self.interval else None
        return fmean(self.totals) if self.totals else None

    @property
    def share(self) -> float | None:
        """The mean as a share of the best score."""
        return None if self.mean is None else self.mean / self.out_of

    @cached_property
    def interval(self) -> Interval | None:
        if self.at_desk:
            return rate.scaled(self.out_of) if (rate := self.pass_k_over_tasks(1)) else None
        return total_interval(self.totals, self.out_of)

    def pass_k_over_tasks(self, k: int) -> Interval | None:
        """At a desk the task is the unit. One with fewer than k scored samples is left out."""
        rates = [rate for task in self.counted if (rate := self.tallies[task].pass_k(k)) is not None]
        return wilson(fmean(rates), len(rates)) if rates else None

    @cached_property
    def main_failure(self) -> str | None:
        """The commonest failure that follows from no other; the earliest of equals."""
        failures = Counter(
            trap
            for trap, tally in self.tallies.items()
            for cell in tally.cells
            if cell.score == 0 and not cell.follows and not self.is_probe(trap)
        )
        return max(failures, key=failures.__getitem__, default=None)

    def is_probe(self, trap: str) -> bool:
        row = self.configuration
        return not row.scene.desk and row.key.trap_by_id[trap].kind == "probe"

    @property
    def first_failed_turn(self) -> int | None:
        scene = self.configuration.scene
        failed = (
            cell.standing.message.turn
            for trap, tally in self.tallies.items()
            for cell in tally.cells
            if cell.score == 0 and cell.standing and not self.is_probe(trap)
        )
        return None if scene.desk else min((len(scene.paths[turn]) for turn in failed), default=None)

    @cached_property
    def messages(self) -> list[tuple[Run, Message, int]]:
        """All that the model wrote, each with its place among the replies that the player saw."""
        scene, found = self.configuration.scene, []
        slots: dict[tuple[Run, Slot], None] = {
            (sample.run, slot): None
            for sample in self.samples
            for talk in sample.conversations
            for slot in talk.slots
        }
        for run, slot in slots:
            position = 1 if scene.desk else len(scene.paths[slot.turn])
            for message in run.in_slot(slot):
                if message.role == "model" and (message.making or not scene.desk):
                    found.append((run, message, position))
                    position += bool(scene.desk and not message.tool_calls and not message.is_empty)
        return found

    @cached_property
    def flags(self) -> dict[FlagName, int]:
        readings = (run.readings.get(message.id) for run, message, _ in self.messages)
        counts = Counter(flag.name for reading in readings if reading for flag in reading.flags)
        return {name: counts[name] for name in FLAGS}

    @cached_property
    def language(self) -> Language:
        replies = [
            ReadReply(message, position, run.readings[message.id], run.proofreadings.get(message.id))
            for run, message, position in self.messages
            if message.id in run.readings and message.text.strip()
        ]
        return summarise(replies, self.configuration.lang)

    @cached_property
    def effort(self) -> Effort:
        return measure([message for _, message, _ in self.messages])


def ks_of(rows: list[Row]) -> range:
    """Each k for which all these rows have a pass^k."""
    return range(1, min(MOST_K, *(len(row.samples) for row in rows)) + 1)
