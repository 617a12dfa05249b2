"""Caveats about how it was scored."""

from collections.abc import Iterator

from trapbench.analysis.cells import Cell
from trapbench.analysis.judges import current_exams, is_same_model, related_judges
from trapbench.analysis.results import Results
from trapbench.analysis.rows import Row
from trapbench.core.records import Exam
from trapbench.core.wording import Words
from trapbench.report.caveats.naming import row_counts, rows_where
from trapbench.scoring.judge.exam import PASS_PERCENT
from trapbench.scoring.judge.judge import judge_name


def left_out(results: Results, say: Words) -> Iterator[str]:
    remedy = say("To score them, run “trapbench score RUN --judge MODEL”, or review them in the app.")
    for group in results.groups:
        if names := say.listed(group.left_out):
            if group.keyed.scene.desk:
                hole = say("These tasks need a believed judge, and are in no pass^k: {names}.", names=names)
            else:
                hole = say(
                    "With no believed judge, these traps count as unscored and are in no total: {names}.",
                    names=names,
                )
            yield f"{hole} {remedy}"
    if rows := row_counts(results, say, _unscored_answers):
        yield f"{say('Some answers are unscored, and are in no mean ({rows}).', rows=rows)} {remedy}"


def _unscored_answers(row: Row) -> int:
    cells = (cell for trap, tally in row.tallies.items() if row.is_probe(trap) for cell in tally.cells)
    return sum(cell.standing is not None and cell.score is None for cell in cells)


def exam_sentence(exam: Exam, say: Words) -> str:
    judge = judge_name(exam.judge)
    if exam.trusted:
        return say("The judge {judge} is trusted with no exam, as the plan asks.", judge=judge)
    if not exam.asked:
        return say(
            "The judge {judge} is not believed: the key has no examples for its exam. "
            "Add some, or set trust = true.",
            judge=judge,
        )
    values = {"judge": judge, "agreed": exam.agreed, "asked": exam.asked}
    if exam.passed:
        return say(
            "The judge {judge} passed its exam: it agreed with {agreed} of {asked} labelled examples.",
            **values,
        )
    return say(
        "The judge {judge} failed its exam and is not believed: it agreed with {agreed} of {asked} labelled "
        "examples, and needs {needed}.",
        **values,
        needed=say.percent(PASS_PERCENT / 100),
    )


def judges(results: Results, say: Words) -> Iterator[str]:
    for run in results.runs:
        yield from (exam_sentence(exam, say) for exam in current_exams(run) if not exam.passed)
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


def _cells(row: Row) -> Iterator[Cell]:
    return (cell for tally in row.tallies.values() for cell in tally.cells)


def _disputed(row: Row) -> int:
    return sum(cell.standing.disputed for cell in _cells(row) if cell.standing)


def unsettled(results: Results, say: Words) -> Iterator[str]:
    if rows := row_counts(results, say, lambda row: sum(cell.unsure for cell in _cells(row))):
        yield say(
            "Some verdicts are a rule's unsure guess ({rows}). A judge or a review settles them.", rows=rows
        )
    if rows := row_counts(results, say, _disputed):
        yield say(
            "Some verdicts await review, since the judge overruled a sure rule or gave an unsupported "
            "quote ({rows}).",
            rows=rows,
        )


def _unscored_tasks(row: Row) -> int:
    tasks = row.counted if row.at_desk else ()
    return sum(cell.score is None for task in tasks for cell in row.tallies[task].cells)


def _has_unrun_code(row: Row) -> bool:
    cells = (cell for trap in row.configuration.key.traps if trap.code for cell in row.tallies[trap.id].cells)
    return any(cell.verdict and cell.score is None and not cell.verdict.flag for cell in cells)


def unscored(results: Results, say: Words) -> Iterator[str]:
    if rows := row_counts(results, say, lambda row: 0 if row.at_desk else len(row.holes)):
        yield say(
            "Some samples have an unscored trap, and so no total ({rows}). The mean is of the others, and no "
            "difference is claimed that they could reverse.",
            rows=rows,
        )
    if rows := row_counts(results, say, _unscored_tasks):
        yield say(
            "Some conversations are unscored ({rows}). A task with fewer than k scored ones is left out "
            "of pass^k.",
            rows=rows,
        )
    if rows := rows_where(results, say, _has_unrun_code):
        yield say(
            "Code is unscored, since it was not run: {rows}. “trapbench score RUN --run-code” runs it.",
            rows=rows,
        )
