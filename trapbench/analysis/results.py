"""Runs, gathered into tables of rows that may be compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from trapbench.analysis.cells import Sample, read_sample
from trapbench.analysis.rows import Row
from trapbench.core.errors import InputError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.setup import Configuration, KeyedScene
from trapbench.scoring.standing import has_believed_judge
from trapbench.store.run import Run

USUAL_K = 3


@dataclass(frozen=True, eq=False)
class Group:
    """The rows of one scene, prompt and language. Nothing is ever pooled across groups."""

    keyed: KeyedScene
    prompt: str
    lang: str
    rows: list[Row]

    @property
    def scene_name(self) -> str:
        return self.keyed.scene.title or self.keyed.scene.id

    @cached_property
    def traps(self) -> list[str]:
        """Those with a right answer; at a desk, the tasks."""
        return [trap for trap in self.rows[0].tallies if not self.rows[0].is_probe(trap)]

    @property
    def counted(self) -> tuple[str, ...]:
        return self.rows[0].counted

    @cached_property
    def left_out(self) -> list[str]:
        """Traps that would count if they had been judged."""
        return [trap for trap in self.traps if trap not in self.counted and not self.rows[0].is_shared(trap)]

    @cached_property
    def k(self) -> int:
        """One k for every row's pass^k."""
        return min([USUAL_K, *(len(row.samples) for row in self.rows if len(row.samples) > 1)])

    def trap_name(self, trap: str) -> str:
        name = trap if self.keyed.scene.desk else self.keyed.key.trap_by_id[trap].name
        return trap if name == trap else f"{trap} {name}"

    @cached_property
    def tiers(self) -> dict[str | None, list[Row]]:
        """From the lowest mean to the highest. Inside a tier, rows keep the plan's order."""
        tiers: dict[str | None, list[Row]] = {}
        for row in self.rows:
            tiers.setdefault(row.tier, []).append(row)

        def mean(tier: str | None) -> float:
            means = [row.share for row in tiers[tier] if row.share is not None]
            return sum(means) / len(means) if means else -1

        return {tier: tiers[tier] for tier in sorted(tiers, key=mean)}

    @property
    def traps_by_ease(self) -> list[str]:
        """The order in which abilities appear: what most rows pass comes first, and the unscored last."""

        def failure_rate(trap: str) -> float:
            means = [mean for row in self.rows if (mean := row.tallies[trap].mean) is not None]
            return 1 - sum(means) / len(means) if means and trap not in self.left_out else 2

        return sorted(self.traps, key=failure_rate)


@dataclass(frozen=True, eq=False)
class Results:
    runs: list[Run]
    groups: list[Group]

    @property
    def rows(self) -> list[Row]:
        return [row for group in self.groups for row in group.rows]

    @property
    def scenes(self) -> list[KeyedScene]:
        return list({group.keyed.scene.id: group.keyed for group in self.groups}.values())

    def full_label(self, row: Row) -> str:
        """The row's label, with what tells its table from the others."""
        own = row.configuration
        scenes = {group.keyed.scene.id for group in self.groups if group.lang == own.lang}
        parts = [own.scene.id] * (len(scenes) > 1)
        parts += [own.prompt] * any(group.prompt != own.prompt for group in self.groups)
        parts += [own.lang] * any(group.lang != own.lang for group in self.groups)
        return " / ".join([row.label, *parts])


