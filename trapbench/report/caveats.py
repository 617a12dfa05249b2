"""The holes in a table, which the report owns up to by itself."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations

from trapbench.core.model_spec import LEVELS
from trapbench.core.records import Exam
from trapbench.report.cells import Cell
from trapbench.report.comparisons import obstacle
from trapbench.report.judges import current_exams, is_same_model, related_judges
from trapbench.report.results import Results
from trapbench.report.rows import Row
from trapbench.report.wording import Words
from trapbench.scoring.judge.exam import PASS_PERCENT
from trapbench.scoring.judge.judge import judge_name


def caveats(results: Results, say: Words) -> list[str]:
    kinds = (
        _origins,
        _unfinished,
        _samples,
        _unjudged,
        _judges,
        _verdicts,
        _replies,
        _levels,
        _conditions,
        _language,
    )
    return list(dict.fromkeys(sentence for kind in kinds for sentence in kind(results, say)))


def _rows_where(results: Results, say: Words, holds: Callable[[Row], object]) -> str:
    return say.listed(row.label for row in results.rows if holds(row))


def _counts(results: Results, say: Words, count: Callable[[Row], int]) -> str:
    counts: Counter[str] = Counter()
    for row in results.rows:
        counts[row.label] += count(row)
    return say.listed(f"{label}: {number}" for label, number in counts.items() if number)


def _cells(row: Row) -> list[Cell]:
    return [cell for tally in row.tallies.values() for cell in tally.cells]


def _origins(results: Results, say: Words) -> Iterator[str]:
    if rows := _rows_where(results, say, lambda row: row.configuration.spec.provider == "written"):
        yield say(
            "These rows are written examples, not the results of real models: {rows}. They are model-written; "
            "the rules scored their binary traps, and their judged traps carry model-labelled scores.",
            rows=rows,
        )
    if rows := _rows_where(results, say, lambda row: row.configuration.spec.provider == "hand"):
        yield say(
            "Run by hand, under different conditions than a called model: {rows}. A chat window may add its own "
            "prompt, memory and sampling.",
            rows=rows,
        )


def _unfinished(results: Results, say: Words) -> Iterator[str]:
    for run in results.runs:
        stopped = Counter(
            (talk.configuration.label, failure.reason if (failure := run.failure_of(talk)) else "")
            for talk in run.conversations
            if not run.is_finished(talk)
        )
        for (label, reason), count in stopped.items():
            if reason:
                yield say(
                    "{row}, unfinished conversations: {count}. Cause: {reason}",
                    row=label,
                    count=count,
                    reason=reason,
                )
        if waiting := say.listed(
            f"{label}: {count}" for (label, reason), count in stopped.items() if not reason
        ):
            yield say(
                'Unfinished conversations ({rows}). "trapbench resume RUN" or the app finishes them.',
                rows=waiting,
            )
        if run.damaged_lines:
            yield say(
                "Damaged lines of the run's records were passed over: {count}.", count=run.damaged_lines
            )


def _samples(results: Results, say: Words) -> Iterator[str]:
    if rows := _rows_where(results, say, lambda row: len(row.samples) == 1):
        yield say("Only one sample, so no interval and no claim: {rows}. One run is noise.", rows=rows)
    if rows := _rows_where(results, say, _has_identical_samples):
        yield say(
            "Some samples are identical word for word, so their interval is too narrow: {rows}. "
            "Check the temperature and the seed.",
            rows=rows,
        )
    if rows := _counts(results, say, lambda row: sum(sample.context_lost for sample in row.samples)):
        yield say(
            "The server seems to have dropped early turns from the context, since the prompt tokens stopped "
            "growing (samples: {rows}). Traps from there on are unscored; raise the server's context.",
            rows=rows,
        )


def _has_identical_samples(row: Row) -> bool:
    transcripts = [
        tuple(message.text for talk in sample.conversations for message in sample.run.transcript(talk))
        for sample in row.samples
        if all(map(sample.run.is_finished, sample.conversations))
    ]
    return len(set(transcripts)) < len(transcripts)


def _unjudged(results: Results, say: Words) -> Iterator[str]:
    for group in results.groups:
        probes = [trap for trap in group.rows[0].tallies if group.rows[0].is_probe(trap)]
        unread = [trap for trap in probes if not any(row.tallies[trap].scores for row in group.rows)]
        if group.left_out or unread:
            yield say(
                "Unscored and left out of every total, for want of a believed judge: {traps}. To score them, run "
                '"trapbench score RUN --judge MODEL", or review them in the app.',
                traps=say.listed([*group.left_out, *unread]),
            )


def exam_sentence(exam: Exam, say: Words) -> str:
    values = {"judge": judge_name(exam.judge), "agreed": exam.agreed, "asked": exam.asked}
    if exam.trusted:
        return say("The judge {judge} is trusted with no exam, as the plan asks.", **values)
    if not exam.asked:
        return say(
            "The judge {judge} is not believed: the key has no examples for its exam. Add some, or set trust = true.",
            **values,
        )
    if exam.passed:
        return say(
            "The judge {judge} passed its exam: it agreed with {agreed} of {asked} labelled examples.",
            **values,
        )
    return say(
        "The judge {judge} failed its exam and is not believed: it agreed with {agreed} of {asked} labelled "
        "examples, and {needed}% are needed.",
        **values,
        needed=PASS_PERCENT,
    )


def _judges(results: Results, say: Words) -> Iterator[str]:
    for run in results.runs:
        yield from (exam_sentence(exam, say) for exam in current_exams(run) if not exam.passed)
    related: dict[tuple[str, bool], list[str]] = {}
    for row in results.rows:
        for exam in related_judges(row):
            same = is_same_model(exam.model, row.configuration.spec.model)
            related.setdefault((judge_name(exam.judge), same), []).append(row.label)
    for (judge, same), labels in related.items():
        values = {"judge": judge, "rows": say.listed(labels)}
        if same:
            yield say("The judge {judge} is a contestant too, and judged itself in: {rows}.", **values)
        else:
            yield say(
                "The judge {judge} is of the same family as a contestant, and may favour: {rows}.", **values
            )


def _verdicts(results: Results, say: Words) -> Iterator[str]:
    if rows := _counts(results, say, lambda row: sum(cell.unsure for cell in _cells(row))):
        yield say(
            "Some verdicts are a rule's unsure guess ({rows}). A judge or a review settles them.", rows=rows
        )
    if rows := _counts(
        results, say, lambda row: sum(bool(c.standing and c.standing.disputed) for c in _cells(row))
    ):
        yield say(
            "Some verdicts await review, since the judge overruled a sure rule or gave an unsupported quote ({rows}).",
            rows=rows,
        )
    if rows := _counts(results, say, lambda row: 0 if row.configuration.scene.desk else len(row.holes)):
        yield say(
            "Some samples have an unscored trap, and so no total ({rows}). The mean is of the others, and no "
            "difference is claimed that they could reverse.",
            rows=rows,
        )
    if rows := _counts(results, say, _unscored_tasks):
        yield say("Some conversations are unscored, and left out of pass^k ({rows}).", rows=rows)
    if rows := _rows_where(results, say, _has_unrun_code):
        yield say(
            'Code is unscored, since it was not run: {rows}. "trapbench score RUN --run-code" runs it.',
            rows=rows,
        )


def _unscored_tasks(row: Row) -> int:
    tasks = row.counted if row.configuration.scene.desk else ()
    return sum(cell.score is None for task in tasks for cell in row.tallies[task].cells)


def _has_unrun_code(row: Row) -> bool:
    cells = (cell for trap in row.configuration.key.traps if trap.code for cell in row.tallies[trap.id].cells)
    return any(cell.verdict and cell.score is None and not cell.verdict.flag for cell in cells)


def _replies(results: Results, say: Words) -> Iterator[str]:
    if rows := _counts(results, say, lambda row: row.flags["truncated"]):
        yield say("The token cap cut some replies ({rows}). Raise max_tokens in the plan.", rows=rows)
    if rows := _counts(results, say, lambda row: row.flags["empty"]):
        yield say(
            "Some replies were empty ({rows}). If reasoning used the whole cap, raise reasoning_tokens or "
            "max_tokens in the plan.",
            rows=rows,
        )


def _levels(results: Results, say: Words) -> Iterator[str]:
    if rows := _rows_where(results, say, lambda row: row.configuration.cannot_reason):
        yield say("These models do not reason, so each ran once and not at each level: {rows}.", rows=rows)
    for group in results.groups:
        levelled = [row for row in group.rows if row.configuration.level and row.effort.calls]
        levelled.sort(key=lambda row: LEVELS.index(row.configuration.level or "off"))
        for lower, higher in combinations(levelled, 2):
            cause = obstacle(higher, lower) if lower.name == higher.name else None
            values = {"lower": lower.label, "higher": higher.label}
            if cause == "same_request":
                yield say(
                    "{lower} and {higher} came out as the same request, so nothing is claimed about reasoning.",
                    **values,
                )
            elif cause:
                yield say(
                    "{higher} shows about the same amount of reasoning as {lower}, or less, so nothing is "
                    "claimed about reasoning.",
                    **values,
                )


def _conditions(results: Results, say: Words) -> Iterator[str]:
    for group in results.groups:
        called = [row for row in group.rows if row.configuration.spec.is_called]
        settings: dict[str, set[object]] = {
            "temperature": {temperature_of(row) for row in called if row.effort.calls},
            "max_tokens": {row.configuration.spec.max_tokens for row in called},
            "request": {repr(row.configuration.spec.request) for row in called},
            "samples": {len(row.samples) for row in called},
            "judge": {_judges_of(row) for row in group.rows},
            "player": {
                (run.setup.plan.player or row.configuration.spec).model for row in called for run in row.runs
            }
            if group.stage.scene.desk
            else set(),
        }
        if differing := [name for name, values in settings.items() if len(values) > 1]:
            yield say("The rows ran under different conditions ({settings}).", settings=", ".join(differing))


def temperature_of(row: Row) -> float | None:
    """The one that was really sent."""
    makings = (message.making for _, message, _ in row.messages if message.making)
    temperature: float | None = next((making.sampling.get("temperature") for making in makings), None)
    return temperature


def _judges_of(row: Row) -> frozenset[str]:
    return frozenset(exam.model for run in row.runs for exam in current_exams(run) if exam.believed)


def _language(results: Results, say: Words) -> Iterator[str]:
    read = [row for row in results.rows if row.language.replies]
    if read and all(row.language.fasttext is None for row in read):
        yield say(
            'The fastText column is absent, since its model could not be fetched. With a network, "trapbench '
            'score RUN" adds it.'
        )
    if rows := _counts(
        results, say, lambda row: row.language.proofread.dropped if row.language.proofread else 0
    ):
        yield say(
            "Some language errors that the judge marked are not in the reply, and were dropped ({rows}).",
            rows=rows,
        )
