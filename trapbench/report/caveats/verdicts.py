"""Caveats about how it was scored."""

from collections.abc import Iterator
from functools import partial

from trapbench.analysis.judges import current_exams, is_same_model, related_judges
from trapbench.analysis.metrics import Metric
from trapbench.analysis.results import Results
from trapbench.analysis.rows import Row
from trapbench.core.wording import Words
from trapbench.report.names import row_counts, rows_where
from trapbench.report.scales import SCALES
from trapbench.scoring.judge.exam import exam_sentence
from trapbench.scoring.judge.judge import judge_name


def left_out(results: Results, say: Words) -> Iterator[str]:
    remedy = say("To score them, run “trapbench score RUN --judge MODEL”, or review them in the app.")
    for group in results.groups:
        if names := say.listed(group.left_out):
            yield f"{SCALES[group.metric].needs_judge(names, say)} {remedy}"
    if rows := row_counts(results, say, _unscored_answers):
        yield f"{say('Some answers are unscored, and are in no mean ({rows}).', rows=rows)} {remedy}"


def _unscored_answers(row: Row) -> int:
    probes = (item for item in row.layout.items.values() if item.kind == "probe")
    cells = (cell for item in probes for cell in row.tallies[item.id].cells)
    return sum(cell.standing is not None and cell.score is None for cell in cells)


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


def _disputed(row: Row) -> int:
    return sum(cell.standing.disputed for cell in row.cells if cell.standing)


def unsettled(results: Results, say: Words) -> Iterator[str]:
    if rows := row_counts(results, say, lambda row: sum(cell.unsure for cell in row.cells)):
        yield say(
            "Some verdicts are a rule's unsure guess ({rows}). A judge or a review settles them.", rows=rows
        )
    if rows := row_counts(results, say, _disputed):
        yield say(
            "Some verdicts await review, since the judge overruled a sure rule or gave an unsupported "
            "quote ({rows}).",
            rows=rows,
        )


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
        yield say(
            "Code is unscored, since it was not run: {rows}. “trapbench score RUN --run-code” runs it.",
            rows=rows,
        )
