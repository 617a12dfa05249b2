"""One configuration under two prompts or in two languages, and turns that were played again."""

from collections.abc import Iterator
from dataclasses import dataclass

from trapbench.core.records import Message
from trapbench.core.setup import Configuration
from trapbench.report.cells import Cell
from trapbench.report.comparisons import Comparison, language_gaps, prompt_gaps
from trapbench.report.document import Block, Paragraph, Table, section
from trapbench.report.results import Results
from trapbench.report.rows import Tally
from trapbench.report.sections.desks import ks_of
from trapbench.report.sections.scores import tally_cell
from trapbench.report.wording import NOTHING, Words
from trapbench.scoring.standing import standing


def _contrast_table(gaps: list[Comparison], by: str, say: Words) -> Table:
    at_desk, traps = gaps[0].at_desk, gaps[0].traps
    ks = ks_of([row for gap in gaps for row in (*gap.first, *gap.second)])
    rows = []
    for gap in gaps:
        first, second = gap.first[0], gap.second[0]
        if at_desk:
            pairs = [(first.pass_k_over_tasks(k), second.pass_k_over_tasks(k)) for k in ks]
            means = [(one and one.value, other and other.value) for one, other in pairs]
        else:
            means = [(first.tallies[trap].mean, second.tallies[trap].mean) for trap in traps]
        cells = [NOTHING if a is None or b is None else say.signed(100 * (a - b), 0) for a, b in means]
        sides = f"{getattr(first.configuration, by)} − {getattr(second.configuration, by)}"
        rows.append(
            [
                first.label,
                sides,
                *cells,
                say.gap(gap.reach),
                say("differs") if gap.sign else say("not separated"),
            ]
        )
    parts = [f"pass^{k}" for k in ks] if at_desk else traps
    return Table(
        [say("Configuration"), say("Difference"), *parts, say("Overall (95% interval)"), say("Verdict")], rows
    )


def _contrast(heading: str, gaps: list[Comparison], by: str, say: Words) -> list[Block]:
    alike: dict[tuple[str, ...], list[Comparison]] = {}
    for gap in gaps:
        alike.setdefault((gap.first[0].configuration.scene.id, *gap.traps), []).append(gap)
    note = say(
        "Single columns are differences in percentage points, and are not tested. Only the overall one is."
    )
    return section(
        heading, *(_contrast_table(gaps, by, say) for gaps in alike.values()), Paragraph(note, aside=True)
    )


def contrast_blocks(results: Results, say: Words) -> list[Block]:
    return [
        *_contrast(say("Obedience against nature"), prompt_gaps(results), "prompt", say),
        *_contrast(say("What the language costs"), language_gaps(results), "lang", say),
    ]


@dataclass(frozen=True)
class Resampled:
    configuration: Configuration
    question: Message
    trap: str | None
    """None on a turn that has no trap."""
    original: float | None
    tally: Tally
    clean: int


def resampled(results: Results) -> Iterator[Resampled]:
    for run in results.runs:
        for question in (run.messages[asked] for asked in run.resamples if asked in run.messages):
            row = run.configurations[question.configuration]
            original = run.reply(row.slot(question.sample, question.turn))
            replies = [message for message in run.resampled(question) if not message.is_empty]
            clean = sum(reply.id in run.readings and run.readings[reply.id].language.ok for reply in replies)
            for trap in [trap.id for trap in row.key.traps if trap.turn == question.turn] or [""]:
                tally = Tally([Cell(standing(run, reply, trap)) for reply in replies])
                score = standing(run, original, trap).score if original else None
                yield Resampled(row, question, trap or None, score, tally, clean)


def resample_blocks(results: Results, say: Words) -> list[Block]:
    columns = [say("Configuration"), say("Sample"), say("Turn"), say("Original score"), say("Played again")]
    columns += [say("Full passes (95% interval)"), say("Clean language")]
    rows = [
        (
            item.configuration.label,
            str(item.question.sample or NOTHING),
            item.trap or item.question.turn,
            say.score(item.original),
            tally_cell(item.tally, say, say("unscored") if item.trap else NOTHING),
            say.rate(item.tally.interval) if max(item.tally.scores, default=0) <= 1 else NOTHING,
            f"{item.clean}/{len(item.tally.cells)}",
        )
        for item in resampled(results)
    ]
    note = say(
        "One turn played again on a frozen history shows how much of its verdict was luck. It is in no total."
    )
    return section(say("Resampled turns"), Table(columns, rows), Paragraph(note, aside=True))