def gather(runs: Sequence[Run]) -> Results:
    """One configuration that ran under the same settings in several runs is one row."""
    _check_they_match(runs)
    names: dict[tuple[str, str], str] = {}
    by_group: dict[tuple[str, str, str], dict[tuple[str, str], list[Sample]]] = {}
    for run in runs:
        for row in run.configurations.values():
            rows = by_group.setdefault((row.scene.id, row.prompt, row.lang), {})
            samples = rows.setdefault((_unique_name(names, row), row.reasoning), [])
            samples += [read_sample(run, row, number) for number in range(1, row.samples + 1)]
    by_scene: dict[str, list[Sample]] = {}
    for (scene, _, _), rows in by_group.items():
        by_scene.setdefault(scene, []).extend(sample for samples in rows.values() for sample in samples)
    counted = {scene: _counted_traps(samples) for scene, samples in by_scene.items()}
    groups = []
    for (scene, prompt, lang), rows in by_group.items():
        table = [Row(name, samples, counted[scene]) for (name, _), samples in rows.items()]
        groups.append(Group(table[0].configuration.keyed, prompt, lang, table))
    return Results(list(runs), groups)


def settings_of(spec: ModelSpec) -> str:
    """All that makes two entries different models to test. Their address does not."""
    return spec.model_dump_json(include={"model", "temperature", "max_tokens", "reasoning_tokens", "request"})


def _unique_name(names: dict[tuple[str, str], str], row: Configuration) -> str:
    settings = settings_of(row.spec)
    namesakes = sum(name == row.name for name, _ in names)
    return names.setdefault((row.name, settings), f"{row.name} #{namesakes + 1}" if namesakes else row.name)


def _counted_traps(samples: list[Sample]) -> tuple[str, ...]:
    row = samples[0].configuration
    runs = dict.fromkeys(sample.run for sample in samples)
    without_judge = {run for run in runs if not has_believed_judge(run, row.key.digest)}
    unjudged = [sample for sample in samples if sample.run in without_judge]
    counted = []
    for trap in samples[0].cells:
        if row.scene.desk:
            rewards = (cell.standing.rule for sample in samples if (cell := sample.cells[trap]).standing)
            judged = any(reward and "assertions" in reward.fields for reward in rewards)
        else:
            written = row.key.trap_by_id[trap]
            if written.kind == "probe" or written.turn in row.scene.shared_turns:
                continue
            judged = written.kind == "judged"
        if not (judged and unjudged) or _is_reviewed(unjudged, trap):
            counted.append(trap)
    return tuple(counted)


def _is_reviewed(samples: list[Sample], trap: str) -> bool:
    """The user has scored every reply that no flag settled, and at least one."""
    items = [
        item for sample in samples if (item := sample.cells[trap].standing) and not item.message.is_empty
    ]
    return any(item.user for item in items) and all(item.score is not None for item in items)


def _check_they_match(runs: Sequence[Run]) -> None:
    for place, run in enumerate(runs):
        for other in runs[:place]:
            if reason := _mismatch(other, run):
                raise InputError(f"{other.folder} and {run.folder} cannot be one table: {reason}")


def _mismatch(first: Run, second: Run) -> str | None:
    if not first.messages.keys().isdisjoint(second.messages):
        return "they hold the same replies, which would count twice; name only one of them"
    ours, theirs = first.setup.scenes, second.setup.scenes
    families = [
        {keyed.scene.twin_of or keyed.scene.id for keyed in scenes.values()} for scenes in (ours, theirs)
    ]
    if families[0].isdisjoint(families[1]):
        scenes = f"{', '.join(ours)}; {', '.join(theirs)}"
        return f"they played different scenes ({scenes}); report each by itself"
    for scene in sorted(ours.keys() & theirs.keys()):
        played = {"lang", "prompts", "turns", "desk"}
        if ours[scene].scene.model_dump(include=played) != theirs[scene].scene.model_dump(include=played):
            return f'the text of the scene "{scene}" differs; report each by itself'
        if ours[scene].key.digest != theirs[scene].key.digest:
            return f'their keys for "{scene}" differ; score both with one: `trapbench score RUN --key FILE`'
        data = {(run.setup.plan.data_digest, frozenset(run.setup.plan.tasks)) for run in (first, second)}
        if ours[scene].scene.desk and len(data) > 1:
            return "their data or their tasks differ; report each by itself"
    return None
