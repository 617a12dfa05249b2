"""Tells from a server's counts of prompt tokens where it began to drop turns."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from trapbench.core.setup import Configuration
from trapbench.store.run import Run

_MOST_TOKENS_A_WORD = 3.5
_SLACK, _TEMPLATE_TOKENS = 1.3, 20
_FAR_LESS = 0.45
"""Of the growth that the added words would usually bring. A turn in English takes half of what Czech does."""
_LESS_THAN_USUAL = 0.75
_NEARLY = 0.85


class _Prompt(NamedTuple):
    turn: str
    tokens: int
    words: int
    new_words: int
    """Since the prompt before it."""
    kept_words: int
    """The system prompt's and the player's last, which a server that drops turns still keeps."""


def turns_without_context(run: Run, configuration: Configuration, number: int) -> set[str]:
    lost: set[str] = set()
    for turns in configuration.layout.threads.values():
        prompts = _prompts(run, configuration, number, turns)
        if (first := _first_shortened(prompts)) is not None:
            lost.update(turns[turns.index(first) :])
    return lost


def _prompts(run: Run, configuration: Configuration, number: int, turns: Sequence[str]) -> list[_Prompt]:
    system = len(configuration.scene.premise(configuration.prompt).split())
    kept = len(configuration.scene.prompts[configuration.prompt].split())
    prompts, words, before = [], system, 0
    for reply in filter(None, (run.reply(configuration.slot(number, turn)) for turn in turns)):
        said = len(run.messages[reply.parent].text.split()) if reply.parent else 0
        words += said
        if reply.making and (tokens := reply.making.usage.prompt_tokens):
            prompts.append(_Prompt(reply.turn, tokens, words, words - before, kept + said))
        before, words = words, words + len(reply.text.split())
    return prompts


def _after_the_cache(prompts: list[_Prompt]) -> list[_Prompt]:
    """Some servers count only what their cache did not hold. Once turns are dropped, it holds little."""
    rate = max(prompt.tokens / max(prompt.words, 1) for prompt in prompts)
    counts = [prompt.tokens for prompt in prompts]

    def is_cached(prompt: _Prompt) -> bool:
        is_at_a_limit = prompt.tokens == max(counts) and counts.count(prompt.tokens) > 1
        new = _SLACK * (rate if rate >= 1 else _MOST_TOKENS_A_WORD) * prompt.new_words + _TEMPLATE_TOKENS
        has_new_only = prompt.tokens <= new and prompt.tokens < _NEARLY * max(rate, 1) * prompt.words
        kept = _NEARLY * prompts[0].tokens * prompt.kept_words / max(prompts[0].words, 1)
        return not is_at_a_limit and (has_new_only or prompt.tokens < kept)

    return prompts[
        max((at + 1 for at, prompt in enumerate(prompts) if at and is_cached(prompt)), default=0) :
    ]


def _first_shortened(prompts: list[_Prompt]) -> str | None:
    # A count that never changes is not a count, and says nothing either way.
    if len({prompt.tokens for prompt in prompts}) < 2:
        return None
    counted, near_the_limit = _after_the_cache(prompts), _NEARLY * max(prompt.tokens for prompt in prompts)
    growths, rates = list[int](), list[float]()
    for at, (last, prompt) in enumerate(pairwise(counted)):
        growth, added = prompt.tokens - last.tokens, max(prompt.words - last.words, 1)
        if growth > 0 and not (
            growths and growth < min(_FAR_LESS * median(rates) * added, _LESS_THAN_USUAL * median(growths))
        ):
            growths.append(growth)
            rates.append(growth / added)
            continue
        # A count that later climbs past this one met no limit, and with a cache one fall proves nothing.
        since = [each.tokens for each in counted[at:]]
        has_cache = len(counted) < len(prompts)
        if (min(since) if has_cache else max(since[:2])) >= near_the_limit and len(since) > 1 + has_cache:
            return prompt.turn
    return None
