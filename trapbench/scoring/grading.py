"""Scores loose replies, and measures how the scores agree with their labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from trapbench.core.errors import InputError
from trapbench.core.key import Trap
from trapbench.core.limits import MAX_REPLY_CHARACTERS
from trapbench.core.readings import FlagName, HabitName
from trapbench.core.records import Author, Outcome
from trapbench.core.schema import did_you_mean
from trapbench.core.setup import KeyedScene
from trapbench.core.stored import Span
from trapbench.core.text import encodable, one_line
from trapbench.models.reasoning import split_reasoning


@dataclass(frozen=True)
class LooseReply:
    id: Any
    trap: Trap
    reply: str
    label: float | None = None
    turn: str | None = None
    """A watched turn that it answers, in place of the trap's own."""

    @property
    def visible(self) -> str:
        """As in a run, reasoning is never scored."""
        return split_reasoning(self.reply).text

    def placed(self, outcome: Outcome) -> Outcome:
        """An outcome on the visible text, with its evidence moved to where that stands in the reply."""
        shift = self.reply.rfind(self.visible)
        spans = (Span(start=span.start + shift, end=span.end + shift) for span in outcome.evidence)
        return outcome.model_copy(update={"evidence": tuple(spans) if shift >= 0 else ()})


@dataclass(frozen=True)
class Graded:
    row: LooseReply
    flags: tuple[FlagName, ...]
    outcome: Outcome | None
    by: Author | None
    habits: tuple[HabitName, ...] = ()

    @property
    def score(self) -> float | None:
        return self.outcome.score if self.outcome else None

    @property
    def sure(self) -> bool:
        return self.score is not None and bool(self.outcome and self.outcome.sure)

    @property
    def reason(self) -> str:
        return self.outcome.reason if self.outcome else "it needs a believed judge"

    @property
    def evidence(self) -> list[tuple[Span, str]]:
        spans = self.outcome.evidence if self.outcome else ()
        return [(span, self.row.reply[span.start : span.end]) for span in spans]


def loose_reply(keyed: KeyedScene, fields: dict[str, Any], place: str, number: int) -> LooseReply:
    """A row of a labelled file. Without an id it gets its number."""
    for name in ("trap", "reply"):
        if name not in fields:
            raise InputError(f'{place}: the field "{name}" is missing; each row needs "trap" and "reply"')
    traps = {trap.id.lower(): trap for trap in keyed.key.traps}
    trap_id, reply = str(fields["trap"]).strip(), "" if fields["reply"] is None else fields["reply"]
    if trap_id.lower() not in traps:
        fix = did_you_mean(trap_id, keyed.key.trap_by_id)
        raise InputError(f'{place}: trap: the key has no trap "{one_line(trap_id, 40)}"; {fix}')
    if not isinstance(reply, str) or len(reply) > MAX_REPLY_CHARACTERS:
        raise InputError(
            f"{place}: reply: write text in quotes, of at most {MAX_REPLY_CHARACTERS} characters"
        )
    trap = traps[trap_id.lower()]
    return LooseReply(
        fields.get("id", number), trap, encodable(reply), _label(fields.get("label"), trap, place)
    )


def _label(written: Any, trap: Trap, place: str) -> float | None:
    if written is None or str(written).strip() == "":
        return None
    try:
        label = float(written.replace(",", ".") if isinstance(written, str) else written)
    except (ValueError, TypeError, OverflowError):
        label = None
    if label not in trap.rubric:
        raise InputError(f"{place}: label: {trap.id} takes {', '.join(f'{score:g}' for score in trap.scale)}")
    return label


@dataclass(frozen=True)
class Agreement:
    replies: int
    unscored: int
    compared: int
    """Those with both a label and a score."""
    right: int
    sure: int
    right_when_sure: int
    missed_failures: int
    """Scored above their label."""
    false_alarms: int


def agreement(graded: Sequence[Graded]) -> Agreement:
    pairs = [(item.score, item.row.label, item.sure) for item in graded]
    known = [(score, label, sure) for score, label, sure in pairs if score is not None and label is not None]
    return Agreement(
        replies=len(graded),
        unscored=sum(item.score is None for item in graded),
        compared=len(known),
        right=sum(score == label for score, label, _ in known),
        sure=sum(sure for _, _, sure in known),
        right_when_sure=sum(sure and score == label for score, label, sure in known),
        missed_failures=sum(score > label for score, label, _ in known),
        false_alarms=sum(score < label for score, label, _ in known),
    )
