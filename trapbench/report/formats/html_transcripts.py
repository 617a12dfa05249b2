"""Every conversation of the HTML report, with its marks explained on hover."""

from collections.abc import Iterable, Iterator

from trapbench.analysis.cells import Sample
from trapbench.analysis.resamples import asked_again
from trapbench.analysis.results import Results
from trapbench.analysis.rows import Row
from trapbench.core.records import Message
from trapbench.core.wording import Words
from trapbench.report.formats.tags import opening, safe, tag
from trapbench.report.marks import best_score, marks_on, pieces, score_kind, standings_on, verdict_line
from trapbench.report.sections.findings import group_title
from trapbench.report.sections.scores import row_title, total_text
from trapbench.report.sections.tasks import difference_lines
from trapbench.store.run import Run


def _folded(summary: str, parts: Iterable[str]) -> Iterator[str]:
    yield f"<details>{tag('summary', summary)}"
    yield from parts
    yield "</details>"


class Transcripts:
    def __init__(self, say: Words) -> None:
        self._say = say
        self._anchored: set[str] = set()

    def of(self, results: Results) -> Iterator[str]:
        say = self._say
        hint = say("A cell of the score table leads to its worst reply. Point at marked words to see why.")
        yield tag("p", hint, "aside")
        for group in results.groups:
            yield tag("h3", group_title(group, say))
            for row in group.rows:
                total = f": {total_text(row, say)}" if row.counted else ""
                yield from _folded(row_title(row, say) + total, self._row(row))

    def _row(self, row: Row) -> Iterator[str]:
        for number, sample in enumerate(row.samples, 1):
            for talk in sample.conversations:
                if messages := sample.run.transcript(talk):
                    summary = self._summary(row, sample, number, talk.thread)
                    yield from _folded(summary, self._messages(sample.run, messages, row))
        for run, question in asked_again(row):
            summary = self._say(
                "{turn} of sample {number}, played again", turn=question.turn, number=question.sample
            )
            yield from _folded(summary, self._messages(run, [question, *run.resampled(question)], row))

    def _summary(self, row: Row, sample: Sample, number: int, thread: str) -> str:
        say, name = self._say, f"{self._say('Sample')} {number}"
        if row.at_desk:
            return f"{name}, {say('task {task}', task=thread)}: {say.score(sample.cells[thread].score)}"
        if len(sample.conversations) > 1:
            return f"{name}, {thread}"
        least, most = sample.bounds(row.counted)
        return f"{name}: {say.score(least)}/{len(row.counted)}" if row.counted and least == most else name

    def _messages(self, run: Run, messages: Iterable[Message], row: Row) -> Iterator[str]:
        say = self._say
        for message in messages:
            # A turn before a fork stands in several conversations, and only the first is linked to.
            yield opening(
                "div", f"message {message.role}", id=message.id * (message.id not in self._anchored)
            )
            self._anchored.add(message.id)
            speaker = say.term(message.role)
            yield tag("b", speaker if row.at_desk else f"{message.turn} · {speaker}")
            if message.reasoning:
                yield from _folded(say("Reasoning, never scored"), [tag("blockquote", message.reasoning)])
            yield f"{opening('p', lang=row.configuration.lang)}{''.join(self._marked(run, message))}</p>"
            yield from (tag("code", f"{call.name}({call.arguments})") for call in message.tool_calls)
            yield from self._verdicts(run, message)
            yield "</div>"

    def _marked(self, run: Run, message: Message) -> Iterator[str]:
        for text, marks in pieces(message.text, marks_on(run, message, self._say)):
            kinds = " ".join(dict.fromkeys(mark.kind for mark in marks))
            notes = "\n".join(dict.fromkeys(mark.note for mark in marks))
            yield tag("mark", text, kinds, title=notes) if marks else safe(text)

    def _verdicts(self, run: Run, message: Message) -> Iterator[str]:
        say = self._say
        if (reading := run.readings.get(message.id)) and reading.flags:
            yield tag("p", "⚑ " + ", ".join(say.term(flag.name) for flag in reading.flags), "verdict")
        for item in standings_on(run, message):
            lines = [f"{item.trap}: {verdict_line(item, say)}"]
            lines += difference_lines(item.rule.fields.get("differences", []), say) if item.rule else []
            yield tag("p", "\n".join(lines), f"verdict {score_kind(item.score, best_score(run, item))}")
