"""The language breakdown."""

from typing import get_args

from trapbench.analysis.language import Example, Language
from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.core.records import FindingKind
from trapbench.core.text import one_line
from trapbench.core.wording import NOTHING, Words
from trapbench.report.document import Block, Bullets, Paragraph, Shaded, Table, section

KINDS: tuple[FindingKind, ...] = get_args(FindingKind)
LONGEST_EXAMPLE = 100


def mix_text(language: Language, say: Words) -> str:
    return (
        ", ".join(f"{code} {say.percent(share)}" for code, share in list(language.mix.items())[:4]) or NOTHING
    )


def language_table(group: Group, say: Words) -> Table:
    """One row for each of the group's, in their order."""
    fasttext = any(row.language.fasttext is not None for row in group.rows)
    scripted = not group.keyed.scene.desk
    kinds = [kind for kind in KINDS if any(row.language.findings[kind] for row in group.rows)]
    columns = [say("Configuration"), say("Clean"), *["fastText"] * fasttext, say("Languages")]
    columns += [say("First break"), *[say("First failure")] * scripted, *map(say.term, kinds)]
    rows = []
    for row in group.rows:
        language = row.language
        cells: list[str | Shaded] = [row.label, Shaded(say.percent(language.ok), language.ok)]
        cells += [*[say.percent(language.fasttext)] * fasttext, mix_text(language, say)]
        cells += [say.score(language.first_break), *[say.score(row.first_failed_turn)] * scripted]
        rows.append(
            [*cells, *(say.number(language.per_thousand_words(language.findings[kind])) for kind in kinds)]
        )
    return Table(columns, rows)


def language_note(say: Words) -> str:
    return say(
        "Clean: replies with no wrong language, mixed script or leaked token. First break and first "
        "failure: the earliest turn, in any sample, with such a fault and with a failed trap. Faults of each "
        "kind are per 1,000 words; a non-word is only a hint."
    )


def worst_examples(row: Row, say: Words) -> list[str]:
    def described(example: Example) -> str:
        turn = example.message.turn
        place = say("task {task}", task=turn) if row.at_desk else turn
        return f"“{one_line(example.words, LONGEST_EXAMPLE)}” ({place}, {say.term(example.finding.kind)})"

    return [described(example) for example in row.language.worst]


def proofreading_table(group: Group, say: Words) -> Table:
    columns = [say("Configuration"), say("Major per conversation"), say("Minor per conversation")]
    columns += [say("Major per 1,000 words"), say("Minor per 1,000 words"), say("Conversations read")]
    rows = []
    for row in group.rows:
        if read := row.language.proofread:
            each = [say.number(count / read.conversations) for count in (read.major, read.minor)]
            rates = [
                say.number(1000 * count / read.words if read.words else None)
                for count in (read.major, read.minor)
            ]
            rows.append([row.label, *each, *rates, str(read.conversations)])
    return Table(columns, rows)


def language_blocks(group: Group, say: Words) -> list[Block]:
    examples = Bullets(
        [f"{row.label}: {'; '.join(lines)}" for row in group.rows if (lines := worst_examples(row, say))]
    )
    return [
        *section(
            say("Language"), language_table(group, say), Paragraph(language_note(say), aside=True), level=3
        ),
        *section(say("Worst examples"), examples, level=4),
        *section(say("Language errors marked by the judge"), proofreading_table(group, say), level=4),
    ]
