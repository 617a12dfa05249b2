"""Graded loose replies as a table of agreement."""

from collections.abc import Sequence

from trapbench.core.setup import KeyedScene
from trapbench.core.text import one_line
from trapbench.core.wording import ENGLISH, NOTHING
from trapbench.report.document import Block, Paragraph, Table, section
from trapbench.scoring.grading import Graded, agreement

MOST_LISTED = 40


def _share(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f}% ({part}/{whole})" if whole else NOTHING


def _agreement_row(name: str, graded: Sequence[Graded]) -> list[str]:
    found = agreement(graded)
    shares = [
        (found.right, found.compared),
        (found.sure, found.compared),
        (found.right_when_sure, found.sure),
    ]
    counts = (found.missed_failures, found.false_alarms)
    return [name, str(found.replies), str(found.unscored), *(_share(*s) for s in shares), *map(str, counts)]


def verdict_rows(graded: Sequence[Graded]) -> Table:
    """Which rule or judge said what, on which words."""
    say, rows = ENGLISH, []
    for item in graded:
        words = " … ".join(words for _, words in item.evidence)
        score = (
            "unscored" if item.score is None else say.score(item.score) + ("" if item.sure else " (unsure)")
        )
        differs = " ✗" if item.row.label is not None and item.score not in (None, item.row.label) else ""
        grounds = one_line(item.reason, 160), one_line(words, 80)
        habits = ", ".join(item.habits)
        rows.append(
            [str(item.row.id), item.row.trap.id, say.score(item.row.label), score + differs, *grounds, habits]
        )
    return Table(["Reply", "Trap", "Label", "Score", "Why", "Words", "Habits"], rows)


def agreement_blocks(keyed: KeyedScene, graded: Sequence[Graded]) -> list[Block]:
    if all(item.row.label is None for item in graded):
        return [Paragraph("No row has a label, so there is no agreement to measure."), verdict_rows(graded)]
    by_trap = {trap.id: [item for item in graded if item.row.trap is trap] for trap in keyed.key.traps}
    rows = [_agreement_row(name, items) for name, items in [*by_trap.items(), ("All", graded)] if items]
    columns = [
        "Trap",
        "Replies",
        "Unscored",
        "Agreement",
        "Sure",
        "Right when sure",
        "Missed failures",
        "False alarms",
    ]
    wrong = [
        item for item in graded if item.row.label is not None and item.score not in (None, item.row.label)
    ]
    heading = (
        "Disagreements"
        if len(wrong) <= MOST_LISTED
        else f"The first {MOST_LISTED} of {len(wrong)} disagreements"
    )
    note = (
        "A missed failure scored above its label, a false alarm below it. Unscored replies are in no share."
    )
    return [
        Table(columns, rows),
        Paragraph(note, aside=True),
        *section(heading, verdict_rows(wrong[:MOST_LISTED])),
    ]
