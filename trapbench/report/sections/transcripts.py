"""Conversations, each verdict under its reply and the words that decided it marked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from trapbench.analysis.cells import Sample
from trapbench.analysis.resamples import asked_again
from trapbench.analysis.results import Results
from trapbench.analysis.rows import Row
from trapbench.core.records import Message
from trapbench.core.wording import Words
from trapbench.report.document import Block, Folded, Heading, Note, Paragraph, Speech, Transcript
from trapbench.report.names import group_title, row_name, trap_title, turn_name
from trapbench.report.scales import SCALES
from trapbench.report.verdicts import difference_lines, marks_on, score_kind, verdict_line
from trapbench.scoring.review import item_of
from trapbench.scoring.standing import standings_on
from trapbench.store.run import Run


def blind_speech(run: Run, message: Message, say: Words) -> Speech:
    """The words alone, with nothing that tells how they were made or scored."""
    speaker = say.term(message.role)
    if message.role == "player" and message.making:
        speaker = say("Customer")
    elif message.role == "player" and message.branch == "takeover":
        speaker = say("You")
    is_scripted = (
        message.turn in run.configuration_of(message).scene.turn_by_id and message.branch != "takeover"
    )
    calls = [f"{call.name}({call.arguments})" for call in message.tool_calls]
    turn = message.turn if is_scripted else ""
    return Speech(message.id, message.role, turn, speaker, message.text, calls=calls, failed=message.failed)


def speech(run: Run, message: Message, say: Words) -> Speech:
    verdicts = []
    for given in standings_on(run, message):
        item = item_of(run, given)
        name = trap_title(item, say) if item.scope == "reply" else say("task {task}", task=item.id)
        lines = [f"{name}: {verdict_line(given, say)}", *difference_lines(given.rule, say)]
        verdicts.append(Note(score_kind(run, given), lines))
    flags: list[str] = []
    if reading := run.readings.get(message.id):
        flags += (flag.name for flag in reading.flags)
        flags += (found.kind for found in reading.language.findings if found.kind != "non_word")
    return replace(
        blind_speech(run, message, say),
        reasoning=message.reasoning,
        played_again=message.branch == "resample",
        starred=message.id in run.stars,
        marks=marks_on(run, message, say),
        verdicts=verdicts,
        flags=", ".join(map(say.term, dict.fromkeys(flags))),
    )


def transcripts(results: Results, say: Words) -> list[Block]:
    hint = say("A cell of the score table leads to its worst reply. Point at marked words to see why.")
    blocks: list[Block] = [Heading(say("Transcripts")), Paragraph(hint, aside=True)]
    for group in results.groups:
        blocks.append(Heading(group_title(group, say), 3))
        for row in group.rows:
            total = f": {SCALES[row.metric].total(row, say).text}" if row.counted else ""
            blocks.append(Folded(row_name(row, say).text + total, list(_conversations(row, say))))
    return blocks


def _conversations(row: Row, say: Words) -> Iterator[Folded]:
    def folded(summary: str, run: Run, messages: Sequence[Message]) -> Folded:
        speeches = [speech(run, message, say) for message in messages]
        return Folded(summary, [Transcript(speeches, row.configuration.lang)])

    for number, sample in enumerate(row.samples, 1):
        for conversation in sample.conversations:
            if messages := sample.run.transcript(conversation):
                name = f"{say('Sample')} {number}"
                yield folded(name + _result(row, sample, conversation.thread, say), sample.run, messages)
    for run, question in asked_again(row):
        summary = say("{turn} of sample {number}, played again", turn=question.turn, number=question.sample)
        yield folded(summary, run, [question, *run.resampled(question)])


def _result(row: Row, sample: Sample, thread: str, say: Words) -> str:
    place = turn_name(row.configuration.scene, thread, say)
    if whole := [item for item in row.layout.items_at[thread] if item.scope == "conversation"]:
        return f", {place}: {say.score(sample.cells[whole[0].id].score)}"
    if len(sample.conversations) > 1:
        return f", {place}"
    least, most = sample.bounds(row.counted)
    return f": {say.score(least)}/{len(row.counted)}" if row.counted and least == most else ""
