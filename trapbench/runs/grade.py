"""Grades loose replies, outside any run."""

import asyncio
from collections.abc import Callable, Sequence

from trapbench.core.concurrency import all_of
from trapbench.core.errors import CallFailedError, ModelError
from trapbench.core.folders import cache_folder
from trapbench.core.plan import JudgeSpec
from trapbench.core.setup import KeyedScene
from trapbench.models import open_model
from trapbench.models.protocol import Reply, Request, Surroundings
from trapbench.scoring.assessor import Assessor
from trapbench.scoring.checks import CODE_WARNING
from trapbench.scoring.grading import Graded, LooseReply, by_judge, by_rules
from trapbench.scoring.judge.exam import exam_result, sit_exam
from trapbench.scoring.judge.judge import Judge, judge_fault, judge_workload
from trapbench.store.judge_cache import JudgeCache

AT_ONCE = 16


async def grade(
    keyed: KeyedScene,
    rows: Sequence[LooseReply],
    spec: JudgeSpec | None,
    tell: Callable[[str], None],
    *,
    run_code: bool,
) -> tuple[list[Graded], bool]:
    """The grades, and whether the judge, if there is one, could be reached for all of its part."""
    if run_code:
        tell(CODE_WARNING)
    assessor = Assessor(keyed.scene, keyed.key)
    graded = [await by_rules(assessor, row, run_code=run_code) for row in rows]
    if spec is None:
        return graded, True
    at_once = spec.concurrency or AT_ONCE
    model = open_model(spec, Surroundings(judge_workload(spec, [keyed], at_once), announce=tell))
    seats = asyncio.Semaphore(at_once)

    async def ask(request: Request) -> Reply:
        async with seats:
            return await model.reply(request, lambda _delta: None)

    judge = Judge(spec, ask, JudgeCache(cache_folder() / "judge-calls.jsonl"))

    faults: list[ModelError] = []

    async def read(place: int) -> None:
        try:
            graded[place] = await by_judge(judge, keyed, graded[place])
        except CallFailedError as error:
            faults.append(error)

    try:
        await model.describe()
        exam = await sit_exam(judge, keyed)
        tell(f"The judge {spec.display_name} {exam_result(exam)}.")
        if exam.believed:
            await all_of(map(read, range(len(graded))))
    except ModelError as error:
        faults.append(error)
    finally:
        await model.close()
    if faults:
        tell(f"{judge_fault(spec, faults[-1])} Its answers so far are remembered; run the command again.")
    return graded, not faults
