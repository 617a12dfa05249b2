"""Puts cases to a judge, asks again when the answer will not do, and never asks twice what it knows."""

import asyncio
import hashlib
import json
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from trapbench.core.plan import JudgeSpec
from trapbench.core.records import Outcome
from trapbench.core.setup import KeyedScene
from trapbench.models.protocol import ChatMessage, Reply, Request, Workload
from trapbench.scoring.judge.answers import UnreadableError, read_answer
from trapbench.scoring.judge.cases import Case, loose_case
from trapbench.scoring.judge.prompt import INSTRUCTIONS, case_prompt, case_schema
from trapbench.store.judge_cache import JudgeCache

ATTEMPTS = 2

Ask = Callable[[Request], Awaitable[Reply]]


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def judge_id(spec: JudgeSpec) -> str:
    """The model, and a code for all else that could change its answers."""
    file = Path(spec.target)
    size = file.stat().st_size if spec.provider == "gguf" and file.is_file() else None
    caps = spec.max_tokens, spec.reasoning_tokens
    code = digest(spec.model, size, spec.base_url, spec.level, spec.temperature, spec.request, *caps)
    return f"{spec.display_name}#{code[:8]}"


def judge_name(identity: str) -> str:
    return identity.rpartition("#")[0] or identity


def judge_workload(spec: JudgeSpec, scenes: Sequence[KeyedScene], at_once: int) -> Workload:
    prompts = (case_prompt(loose_case(keyed, trap, "")) for keyed in scenes for trap in keyed.key.traps)
    replies = max(keyed.layout.most_replies for keyed in scenes)
    return Workload(at_once, INSTRUCTIONS + max(prompts, key=len), replies + 1, (spec.level,))


class Judge:
    def __init__(self, spec: JudgeSpec, ask: Ask, cache: JudgeCache) -> None:
        self.spec = spec
        self.id = judge_id(spec)
        self.cache = cache
        self._ask = ask
        self._asking: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def answer(self, system: str, prompt: str, schema: dict[str, Any], complaint: str = "") -> Reply:
        if complaint:
            prompt += f"\n\nAn earlier answer to this could not be used: {complaint}. Answer again."
        messages = (ChatMessage("user", prompt),)
        return await self._ask(Request(system, messages, self.spec.level, schema=schema, temperature=0))

    def question_id(self, case: Case) -> str:
        return digest(self.id, INSTRUCTIONS, case_prompt(case))

    async def decide(self, case: Case) -> Outcome:
        """The judge's verdict; one with no score, if its answers could not be read."""
        question = self.question_id(case)
        # Equal replies wait for one answer, and so always get the same score.
        async with self._asking[question]:
            try:
                return Outcome.model_validate(self.cache.recall(question))
            except ValidationError:
                return await self._decide_anew(question, case)

    async def _decide_anew(self, question: str, case: Case) -> Outcome:
        outcome, complaint = None, ""
        for _ in range(ATTEMPTS):
            reply = await self.answer(INSTRUCTIONS, case_prompt(case), case_schema(case), complaint)
            try:
                outcome = read_answer(reply.text, case)
            except UnreadableError as error:
                complaint = "it was cut off by max_tokens" if reply.making.finish == "length" else str(error)
                continue
            if outcome.supported:
                break
            complaint = "its quote is not in the scored text, and must be copied from it exactly"
        if outcome is None:
            return Outcome(
                score=None, sure=False, reason=f"The judge's answer could not be used: {complaint}."
            )
        self.cache.remember(question, outcome.model_dump(mode="json", exclude_defaults=True))
        return outcome
