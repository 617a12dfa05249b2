"""What all the rows of a scene are scored on, so that none has other judges or another key than the rest."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from trapbench.analysis.cells import Sample
from trapbench.core.layout import Item
from trapbench.core.records import Exam
from trapbench.core.setup import Configuration
from trapbench.files.earlier_keys import changed_traps
from trapbench.scoring.judge.judge import judge_name, likeness
from trapbench.scoring.jury import bench_on
from trapbench.store.run import Run


@dataclass(frozen=True)
class Basis:
    juries: dict[str, Hashable]
    """By item, who judged it in every run. None: nobody, or not the same in all."""
    unlike: list[str]
    """The items that the runs had judged differently. No judge counts on them."""
    changed: list[str]
    """The items whose meaning differs between the runs' keys."""

    @classmethod
    def of(cls, played: Sequence[tuple[Run, Configuration]]) -> "Basis":
        keys = {run: configuration.key.digest for run, configuration in played}
        scene, items = played[0][1].scene.id, played[0][1].layout.items.values()
        every = {item.id: {_jury(run, key, item) for run, key in keys.items()} for item in items}
        changed = changed_traps(scene, keys.values()) or ()
        return cls(
            {item: next(iter(juries)) if len(juries) == 1 else None for item, juries in every.items()},
            [item for item, juries in every.items() if len(juries) > 1],
            [item.id for item in items if item.trap.id in changed],
        )

    def items_in_total(self, samples: Sequence[Sample]) -> tuple[str, ...]:
        void = mostly_void(samples)
        return tuple(
            item.id
            for item in samples[0].configuration.layout.items.values()
            if item.kind != "probe" and not item.shared and item.id not in self.changed
            if item.id not in void
            if self.juries[item.id] or not _needs_reading(samples, item) or _is_reviewed(samples, item)
        )


def mostly_void(samples: Sequence[Sample]) -> set[str]:
    """The items that are void in most samples of some row. Counting them would leave that row no total."""
    voids = Counter(
        (sample.configuration, item) for sample in samples for item, cell in sample.cells.items() if cell.void
    )
    return {item for (configuration, item), count in voids.items() if 2 * count > configuration.samples}


def _jury(run: Run, key: str, item: Item) -> Hashable:
    bench = bench_on(run, key, item.trap.id)
    if bench is None or not item.trap.is_read:
        return None
    reads = bench.reads if item.trap.rules or item.watched else None
    return frozenset(_likeness(run, exam) for exam in bench.believed), reads


def _likeness(run: Run, exam: Exam) -> str:
    """An exam of release 768a1cc has none, so the plan tells it."""
    named = exam.model, judge_name(exam.judge)
    planned = (likeness(spec) for spec in run.setup.plan.panel if (spec.model, spec.display_name) == named)
    return exam.likeness or next(planned, exam.judge)


def _needs_reading(samples: Sequence[Sample], item: Item) -> bool:
    ruled = (given.rule for sample in samples if (given := sample.cells[item.id].standing))
    return (item.scope == "reply" and item.trap.needs_reader) or any(
        rule and "assertions" in rule.fields for rule in ruled
    )


def _is_reviewed(samples: Sequence[Sample], item: Item) -> bool:
    """The user has scored every reply that no flag settled, and at least one."""
    standings = (sample.cells[item.id].standing for sample in samples)
    answered = [given for given in standings if given and not given.message.is_empty]
    return any(given.user for given in answered) and all(
        given.score is not None or given.void for given in answered
    )
