"""Runs, gathered into tables of rows that may be compared."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from trapbench.analysis.basis import Basis
from trapbench.analysis.cells import Sample, read_sample
from trapbench.analysis.metrics import Metric
from trapbench.analysis.pooling import each_once, row_names
from trapbench.analysis.rows import Row
from trapbench.core.errors import InputError
from trapbench.core.layout import Item, Layout
from trapbench.core.setup import Configuration, KeyedScene, Table
from trapbench.files.earlier_keys import changed_traps
from trapbench.store.run import Run

USUAL_K = 3


@dataclass(frozen=True, eq=False)
class Group:
    """The rows of one scene, prompt, language and padding. Nothing is ever pooled across groups."""

    keyed: KeyedScene
    prompt: str
    lang: str
    rows: list[Row]
    """By tier, and otherwise in the plan's order."""

    @property
    def table(self) -> Table:
        return self.rows[0].configuration.table

    @property
    def layout(self) -> Layout:
        return self.rows[0].layout

    @property
    def metric(self) -> Metric:
        return self.rows[0].metric

    @cached_property
    def items(self) -> list[Item]:
        """Those with a right answer."""
        return [item for item in self.layout.items.values() if item.kind != "probe"]

    @property
    def basis(self) -> Basis:
        return self.rows[0].basis

    @property
    def counted(self) -> tuple[str, ...]:
        return self.rows[0].counted

    @cached_property
    def left_out(self) -> list[str]:
        """Items that would count if they had been judged, and judged alike."""
        return [item.id for item in self.items if item.id not in self.counted and not item.shared]

    @property
    def has_figures(self) -> bool:
        return any(row.estimate.mean is not None for row in self.rows)

    @cached_property
    def k(self) -> int:
        """One k for every row's pass^k."""
        return min([USUAL_K, *(len(row.samples) for row in self.rows if len(row.samples) > 1)])

    @cached_property
    def tiers(self) -> dict[str | None, list[Row]]:
        """From the lowest mean to the highest. Inside a tier, rows keep the plan's order."""
        tiers: dict[str | None, list[Row]] = {}
        for row in self.rows:
            tiers.setdefault(row.tier, []).append(row)

        def mean(tier: str | None) -> float:
            means = [share for row in tiers[tier] if (share := row.estimate.share) is not None]
            return sum(means) / len(means) if means else -1

        return {tier: tiers[tier] for tier in sorted(tiers, key=mean)}

    @property
    def items_by_ease(self) -> list[Item]:
        """The order in which abilities appear: what most rows pass comes first, and the unscored last."""

        def failure_rate(item: Item) -> float:
            means = [mean for row in self.rows if (mean := row.tallies[item.id].mean) is not None]
            return 1 - sum(means) / len(means) if means and item.id not in self.left_out else 2

        return sorted(self.items, key=failure_rate)


@dataclass(frozen=True, eq=False)
class Results:
    runs: list[Run]
    groups: list[Group]

    @property
    def rows(self) -> list[Row]:
        return [row for group in self.groups for row in group.rows]

    @property
    def scenes(self) -> list[KeyedScene]:
        """With no padding."""
        return list({name: keyed for run in self.runs for name, keyed in run.setup.scenes.items()}.values())

    @property
    def hidden(self) -> set[str]:
        """The labels of the rows that the user has left out."""
        every = (each for run in self.runs for each in run.configurations.values())
        return {each.label for each in every if each.is_hidden}

    def only(self, rows: Collection[Row]) -> "Results":
        groups = (replace(group, rows=[row for row in group.rows if row in rows]) for group in self.groups)
        return Results(self.runs, [group for group in groups if group.rows])

    def group_of(self, row: Row) -> Group:
        return next(group for group in self.groups if row in group.rows)

    def full_label(self, row: Row, translated: Callable[[str], str] = str) -> str:
        """The row's label, with what tells its table from the others."""
        own = row.configuration
        differing = (
            (own.scene.id, {group.keyed.scene.id for group in self.groups if group.lang == own.lang}),
            (translated(own.prompt), {group.prompt for group in self.groups}),
            (own.lang, {group.lang for group in self.groups}),
            (f"+{own.padding}", {str(group.table.padding) for group in self.groups}),
        )
        return " / ".join([row.label, *(part for part, among in differing if len(among) > 1)])


def gather(runs: Sequence[Run]) -> Results:
    """One model at one server under one set of conditions is one row, in however many runs it played."""
    _check_they_match(runs)
    played: dict[str, list[tuple[Run, Configuration]]] = {}
    for run in runs:
        for each in _shown(run):
            played.setdefault(each.scene.id, []).append((run, each))
    bases = {scene: Basis.of(own) for scene, own in played.items()}
    names = row_names(runs)
    by_group: dict[Table, dict[tuple[str, str], list[Sample]]] = {}
    by_scene: dict[str, list[Sample]] = {}
    for run in runs:
        for each in _shown(run):
            unlike = bases[each.scene.id].unlike
            samples = [read_sample(run, each, number, unlike) for number in range(1, each.samples + 1)]
            rows = by_group.setdefault(each.table, {})
            rows.setdefault((names[run, each.name], each.reasoning), []).extend(samples)
            by_scene.setdefault(each.scene.id, []).extend(samples)
    counted = {scene: bases[scene].items_in_total(samples) for scene, samples in by_scene.items()}
    groups = []
    for (scene, prompt, lang, _), rows in by_group.items():
        table = []
        for (name, _), samples in rows.items():
            own = each_once(samples)
            table.append(Row(name, own, counted[scene], bases[scene], twice=len(samples) - len(own)))
        tiers = list(dict.fromkeys(row.tier for row in table))
        table.sort(key=lambda row: tiers.index(row.tier))
        groups.append(Group(table[0].configuration.keyed, prompt, lang, table))
    return Results(list(runs), groups)


def _shown(run: Run) -> list[Configuration]:
    return [each for each in run.configurations.values() if not each.is_hidden]


def _check_they_match(runs: Sequence[Run]) -> None:
    for place, run in enumerate(runs):
        for other in runs[:place]:
            if reason := _mismatch(other, run):
                raise InputError(f"{other.folder} and {run.folder} cannot be one table: {reason}")


def _mismatch(first: Run, second: Run) -> str | None:
    if not first.messages.keys().isdisjoint(second.messages):
        return "they hold the same replies, which would count twice; name only one of them"
    ours, theirs = first.setup.scenes, second.setup.scenes
    families = [{keyed.scene.family for keyed in scenes.values()} for scenes in (ours, theirs)]
    if families[0].isdisjoint(families[1]):
        played = f"{', '.join(ours)}; {', '.join(theirs)}"
        return f"they played different scenes ({played}); report each by itself"
    for scene in sorted(ours.keys() & theirs.keys()):
        if not ours[scene].scene.plays_like(theirs[scene].scene):
            return f'the text of the scene "{scene}" differs; report each by itself'
        if changed_traps(scene, [ours[scene].key.digest, theirs[scene].key.digest]) is None:
            return f'their keys for "{scene}" differ; score both with one: `trapbench score RUN --key FILE`'
        data = {(run.setup.plan.data_digest, frozenset(run.setup.plan.tasks)) for run in (first, second)}
        if "data" in ours[scene].layout.plan_fields and len(data) > 1:
            return "their data or their tasks differ; report each by itself"
    return None
