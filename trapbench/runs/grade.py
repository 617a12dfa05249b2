"""Grades loose replies, outside any run."""

from collections.abc import Callable, Sequence

from trapbench.core.concurrency import all_of
from trapbench.core.events import Event, Notice
from trapbench.core.folders import cache_folder
from trapbench.core.plan import JudgeSpec
from trapbench.core.readings import HABITS, HabitName, doubtful
from trapbench.core.records import Assessment, Author, Outcome
from trapbench.core.setup import KeyedScene
from trapbench.engine.bus import Channel
from trapbench.engine.panel import Panel
from trapbench.language.czech.download import NO_DICTIONARY, fetch_dictionary
from trapbench.scoring.assessor import Assessor
from trapbench.scoring.checks import CODE_WARNING, run_check
from trapbench.scoring.grading import Graded, LooseReply
from trapbench.scoring.judge.cases import loose_case
from trapbench.scoring.judge.habit_cases import habit_case
from trapbench.scoring.judge.judge import digest
from trapbench.scoring.jury import middle_vote
from trapbench.store.judge_cache import JudgeCache

REMEDY = "Its answers so far are remembered; run the command again."


async def grade(
    keyed: KeyedScene,
    rows: Sequence[LooseReply],
    judges: Sequence[JudgeSpec],
    tell: Callable[[str], None],
    *,
    run_code: bool,
    stock_phrases: Sequence[str] = (),
) -> tuple[list[Graded], bool]:
    """The grades, and whether the judges, if there are any, could be reached for all of their part."""

    def hear(event: Event) -> None:
        if isinstance(event, Notice):
            tell(event.text)

    if run_code:
        tell(CODE_WARNING)
    if keyed.scene.lang == "cs" and not await fetch_dictionary():
        tell(NO_DICTIONARY)
    assessor = Assessor(keyed.scene, keyed.key, stock_phrases=stock_phrases)
    assessments = [assessor.assess(row.turn or row.trap.turn, row.visible) for row in rows]
    cache = JudgeCache(cache_folder() / f"grade-{digest([row.reply for row in rows])}.jsonl")
    panel = Panel(Channel(hear), judges, [keyed], cache, remedy=REMEDY)

    async def graded(row: LooseReply, found: Assessment) -> Graded:
        outcome = found.outcomes.get(row.trap.id)
        by: Author = "rule"
        if row.trap.is_checked and not row.turn:
            outcome = await run_check(row.trap, row.visible, "stop", run_code=run_code)
        elif (judged := await _judged(panel, keyed, row, outcome)) and (judged.is_usable or not outcome):
            by, outcome = "judge", judged
        flags = tuple(flag.name for flag in found.flags)
        return Graded(
            row,
            flags,
            outcome and row.placed(outcome),
            by if outcome and outcome.is_usable else None,
            await _habits(panel, keyed, row, found),
        )

    try:
        await panel.examine({}, lambda member: member.caller.describe())
        grades = await all_of(map(graded, rows, assessments))
    finally:
        await all_of(member.caller.close() for member in panel.members)
    if judges and not panel.left_work:
        cache.forget()  # by the next time, another model may answer to the same name
    for name, count in (+panel.unanswered).items():
        tell(f"The judge {name} gave no usable answer to {count} of its questions.")
    return grades, not panel.left_work


async def _habits(
    panel: Panel, keyed: KeyedScene, row: LooseReply, found: Assessment
) -> tuple[HabitName, ...]:
    """Less the doubtful ones that a judge denies."""
    names = {habit.name for habit in found.habits}
    own = loose_case(keyed, row.trap, row.visible, turn=row.turn)
    for name in doubtful(found.habits):
        case = habit_case(name, keyed.scene, own.premise, own.history, row.visible)
        if (answer := await panel.confirm(case, keyed)) and not answer[1]:
            names.remove(name)
    return tuple(name for name in HABITS if name in names)


async def _judged(panel: Panel, keyed: KeyedScene, row: LooseReply, ruled: Outcome | None) -> Outcome | None:
    """None where no judge was heard. One with no score says why the answers were of no use."""
    bench = await panel.bench(keyed.scene.id, row.trap.id)
    if not (
        row.trap.is_read
        and bench.believed
        and row.visible.strip()
        and bench.is_to_read(ruled)
        and bench.may_overrule(ruled)
    ):
        return None
    given: dict[str, Outcome] = {}
    voters = [exam.judge for exam in bench.believed]
    await panel.read(loose_case(keyed, row.trap, row.visible), voters, given.__setitem__)
    votes = [given[judge] for judge in voters if judge in given and given[judge].is_answer]
    middle = middle_vote(votes, len(voters) - len(votes))
    if middle is None and (useless := next((vote for vote in given.values() if not vote.is_answer), None)):
        unsupported = Outcome(
            score=None,
            reason="The judge's answer could not be used: its quote is missing or not in the reply.",
        )
        return useless if useless.supported else unsupported
    is_split = len({vote.score for vote in votes}) > 1
    return middle.model_copy(update={"sure": False}) if middle and is_split else middle
