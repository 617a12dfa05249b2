"""A run in one line, for the home screen."""

from dataclasses import dataclass
from pathlib import Path

from trapbench.analysis.claims import against_best
from trapbench.analysis.results import Results, gather
from trapbench.core.errors import TrapbenchError
from trapbench.core.wording import ENGLISH
from trapbench.report.scales import SCALES
from trapbench.report.sections.findings import Findings
from trapbench.store.folder import open_run


@dataclass(frozen=True)
class Overview:
    state: str
    headline: str
    details: list[str]


def _headline(results: Results) -> str:
    group = results.groups[0]
    scene = ", ".join(keyed.scene.id for keyed in results.scenes)
    if gaps := against_best(group):
        below = sum(gap.sign > 0 for gap in gaps)
        if not below:
            return f"{scene}: {len(gaps) + 1} rows, not separated"
        return f"{scene}: {below} of {len(group.rows)} rows clearly below {gaps[0].first[0].label}"
    if len(group.rows) == 1 and group.has_figures:
        return f"{scene}: {group.rows[0].label} {SCALES[group.metric].total(group.rows[0], ENGLISH).text}"
    return f"{scene}: {', '.join(dict.fromkeys(row.name for row in results.rows))}"


def overview(folder: Path) -> Overview:
    try:
        run = open_run(folder)
    except TrapbenchError as error:
        return Overview("unreadable", str(error), [str(error)])
    finished = [run.is_finished(conversation) for conversation in run.conversations]
    results = gather([run])
    state = "finished" if all(finished) else f"{sum(finished)}/{len(finished)} done"
    names = ENGLISH.listed(row.name for row in results.rows)
    rows = f"{run.manifest.created.astimezone():%Y-%m-%d %H:%M}: {names}."
    return Overview(state, _headline(results), [rows, *Findings(results, ENGLISH).sentences])
