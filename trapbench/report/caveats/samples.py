"""Caveats about what was played."""

from collections import Counter
from collections.abc import Iterator
from itertools import filterfalse

from trapbench.analysis.results import Results
from trapbench.analysis.rows import Row
from trapbench.core.wording import Words
from trapbench.report.names import row_counts, rows_where
from trapbench.report.privacy import fit_to_publish
from trapbench.report.scales import SCALES


def unfinished(results: Results, say: Words) -> Iterator[str]:
    by_cause: dict[str, Counter[str]] = {}
    for row in results.rows:
        for sample in row.samples:
            for conversation in filterfalse(sample.run.is_finished, sample.conversations):
                failure = sample.run.failure_of(conversation)
                cause = fit_to_publish(failure.reason, sample.run, say) if failure else ""
                if sample.configuration.spec.closed:
                    cause = say("a row with other settings has taken its place.")
                counts = by_cause.setdefault(cause, Counter())
                counts[results.full_label(row, say.text)] += 1
    for cause, counts in by_cause.items():
        rows = say.listed(f"{label}: {count}" for label, count in counts.items())
        fact = say("Some conversations are unfinished ({rows}).", rows=rows)
        more = (
            say("Cause: {cause}", cause=cause) if cause else say("The app or “trapbench resume RUN” goes on.")
        )
        yield say.advised(fact, more)
    if damaged := sum(run.damaged_lines for run in results.runs):
        yield say("Damaged lines of the run's records were passed over: {count}.", count=damaged)


def too_few(results: Results, say: Words) -> Iterator[str]:
    for metric, scale in SCALES.items():
        single = [row for row in results.rows if row.metric is metric and len(row.samples) == 1]
        if rows := rows_where(results, say, single.__contains__):
            yield scale.one_sample(rows, say)


def _has_identical_samples(row: Row) -> bool:
    transcripts = [
        tuple(message.text for each in sample.conversations for message in sample.run.transcript(each))
        for sample in row.samples
        if all(map(sample.run.is_finished, sample.conversations))
    ]
    return len(set(transcripts)) < len(transcripts)


def identical(results: Results, say: Words) -> Iterator[str]:
    if rows := rows_where(results, say, _has_identical_samples):
        fact = say(
            "Some samples are identical word for word, so the result may look surer than it is: {rows}.",
            rows=rows,
        )
        yield say.advised(fact, say("Check the temperature and the seed."))


def merged(results: Results, say: Words) -> Iterator[str]:
    if rows := row_counts(results, say, lambda row: row.twice):
        fact = say("Some samples stand in more than one of the runs, and count once ({rows}).", rows=rows)
        yield say.advised(fact, say("Give each run its own seed."))
    for row in results.rows:
        if len(names := dict.fromkeys(sample.configuration.name for sample in row.samples)) > 1:
            yield say(
                "These are one model at one server under the same conditions, and so one row: {names}.",
                names=say.listed(names),
            )


def lost_context(results: Results, say: Words) -> Iterator[str]:
    if rows := row_counts(results, say, lambda row: sum(sample.context_lost for sample in row.samples)):
        fact = say(
            "In some samples the prompt tokens grew less than the conversation, so the server seems to "
            "have dropped early turns ({rows}). Traps from there on are unscored.",
            rows=rows,
        )
        yield say.advised(fact, say("Raise the server's context."))


def _cut_in_their_chat(row: Row) -> int:
    return sum(message.cut for _, message, _ in row.messages)


def _has_cut_sense(row: Row) -> bool:
    """A loop fills any cap."""
    readings = filter(None, (run.readings.get(message.id) for run, message, _ in row.messages))
    flags = ({flag.name for flag in reading.flags} for reading in readings)
    return any("truncated" in names and "incoherent" not in names for names in flags)


def cut_replies(results: Results, say: Words) -> Iterator[str]:
    if rows := row_counts(results, say, _cut_in_their_chat):
        yield say("Some imported replies were cut off in their chat ({rows}).", rows=rows)
    if rows := row_counts(results, say, lambda row: max(0, row.flags["truncated"] - _cut_in_their_chat(row))):
        fact = say("The token cap cut some replies ({rows}).", rows=rows)
        is_worth_raising = any(map(_has_cut_sense, results.rows))
        yield say.advised(fact, say("Raise max_tokens in the plan.")) if is_worth_raising else fact
    if rows := row_counts(results, say, lambda row: row.flags["empty"]):
        yield say.advised(
            say("Some replies were empty ({rows}).", rows=rows),
            say("If reasoning used the whole cap, raise reasoning_tokens or max_tokens in the plan."),
        )
