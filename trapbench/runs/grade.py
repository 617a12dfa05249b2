"""Grades loose replies, outside any run."""

from collections.abc import Callable, Sequence

from trapbench.core.concurrency import all_of
from trapbench.core.events import Event, Notice
from trapbench.core.folders import cache_folder
from trapbench.core.plan import JudgeSpec
from trapbench.core.records import Assessment, Author
from trapbench.core.setup import KeyedScene
from trapbench.engine.bus import Channel
from trapbench.engine.judging import Judging
from trapbench.engine.scorer import score_reply
from trapbench.scoring.assessor import Assessor
from trapbench.scoring.checks import CODE_WARNING
from trapbench.scoring.grading import Graded, LooseReply
from trapbench.scoring.judge.cases import loose_case
from trapbench.store.folder import JUDGE_CALLS
from trapbench.store.judge_cache import JudgeCache

REMEDY = "Its answers so far are remembered; run the command again."


async def grade(
    keyed: KeyedScene,
    rows: Sequence[LooseReply],
    spec: JudgeSpec | None,
    tell: Callable[[str], None],
    *,
    run_code: bool,
) -> tuple[list[Graded], bool]:
    """The grades, and whether the judge, if there is one, could be reached for all of its part."""

    def hear(event: Event) -> None:
        if isinstance(event, Notice):
            tell(event.text)

    if run_code:
        tell(CODE_WARNING)
    assessor = Assessor(keyed.scene, keyed.key)
    assessments = [assessor.assess(row.trap.turn, row.visible) for row in rows]
    judging = None
    if spec:
        judging = Judging(
            Channel(hear), spec, [keyed], JudgeCache(cache_folder() / JUDGE_CALLS), remedy=REMEDY
        )

    async def graded(row: LooseReply, found: Assessment) -> Graded:
        outcome = found.outcomes.get(row.trap.id)
        by: Author = "rule"
        scored = await score_reply(
            loose_case(keyed, row.trap, row.visible), outcome, judging, run_code=run_code
        )
        # The rules' verdict stands where the judge gives no usable one.
        if scored and (scored[0] == "rule" or scored[1].is_usable):
            by, outcome = scored
        flags = tuple(flag.name for flag in found.flags)
        return Graded(
            row, flags, outcome and row.placed(outcome), by if outcome and outcome.is_usable else None
        )

    try:
        if judging:
            await judging.caller.describe()
            await judging.examine({})
        return await all_of(map(graded, rows, assessments)), not (judging and judging.left_work)
    finally:
        if judging:
            await judging.caller.close()
