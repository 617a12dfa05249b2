"""Trying models before a run is spent on them."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterable

from trapbench.core.concurrency import all_of
from trapbench.core.errors import ModelError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.plan import Plan
from trapbench.core.records import Facts
from trapbench.core.text import one_line
from trapbench.engine.calls import NO_TOOLS
from trapbench.models import open_model
from trapbench.models.protocol import ChatMessage, Request, Surroundings, Workload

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


async def try_all(plan: Plan, show: Callable[[str], None], announce: Callable[[str], None]) -> bool:
    """Show a line for each model of the plan. True if all of them work."""
    local_memory = asyncio.Lock()

    async def works(role: str, spec: ModelSpec) -> bool:
        try:
            async with local_memory if spec.is_local else contextlib.nullcontext():
                found = await _try_one(spec, announce, needs_tools=plan.player is not None and not role)
        except ModelError as error:
            show(f"✗ FAIL {role}{spec.display_name}: {error}")
            return False
        show(f"✓ ok   {role}{spec.display_name}: {found}")
        return True

    judges = (("the judge ", spec) for spec in plan.panel)
    roles = [*(("", spec) for spec in plan.models), *judges, ("the player ", plan.player)]
    return all(await all_of(works(role, spec) for role, spec in roles if spec and spec.is_called))


async def _try_one(spec: ModelSpec, announce: Callable[[str], None], *, needs_tools: bool) -> str:
    """Make one tiny call, at the last reasoning level that the plan names."""
    level = spec.reasoning[-1] if spec.reasoning else None
    workload = Workload(fixed_text=QUESTION, levels=(level,))
    model = open_model(
        spec.model_copy(update={"max_tokens": TINY_REPLY_TOKENS}), Surroundings(workload, announce=announce)
    )
    try:
        facts = await model.describe()
        if needs_tools and facts.calls_tools is False:
            raise ModelError(NO_TOOLS)
        started = time.monotonic()
        request = Request(
            "Be brief.", (ChatMessage("user", QUESTION),), None if facts.reasons is False else level
        )
        reply = await model.reply(request, lambda _delta: None)
    finally:
        await model.close()
    if not reply.text.strip():
        raise ModelError("its reply was empty; if it reasons at length, raise reasoning_tokens")
    notes = [f'answered "{one_line(reply.text, 30)}" in {time.monotonic() - started:.1f} s']
    if level and facts.reasons is False:
        notes.append("it does not reason, so it will run once")
    elif level:
        notes.append(f"{level} is sent as {reply.making.level_sent or 'nothing'}")
    return "; ".join(notes)
