"""Which of a reply's verdicts counts."""

from dataclasses import dataclass

from trapbench.core.records import Message, Verdict
from trapbench.store.run import Run


@dataclass(frozen=True, slots=True)
class Standing:
    """The latest word of each kind of author on one trap of one reply."""

    message: Message
    trap: str
    user: Verdict | None = None
    """Under any key. A later verdict with no score withdraws it."""
    judge: Verdict | None = None
    """From a believed judge under the current key, with a score and a quote that was found."""
    rule: Verdict | None = None
    """Under the current key."""
    unusable: Verdict | None = None
    """The latest judge's verdict, if it has no score or its quote was not found."""

    @property
    def verdict(self) -> Verdict | None:
        return self.user or self.judge or self.rule

    @property
    def score(self) -> float | None:
        return self.verdict.score if self.verdict else None

    @property
    def unsure(self) -> bool:
        return self.verdict is not None and self.verdict.score is not None and not self.verdict.sure

    @property
    def disputed(self) -> bool:
        """The judge overruled a sure rule or quoted what is not there, and the user has not settled it."""
        overruled = (
            self.judge and self.rule and self.rule.sure and self.rule.score not in (None, self.judge.score)
        )
        return not self.user and bool(overruled or (self.unusable and not self.unusable.supported))


def standing(run: Run, message: Message, trap: str) -> Standing:
    key = run.configuration_of(message).key.digest
    user = judge = rule = unusable = None
    for verdict in run.verdicts(message).get(trap, ()):
        if verdict.by == "user":
            user = verdict if verdict.score is not None else None
        elif verdict.key != key:
            continue
        elif verdict.by == "rule":
            rule = verdict
        elif is_believed(run, verdict.who, key):
            judge, unusable = (verdict, None) if verdict.is_usable else (judge, verdict)
    return Standing(message, trap, user, judge, rule, unusable)


def standings_on(run: Run, message: Message) -> list[Standing]:
    """On the items that the message was played for, and on any other that has a verdict on it."""
    layout = run.configuration_of(message).layout
    is_scored = message.is_reply and message.branch != "takeover"
    own = [item.id for item in layout.items_at[message.turn] if item.scope == "reply"] if is_scored else []
    every = (standing(run, message, item) for item in dict.fromkeys([*own, *run.verdicts(message)]))
    return [given for given in every if given.trap in own or (given.verdict and given.trap in layout.items)]


def is_believed(run: Run, judge: str, key: str) -> bool:
    exam = run.exams.get((judge, key))
    return exam is not None and exam.believed


def has_believed_judge(run: Run, key: str) -> bool:
    return any(exam.believed and exam.key == key for exam in run.exams.values())
