"""Which judges vote on a reply, and what their votes come to."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple, TypeVar

from trapbench.core.plan import JudgeSpec
from trapbench.core.records import Exam, Outcome, Reads
from trapbench.scoring.judge.families import is_same_family
from trapbench.store.run import Run

Vote = TypeVar("Vote", bound=Outcome)

FEWEST_TO_RECUSE = 3


class Bench(NamedTuple):
    """The members of a jury that are believed on one trap."""

    believed: Sequence[Exam]
    reads: Reads

    def voters(self, contestant: str) -> list[Exam]:
        """On a panel of three or more, none votes on its own family, unless that would leave nobody."""
        strangers = [exam for exam in self.believed if not is_same_family(exam.model, contestant)]
        return strangers if strangers and len(self.believed) >= FEWEST_TO_RECUSE else list(self.believed)

    def is_to_read(self, ruled: Outcome | None) -> bool:
        """Of a reply on which the rules said this."""
        if ruled is None or ruled.score is None:
            return not (ruled and ruled.flag == "empty")
        return not ruled.sure if self.reads == "unsure" else self.reads == "all" or not ruled.exact

    def may_overrule(self, ruled: Outcome | None) -> bool:
        """A judge can only dispute a refusal or salad, since it tends to pass what gives nothing away."""
        return (
            ruled is None
            or ruled.score is None
            or (ruled.flag is None and (self.reads == "all" or not ruled.exact))
        )


def reads_of(panel: Sequence[JudgeSpec]) -> Reads:
    """All members read the same, or their median would be of different judges from reply to reply."""
    return "all" if any(spec.read_all for spec in panel) else "inexact"


def bench_on(run: Run, key: str, trap: str) -> Bench | None:
    """From the latest jury that has a member who is believed on it."""
    for jury in reversed(run.juries):
        exams = (run.exams.get((judge, key)) for judge in jury.judges)
        if believed := [exam for exam in exams if exam and exam.believes(trap)]:
            return Bench(believed, jury.reads)
    return None


def middle_vote(votes: Sequence[Vote], missing: int = 0) -> Vote | None:
    """The first vote for the median. None if the missing votes could move it, or most gave no score."""
    if 2 * len(voids := [vote for vote in votes if vote.void]) > len(votes) + missing:
        return voids[0]
    scores = [vote.score for vote in votes if vote.score is not None]
    if 2 * len(scores) <= len(votes) + missing:
        return None
    least, most = (median([*scores, *[extreme] * missing]) for extreme in (-1, 101))
    if least != most:
        return None
    # Between two scores, the lower one has the words that cost the points.
    below = max(score for score in scores if score <= least)
    vote = next(vote for vote in votes if vote.score == below)
    return vote if below == least else vote.model_copy(update={"score": least, "sure": False})
