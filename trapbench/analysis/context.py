"""Tells from a server's counts of prompt tokens where it began to drop turns."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from trapbench.core.setup import Configuration
from trapbench.store.run import Run

_MOST_TOKENS_A_WORD = 3.5
_SLACK, _TEMPLATE_TOKENS = 1.3, 20
_FAR_LESS = 0.45
"""Of the growth that the added words would usually bring. A turn in English takes half of what Czech does."""
_LESS_THAN_USUAL = 0.75


class _Prompt(NamedTuple):
    turn: str
    tokens: int
    words: int
    new_words: int
    """Since the prompt before it."""


def turns_without_context(run: Run, configuration: Configuration, number: int) -> set[str]:
    lost: set[str] = set()
    for turns in configuration.layout.threads.values():
        prompts = _prompts(run, configuration, number, turns)
        if (first := _first_shortened(prompts)) is not None:
            lost.update(turns[turns.index(first) :])
    return lost


def _prompts(run: Run, configuration: Configuration, number: int, turns: Sequence[str]) -> list[_Prompt]:
    prompts, words, before = [], len(configuration.scene.prompts[configuration.prompt].split()), 0
    for reply in filter(None, (run.reply(configuration.slot(number, turn)) for turn in turns)):
        words += len(run.messages[reply.parent].text.split()) if reply.parent else 0
        if reply.making and (tokens := reply.making.usage.prompt_tokens):
            prompts.append(_Prompt(reply.turn, tokens, words, words - before))
        before, words = words, words + len(reply.text.split())
    return prompts


def _first_shortened(prompts: list[_Prompt]) -> str | None:
    # A count that never changes is not a count, and says nothing either way.
    if len({prompt.tokens for prompt in prompts}) < 2:
        return None
    rate = max(prompt.tokens / max(prompt.words, 1) for prompt in prompts)
    rate = rate if rate >= 1 else _MOST_TOKENS_A_WORD
    last, growths, rates = prompts[0], list[int](), list[float]()
    for prompt in prompts[1:]:
        growth, added = prompt.tokens - last.tokens, max(prompt.words - last.words, 1)
        is_short = growth <= 0 or bool(
            growths
            and growth < _FAR_LESS * median(rates) * added
            and growth < _LESS_THAN_USUAL * median(growths)
        )
        # Some servers count only what their cache did not hold.
        if prompt.tokens <= _SLACK * rate * prompt.new_words + _TEMPLATE_TOKENS and (is_short or not growths):
            continue
        if is_short:
            return prompt.turn
        last = prompt
        growths.append(growth)
        rates.append(growth / added)
    return None
