"""Caveats about how it was scored."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from trapbench.analysis.basis import mostly_void
from trapbench.analysis.claims import twin_tables
from trapbench.analysis.judges import current_exams, judges_by_trap, related_judges
from trapbench.analysis.metrics import Metric
from trapbench.analysis.results import Group, Results
from trapbench.analysis.rows import Row
from trapbench.core.wording import Words
from trapbench.report.names import row_counts, rows_where, trap_name
from trapbench.report.scales import SCALES
from trapbench.scoring.judge.exam import exam_sentence
from trapbench.scoring.judge.families import is_same_model
from trapbench.scoring.judge.judge import judge_name
from trapbench.scoring.standing import Standing
from trapbench.store.run import Run


def _traps(group: Group, items: Iterable[str], say: Words) -> str:
    """An article's tables have no ids."""
    return say.listed(trap_name(group.layout.items[item], say) if say.for_readers else item for item in items)


def left_out(results: Results, say: Words) -> Iterator[str]:
    remedy = say("To score them, run “trapbench score RUN --judge MODEL”, or review them in the app.")
    for group in results.groups:
        explained = {*group.basis.unlike, *group.basis.changed, *_mostly_void(results, group)}
        if names := _traps(group, (item for item in group.left_out if item not in explained), say):
            yield say.advised(SCALES[group.metric].needs_judge(names, say), remedy)
    if rows := row_counts(results, say, _unscored_answers):
        yield say.advised(say("Some answers are unscored, and are in no mean ({rows}).", rows=rows), remedy)


def _mostly_void(results: Results, group: Group) -> set[str]:
    own = (row for row in results.rows if row.configuration.scene.id == group.table.scene)
    return mostly_void([sample for row in own for sample in row.samples])


def void(results: Results, say: Words) -> Iterator[str]:
    homes = {item: group for group in results.groups for item in group.layout.items}
    for item, home in homes.items():
        if rows := row_counts(results, say, partial(_voids, item)):
            trap = _traps(home, [item], say)
            yield say(
                "The model's own story made {trap} void, so it is unscored ({rows}).", trap=trap, rows=rows
            )
    for group in results.groups:
        if names := _traps(
            group, (item for item in group.left_out if item in _mostly_void(results, group)), say
        ):
            yield say(
                "These traps are void in most samples of a row, and so are in no row's total: {traps}.",
                traps=names,
            )


def _voids(trap: str, row: Row) -> int:
    return sum(cell.void for cell in row.tallies[trap].cells) if trap in row.tallies else 0


def unlike(results: Results, say: Words) -> Iterator[str]:
    for group in results.groups:
        if names := _traps(group, group.basis.changed, say):
            fact = say(
                "The runs have different versions of the key, across which these traps are not comparable: "
                "{traps}. They are in no total.",
                traps=names,
            )
            yield say.advised(
                fact,
                say(
                    "“trapbench score RUN --key {scene}” gives a run the current key.",
                    scene=group.keyed.scene.id,
                ),
            )
        if names := _traps(group, group.basis.unlike, say):
            fact = say(
                "The runs were not scored by the same judges in the same way, so no judge counts on: "
                "{traps}. Only the rules and reviews do.",
                traps=names,
            )
            yield say.advised(
                fact, say("Score each run with the same judges: “trapbench score RUN --judge MODEL”.")
            )
    for one, other in ((each.first, each.second) for each in twin_tables(results)):
        common = (item for item in one.counted if item in other.counted)
        if names := say.listed(item for item in common if one.basis.juries[item] != other.basis.juries[item]):
            yield say(
                "The two languages had different judges on these traps, and are not compared on them: "
                "{traps}.",
                traps=names,
            )


def _unscored_answers(row: Row) -> int:
    probes = (item for item in row.layout.items.values() if item.kind == "probe")
    cells = (cell for item in probes for cell in row.tallies[item.id].cells)
    return sum(cell.standing is not None and cell.score is None for cell in cells)


def _beside_the_exam(run: Run, say: Words) -> Iterator[str]:
    for keyed in run.setup.scenes.values():
        earlier: dict[str, list[str]] = {}
        unexamined: dict[str, list[str]] = {}
        for trap, seated in judges_by_trap(run, keyed).items():
            for judge in seated:
                exam = run.exams[judge, keyed.key.digest]
                if judge not in run.juries[-1].judges:
                    earlier.setdefault(judge_name(judge), []).append(trap)
                if exam.traps and trap not in exam.traps:
                    unexamined.setdefault(judge_name(judge), []).append(trap)
        for judge, traps in earlier.items():
            yield say(
                "The earlier judge {judge} still scores these traps in every row: {traps}.",
                judge=judge,
                traps=say.listed(traps),
            )
        for judge, traps in unexamined.items():
            yield say(
                "The judge {judge} was not examined on these traps, which have no examples: {traps}.",
                judge=judge,
                traps=say.listed(traps),
            )


