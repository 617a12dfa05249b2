"""Which of a reply's verdicts counts."""

from dataclasses import dataclass

from trapbench.core.layout import Item
from trapbench.core.records import Message, Verdict
from trapbench.scoring.jury import Bench, bench_on, middle_vote
from trapbench.store.run import Run


@dataclass(frozen=True, slots=True)
class Standing:
    """The latest word of each author on one trap of one reply."""

    message: Message
    trap: str
    user: Verdict | None = None
    """Under any key. A later verdict with no score withdraws it, unless it calls the trap void."""
    rule: Verdict | None = None
    """Under the current key, like all below."""
    judge: Verdict | None = None
    """The middle one of the votes."""
    overrules: bool = True
    """Whether the judges outrank this rule."""
    votes: tuple[Verdict, ...] = ()
    """The answer of each of the jury's members who votes on this reply."""
    unusable: tuple[Verdict, ...] = ()
    """What those gave who could not be understood, or did not support their score."""
    missing: tuple[str, ...] = ()
    """The members who are to vote on it, and have not."""
    pending: bool = False
    """Their votes could change the score."""

    @property
    def verdict(self) -> Verdict | None:
        return self.user or (self.judge if self.overrules else None) or self.rule

    @property
    def score(self) -> float | None:
        return self.verdict.score if self.verdict else None

    @property
    def void(self) -> bool:
        return bool(self.verdict and self.verdict.void)

    @property
    def is_silent(self) -> bool:
        """Nothing was said of this very reply. A watch is answered once for all that it covers."""
        said = (*self.votes, *self.unusable)
        return not (self.user or self.rule or any(vote.message == self.message.id for vote in said))

    @property
    def split(self) -> bool:
        """The judges disagree, and the user has not settled it. For a watch, on a reply that one failed."""
        scores = {vote.score for vote in self.votes}
        is_here = any(
            not vote.covers or (vote.score == 0 and vote.message == self.message.id) for vote in self.votes
        )
        return not self.user and len(scores) > 1 and is_here

    @property
    def doubted(self) -> bool:
        return not self.user and any(not vote.sure and vote.message == self.message.id for vote in self.votes)

    @property
    def guessed(self) -> bool:
        """An unsure rule decides it."""
        return (
            self.verdict is not None
            and self.verdict is self.rule
            and self.score is not None
            and not self.verdict.sure
        )

    @property
    def unsure(self) -> bool:
        return self.score is not None and (self.guessed or self.pending or self.split or self.doubted)

    @property
    def disputed(self) -> bool:
        """The judges contradict a sure rule, or one's score is unsupported, and the user has not spoken."""
        contradicted = (
            self.judge and self.rule and self.rule.sure and self.rule.score not in (None, self.judge.score)
        )
        unsupported = any(not vote.supported and vote.message == self.message.id for vote in self.unusable)
        return not self.user and bool(contradicted or unsupported)


def standing(run: Run, message: Message, trap: str, *, judged: bool = True) -> Standing:
    """Without `judged`, as if the run had no judge."""
    configuration = run.configuration_of(message)
    key, item = configuration.key.digest, configuration.layout.items.get(trap)
    user = rule = None
    for verdict in run.verdicts(message).get(trap, ()):
        if verdict.by == "user":
            user = verdict if verdict.score is not None or verdict.void else None
        elif verdict.by == "rule" and verdict.key == key:
            rule = verdict
    bench = bench_on(run, key, item.trap.id) if item and judged and run.juries else None
    if item is None or bench is None:
        return Standing(message, trap, user, rule)
    latest, voters = (
        judges_verdicts(run, message, trap),
        [exam.judge for exam in bench.voters(configuration.spec.model)],
    )
    owed = is_for_judges(message, item, rule, bench)
    # On a watch, a vote that names no other replies is no answer to the question about all of them.
    whole = owed and message.turn != item.turn and bench.reads != "unsure"
    said = [latest[judge] for judge in voters if judge in latest and (latest[judge].covers or not whole)]
    votes = sorted((vote for vote in said if vote.is_answer), key=lambda vote: vote.message != message.id)
    missing = tuple(judge for judge in voters if owed and all(vote.who != judge for vote in votes))
    judge = middle_vote(votes, len(missing))
    overrules = bench.may_overrule(rule)
    return Standing(
        message,
        trap,
        user,
        rule,
        # A failure on another of the watched replies says nothing of this one.
        judge if judge and (judge.message == message.id or judge.score == 1) else None,
        overrules,
        tuple(votes),
        tuple(vote for vote in said if not vote.is_answer),
        () if user else missing,
        pending=bool(missing) and overrules and bench.reads != "unsure" and not (user or judge),
    )


def judges_verdicts(run: Run, message: Message, trap: str) -> dict[str, Verdict]:
    """Each judge's latest answer under the current key, or else its latest attempt."""
    key = run.configuration_of(message).key.digest
    latest: dict[str, Verdict] = {}
    for verdict in run.verdicts(message).get(trap, ()):
        before = latest.get(verdict.who)
        if (
            verdict.by == "judge"
            and verdict.key == key
            and (verdict.is_answer or not (before and before.is_answer))
        ):
            latest[verdict.who] = verdict
    return latest


def is_for_judges(message: Message, item: Item, rule: Verdict | None, bench: Bench) -> bool:
    if item.scope == "conversation":
        return rule is not None and rule.score is None
    if not item.trap.is_read:
        return False
    if message.turn != item.turn:
        is_watched = message.turn in item.watched and message.branch == "main" and bool(message.text.strip())
        return is_watched and bench.reads != "unsure"
    return not item.trap.is_checked and bool(message.text.strip()) and bench.is_to_read(rule)


def standings_on(run: Run, message: Message) -> list[Standing]:
    """On the items that the message was played for, and on any other that has a verdict on it."""
    layout = run.configuration_of(message).layout
    is_scored = message.is_reply and message.branch != "takeover"
    own = [item.id for item in layout.items_at[message.turn] if item.scope == "reply"] if is_scored else []
    every = (standing(run, message, item) for item in dict.fromkeys([*own, *run.verdicts(message)]))
    return [
        given for given in every if given.trap in own or (given.trap in layout.items and not given.is_silent)
    ]
