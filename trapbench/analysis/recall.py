"""How well planted facts are remembered, by their distance from the trap."""

from trapbench.analysis.cells import Tally
from trapbench.analysis.results import Group, Results
from trapbench.analysis.rows import Row
from trapbench.core.padding import recall_traps


def by_distance(results: Results) -> list[list[Group]]:
    """The tables that differ only in their padding, the shortest first, wherever one has any."""
    alike: dict[object, list[Group]] = {}
    for group in sorted(results.groups, key=lambda group: group.table.padding):
        alike.setdefault(group.table._replace(padding=0), []).append(group)
    return [groups for groups in alike.values() if groups[-1].table.padding]


def recall_items(group: Group) -> list[str]:
    return [trap.id for trap in recall_traps(group.keyed.scene, group.keyed.key) if trap.kind != "probe"]


def distances(group: Group) -> dict[str, int]:
    """By item: how many turns after its plant it comes."""
    before, traps = group.layout.turns_before, group.keyed.key.trap_by_id
    return {
        item: len(before[traps[item].turn]) - len(before[traps[item].plant or ""])
        for item in recall_items(group)
    }


def recall(group: Group, row: Row) -> Tally:
    return row.tally_of([item for item in recall_items(group) if item in row.counted])
