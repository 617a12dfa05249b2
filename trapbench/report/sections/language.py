"""The language breakdown."""

from collections.abc import Sequence
from functools import partial

from trapbench.analysis.language import KINDS, Language
from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.core.readings import FindingKind
from trapbench.core.text import one_line
from trapbench.core.wording import NOTHING, Words
from trapbench.report.document import (
    Block,
    Bullets,
    Cell,
    Column,
    Field,
    Lead,
    Paragraph,
    Replies,
    Table,
    section,
    tabulate,
)
from trapbench.report.names import turn_name
from trapbench.report.sections.habits import habits_note, row_habit_blocks
from trapbench.report.verdicts import finding_mark

LONGEST_EXAMPLE = 100


def _mix_text(language: Language, say: Words) -> str:
    commonest = list(language.mix.items())[:4]
    return ", ".join(f"{code} {say.percent(share)}" for code, share in commonest) or NOTHING


def sound_column(say: Words) -> Column:
    return Column(say("Sound sentences"))


def sound_text(language: Language, say: Words) -> str:
    return say.rate(language.sound_interval) if language.sound_interval else say.percent(language.sound)


def _findings(row: Row, kinds: Sequence[FindingKind], say: Words) -> Replies:
    leads = [
        Lead(
            message.id,
            f"{say.quoted(message.text[found.start : found.end])} {say.stored(found.phrase, found.note)}",
            finding_mark(found, say),
        )
        for kind in kinds
        for run, message, _ in row.messages
        if message.id in run.readings
        for found in run.readings[message.id].language.findings
        if found.kind == kind
    ]
    return Replies(f"{row.label}: {say.term(kinds[0]) if len(kinds) == 1 else say('language')}", leads)


def language_table(group: Group, say: Words, more: Sequence[Field[Row]] = ()) -> Table:
    """One row for each of the group's, in their order. `more` are further columns."""

    def cell(row: Row, text: str, value: float | None = None, kinds: Sequence[FindingKind] = KINDS) -> Cell:
        return Cell(text, value, replies=partial(_findings, row, kinds, say))

    def rate(kind: FindingKind, row: Row) -> Cell:
        per_thousand = row.language.per_thousand_words(row.language.findings[kind])
        return cell(row, say.number(per_thousand), per_thousand, [kind])

    fields: list[Field[Row]] = [
        (say("Configuration"), lambda row: cell(row, row.label)),
        (sound_column(say), lambda row: cell(row, sound_text(row.language, say), row.language.sound)),
        (
            Column(say("No breaks"), shaded=True),
            lambda row: cell(row, say.percent(row.language.ok), row.language.ok),
        ),
    ]
    if any(row.language.fasttext is not None for row in group.rows):
        fields.append(("fastText", lambda row: cell(row, say.percent(row.language.fasttext))))
    fields.append((say("Languages"), lambda row: cell(row, _mix_text(row.language, say))))
    fields.append((say("First break"), lambda row: cell(row, say.score(row.typical_onset.language))))
    if any(item.scope == "reply" for item in group.layout.items.values()):
        fields.append((say("First failure"), lambda row: cell(row, say.score(row.typical_onset.trap))))
    found = (kind for kind in KINDS if any(row.language.findings[kind] for row in group.rows))
    return tabulate(
        group.rows, [*fields, *((Column(say.term(kind), kind), partial(rate, kind)) for kind in found), *more]
    )


def _note(say: Words) -> Paragraph:
    text = say(
        "Sound sentences: those in which the checks find no fault, with the 95% interval. They see grammar "
        "and spelling in part, and meaning not at all, so close rows are not ranked by it. No breaks: "
        "replies with no wrong language, mixed script or leaked token. First break and first failure: the "
        "turn by which most conversations have had such a fault, and have failed a trap. Faults of each "
        "kind are per 1,000 words; a non-word is only a hint."
    )
    return Paragraph(text, aside=True)


def _worst_examples(row: Row, say: Words) -> list[str]:
    return [
        f"{say.quoted(one_line(example.words, LONGEST_EXAMPLE))} "
        f"({turn_name(row.configuration.scene, example.message.turn, say)}, {say.term(example.finding.kind)})"
        for example in row.language.worst
    ]


def _proofreading(group: Group, say: Words, level: int) -> list[Block]:
    columns = [say("Configuration"), say("Major per conversation"), say("Minor per conversation")]
    columns += [say("Major per 1,000 words"), say("Minor per 1,000 words"), say("Conversations read")]
    rows = []
    for row in group.rows:
        if read := row.language.proofread:
            rates = (
                per(count)
                for per in (read.per_conversation, read.per_thousand_words)
                for count in (read.major, read.minor)
            )
            rows.append([row.label, *map(say.number, rates), str(read.conversations)])
    return section(say("Language errors marked by the judge"), Table(columns, rows), level=level)


def language_blocks(group: Group, say: Words) -> list[Block]:
    examples = [
        f"{row.label}: {'; '.join(lines)}" for row in group.rows if (lines := _worst_examples(row, say))
    ]
    return [
        *section(say("Language"), language_table(group, say), _note(say), level=3),
        *section(say("Worst examples"), Bullets(examples), level=4),
        *_proofreading(group, say, 4),
    ]


def row_language_blocks(group: Group, row: Row, say: Words) -> list[Block]:
    """What stands under the table while one row is chosen."""
    examples = section(say("Worst examples"), Bullets(_worst_examples(row, say)), level=3)
    return [
        *examples,
        *row_habit_blocks(row, say),
        *_proofreading(group, say, 3),
        _note(say),
        habits_note(say),
    ]
