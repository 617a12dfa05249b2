"""A run in one line, for the home screen."""

from dataclasses import dataclass
from pathlib import Path

from trapbench.analysis.claims import against_best
from trapbench.analysis.results import Results, gather
from trapbench.core.errors import TrapbenchError
from trapbench.core.wording import say
from trapbench.report.scales import SCALES
from trapbench.report.sections.findings import Findings
from trapbench.store.folder import open_run


@dataclass(frozen=True)
class Overview:
    state: str
    headline: str
    details: list[str]
    is_finished: bool = False


def _headline(results: Results) -> str:
    group = results.groups[0]
    scene = say.text(results.runs[0].setup.plan.title) or ", ".join(
        keyed.scene.id for keyed in results.scenes
    )
    if gaps := against_best(group):
        below = sum(gap.sign > 0 for gap in gaps)
        if not below:
            return say.counted(
                "{scene}: {count} rows, not separated",
                "{scene}: {count} rows, not separated",
                len(gaps) + 1,
                scene=scene,
            )
        return say(
            "{scene}: {below} of {rows} rows clearly below {best}",
            scene=scene,
            below=below,
            rows=len(group.rows),
            best=gaps[0].first[0].label,
        )
    if len(group.rows) == 1 and group.has_figures:
        return f"{scene}: {group.rows[0].label} {SCALES[group.metric].total(group.rows[0], say).text}"
    return f"{scene}: {', '.join(dict.fromkeys(row.name for row in results.rows))}"


def overview(folder: Path) -> Overview:
    try:
        run = open_run(folder)
    except TrapbenchError as error:
        return Overview(say("unreadable"), str(error), [str(error)])
    finished = [run.is_finished(conversation) for conversation in run.conversations]
    results = gather([run])
    state = (
        say("finished")
        if all(finished)
        else say("{done}/{total} done", done=sum(finished), total=len(finished))
    )
    names = say.listed(row.name for row in results.rows)
    created = run.manifest.created.astimezone()
    rows = f"{say.date(created)} {created:%H:%M}: {names}."
    return Overview(state, _headline(results), [rows, *Findings(results, say).sentences], all(finished))