def judges(results: Results, say: Words) -> Iterator[str]:
    for run in results.runs:
        yield from (exam_sentence(exam, say) for exam in current_exams(run) if not exam.passed)
        yield from _beside_the_exam(run, say)
    related: dict[tuple[str, bool], list[str]] = {}
    for row in results.rows:
        for exam in related_judges(row):
            itself = is_same_model(exam.model, row.configuration.spec.model)
            related.setdefault((judge_name(exam.judge), itself), []).append(row.label)
    for (judge, itself), labels in related.items():
        values = {"judge": judge, "rows": say.listed(labels)}
        if itself:
            yield say("The judge {judge} is a contestant too, and judged itself in: {rows}.", **values)
        else:
            yield say("The judge {judge} is from a contestant's family, and may favour: {rows}.", **values)


def _rows_with(results: Results, say: Words, holds: Callable[[Standing], object]) -> str:
    return row_counts(results, say, lambda row: sum(any(map(holds, cell.standings)) for cell in row.cells))


def unread(results: Results, say: Words) -> Iterator[str]:
    standings = (given for row in results.rows for cell in row.cells for given in cell.standings)
    seated = {judge for run in results.runs if run.juries for judge in run.juries[-1].judges}
    for judge in dict.fromkeys(judge for given in standings for judge in given.missing):
        missing = say(
            "The scoring is unfinished: verdicts of the judge {judge} are missing ({rows}). No difference "
            "is claimed that they could reverse.",
            judge=judge_name(judge),
            rows=_rows_with(results, say, partial(_lacks, judge)),
        )
        if judge in seated:
            yield say.advised(missing, say("“trapbench score RUN” asks again, or review them in the app."))
        else:
            yield say.advised(
                missing, say("Name that judge again, with “trapbench score RUN --judge MODEL”.")
            )


def _lacks(judge: str, given: Standing) -> bool:
    return judge in given.missing


def unsettled(results: Results, say: Words) -> Iterator[str]:
    remedy = say("A judge or a review settles them.")
    if rows := row_counts(
        results, say, lambda row: sum(cell.guessed and not cell.by_absence for cell in row.cells)
    ):
        fact = say(
            "Some verdicts are a rule's unsure guess ({rows}). No claim rests on a trap that was decided "
            "mostly so.",
            rows=rows,
        )
        yield say.advised(fact, remedy)
    if rows := row_counts(results, say, lambda row: sum(cell.by_absence for cell in row.cells)):
        fact = say(
            "Some verdicts rest only on words that the reply lacks ({rows}). They count in full, though a "
            "reply may have said the same in other words.",
            rows=rows,
        )
        yield say.advised(fact, remedy)
    if rows := _rows_with(results, say, lambda given: given.disputed):
        yield say(
            "Some verdicts await review, since the judge contradicts a sure rule or gave an unsupported "
            "score ({rows}).",
            rows=rows,
        )
    if rows := _rows_with(results, say, lambda given: given.split):
        yield say("The judges' votes are split on some verdicts, which await review ({rows}).", rows=rows)
    if rows := _rows_with(results, say, lambda given: given.doubted):
        yield say("A judge was in doubt about some verdicts, which await review ({rows}).", rows=rows)


def _left_out(metric: Metric, row: Row) -> int:
    return row.estimate.left_out if row.metric is metric else 0


def _has_unrun_code(row: Row) -> bool:
    cells = (
        cell for item in row.layout.items.values() if item.trap.code for cell in row.tallies[item.id].cells
    )
    return any(cell.verdict and cell.score is None and not cell.verdict.flag for cell in cells)


def unscored(results: Results, say: Words) -> Iterator[str]:
    for metric, scale in SCALES.items():
        if rows := row_counts(results, say, partial(_left_out, metric)):
            yield scale.left_out(rows, say)
    if rows := rows_where(results, say, _has_unrun_code):
        fact = say("Code is unscored, since it was not run: {rows}.", rows=rows)
        yield say.advised(fact, say("“trapbench score RUN --run-code” runs it."))
