"""Trying models before a run is spent on them."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import compress

from trapbench.core.concurrency import all_of
from trapbench.core.errors import ModelError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.plan import JudgeSpec, Plan
from trapbench.core.records import Facts
from trapbench.core.text import one_line
from trapbench.engine.budget import lacks_price
from trapbench.engine.calls import NO_TOOLS
from trapbench.models import open_model
from trapbench.models.protocol import ChatMessage, Request, Surroundings, Tool, Workload
from trapbench.scoring.judge.prompt import object_schema

QUESTION = "Answer with the single word: ano"
TINY_REPLY_TOKENS = 32


async def facts_of(spec: ModelSpec, announce: Callable[[str], None] = lambda _line: None) -> Facts:
    """Downloads the model if need be, and generates nothing. Raises ModelError."""
    model = open_model(spec, Surroundings(announce=announce))
    try:
        return await model.describe()
    finally:
        await model.close()


async def downloadable(specs: Iterable[ModelSpec], announce: Callable[[str], None]) -> list[ModelSpec]:
    """Those that could be fetched. The others are reported and skipped."""
    fetched = []
    for spec in specs:
        try:
            await facts_of(spec, announce)
        except ModelError as error:
            announce(f"{spec.display_name} is skipped: {error}")
        else:
            fetched.append(spec)
    return fetched


async def without_price(specs: Sequence[ModelSpec]) -> list[ModelSpec]:
    """Those that may cost money, and for which neither the plan nor the service gives a price."""

    async def lacks_one(spec: ModelSpec) -> bool:
        try:
            return lacks_price(spec, None) and lacks_price(spec, await facts_of(spec))
        except ModelError:
            return False  # it cannot be called either, which the run will say

    return list(compress(specs, await all_of(map(lacks_one, specs))))


async def try_all(plan: Plan, show: Callable[[str], None], announce: Callable[[str], None]) -> bool:
    """Show a line for each model of the plan. True if all of them work."""
    local_memory = asyncio.Lock()

    async def works(role: str, spec: ModelSpec) -> bool:
        try:
            async with local_memory if spec.is_local else contextlib.nullcontext():
                found = await _try_one(spec, announce, _question(plan, spec))
        except ModelError as error:
            show(f"✗ FAIL {role}{spec.display_name}: {error}")
            return False
        show(f"✓ ok   {role}{spec.display_name}: {found}")
        return True

    judges = (("the judge ", spec) for spec in plan.panel)
    roles = [*(("", spec) for spec in plan.models), *judges, ("the player ", plan.player)]
    return all(await all_of(works(role, spec) for role, spec in roles if spec and spec.is_called))


def _question(plan: Plan, spec: ModelSpec) -> Request:
    """With the fields that the model's real calls will have, since a service may refuse only those."""
    plain = Request("Be brief.", (ChatMessage("user", QUESTION),))
    if isinstance(spec, JudgeSpec):
        return replace(plain, schema=object_schema(word={"type": "string"}), temperature=0)
    if plan.player is None:
        return plain
    tool = Tool("note", "Not needed for this question.", object_schema(text={"type": "string"}))
    return replace(plain, tools=() if spec is plan.player else (tool,), temperature=0)


async def _try_one(spec: ModelSpec, announce: Callable[[str], None], question: Request) -> str:
    """Make one tiny call, at the last reasoning level that the plan names."""
    level = spec.reasoning[-1] if spec.reasoning else None
    workload = Workload(fixed_text=QUESTION, levels=(level,), has_tools=bool(question.tools))
    model = open_model(
        spec.model_copy(update={"max_tokens": TINY_REPLY_TOKENS}), Surroundings(workload, announce=announce)
    )
    try:
        facts = await model.describe()
        if question.tools and facts.calls_tools is False:
            raise ModelError(NO_TOOLS)
        started = time.monotonic()
        request = replace(question, level=None if facts.reasons is False else level)
        reply = await model.reply(request, lambda _delta: None)
    finally:
        await model.close()
    if not (reply.text or reply.tool_calls or (question.schema and "{" in reply.reasoning)):
        raise ModelError("its reply was empty; if it reasons at length, raise reasoning_tokens")
    notes = [f'answered "{one_line(reply.text, 30)}" in {time.monotonic() - started:.1f} s']
    if level and facts.reasons is False:
        notes.append("it does not reason, so it will run once")
    elif level:
        notes.append(f"{level} is sent as {reply.making.level_sent or 'nothing'}")
    return "; ".join(notes)
