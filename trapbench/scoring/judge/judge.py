"""Puts cases to a judge, asks again when the answer will not do, and never asks twice what it knows."""

import asyncio
import hashlib
import json
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from trapbench.core.phrase import Phrase, marked, phrase
from trapbench.core.plan import JudgeSpec
from trapbench.core.preferences import report_locale
from trapbench.core.records import Outcome
from trapbench.core.setup import KeyedScene
from trapbench.models.protocol import ChatMessage, Reply, Request, Workload
from trapbench.scoring.judge.answers import UnreadableError, objects_with, read_answer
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
    caps = spec.max_tokens, spec.reasoning_tokens, *filter(None, [spec.cache_type])
    code = digest(spec.model, size, spec.base_url, spec.level, spec.temperature, spec.request, *caps)
    return f"{spec.display_name}#{code[:8]}"


def likeness(spec: JudgeSpec) -> str:
    """What one judge has in common on two machines. A server's name for a model says nothing by itself."""
    address = spec.base_url if spec.provider == "server" else None
    return digest(spec.public_model, address, spec.level, spec.temperature, spec.request)


def judge_name(identity: str) -> str:
    return identity.rpartition("#")[0] or identity


def judge_workload(spec: JudgeSpec, scenes: Sequence[KeyedScene], at_once: int) -> Workload:
    prompts = (
        "".join(case_prompt(loose_case(keyed, trap, ""))) for keyed in scenes for trap in keyed.key.traps
    )
    replies = max(keyed.layout.most_replies for keyed in scenes)
    return Workload(at_once, INSTRUCTIONS + max(prompts, key=len), replies + 1, (spec.level,))


class Judge:
    def __init__(self, spec: JudgeSpec, ask: Ask, cache: JudgeCache) -> None:
        self.spec = spec
        self.id = judge_id(spec)
        self.cache = cache
        self.locale = report_locale()
        """Of its reasons."""
        self._ask = ask
        self._asking: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def answer(
        self,
        system: str,
        prompt: Sequence[str],
        schema: dict[str, Any],
        complaint: str = "",
        conversation: str = "",
    ) -> Reply:
        """All but the last piece of the prompt are worth caching."""
        text = "".join(prompt)
        if complaint:
            text += f"\n\nAn earlier answer to this could not be used: {complaint}. Answer again."
        message = ChatMessage("user", text, shared=tuple(accumulate(map(len, prompt[:-1]))))
        request = Request(
            system, (message,), self.spec.level, conversation=conversation, schema=schema, temperature=0
        )
        reply = await self._ask(request)
        if reply.text or reply.making.finish == "length":
            return reply
        # Some servers put a schema's answer among the reasoning. Drafts may stand before it.
        field = "score" if "score" in schema["properties"] else next(iter(schema["properties"]))
        answers = [written for _, written in objects_with(field, reply.reasoning) if written not in text]
        return replace(reply, text="".join(answers[-1:]))

    def _question_id(self, case: Case) -> str:
        return digest(self.id, INSTRUCTIONS, case_prompt(case, self.locale))

    def recall(self, case: Case) -> Outcome | None:
        try:
            return Outcome.model_validate(self.cache.recall(self._question_id(case)))
        except ValidationError:
            return None

    def remember(self, case: Case, outcome: Outcome) -> None:
        self.cache.remember(self._question_id(case), outcome.model_dump(mode="json", exclude_defaults=True))

    async def decide(self, case: Case) -> Outcome:
        """Equal replies wait for one answer, and so always get the same score."""
        async with self._asking[self._question_id(case)]:
            if known := self.recall(case):
                return known
            outcome = await self.decide_anew(case)
            if outcome.is_answer:
                self.remember(case, outcome)
            return outcome

    async def decide_anew(self, case: Case) -> Outcome:
        """The judge's verdict; one with no score, if its answers could not be read."""
        outcome, complaint = None, ""
        for _ in range(ATTEMPTS):
            reply = await self.answer(
                INSTRUCTIONS, case_prompt(case, self.locale), case_schema(case), complaint, case.conversation
            )
            try:
                outcome = read_answer(reply.text, case).model_copy(update={"locale": self.locale})
            except UnreadableError as error:
                complaint = (
                    marked("it was cut off by max_tokens") if reply.making.finish == "length" else str(error)
                )
                continue
            if outcome.supported:
                break
            if outcome.score is None and case.void:
                complaint = marked(
                    "that score needs a quote of the model's words, copied exactly from the earlier reply "
                    "that made it void"
                )
            else:
                complaint = marked(
                    "that score needs a quote of the model's words, copied exactly from the scored text"
                )
        reason = phrase("The judge's answer could not be used: {cause}.", cause=Phrase(complaint))
        return outcome or Outcome.because(reason, score=None, sure=False)
