"""Chooses a reply's tokens, with a seed of its own and maybe under a grammar."""

import ctypes
import math
from typing import Any, TypeAlias

import llama_cpp as llama

from trapbench.core.errors import CallFailedError
from trapbench.models.gguf.messages import Sampling
from trapbench.models.gguf.worker.context import Context
from trapbench.models.gguf.worker.vocabulary import Vocabulary

_Step: TypeAlias = Any
"""A pointer to one of llama.cpp's samplers; the bindings name its type for type checkers only."""


class Sampler:
    def __init__(
        self, vocabulary: Vocabulary, sampling: Sampling, grammar: str | None, prompt: list[int]
    ) -> None:
        self._free = _chain(_steps(vocabulary, sampling))
        # As in llama-server, the penalty counts the prompt's last tokens too.
        for token in prompt[max(0, len(prompt) - sampling.repeat_last_n) :]:
            llama.llama_sampler_accept(self._free, token)
        self._grammar = self._held = None
        if grammar:
            self._grammar = llama.llama_sampler_init_grammar(vocabulary.pointer, grammar.encode(), b"root")
            if not self._grammar:
                raise CallFailedError("llama.cpp cannot hold the answer to this JSON schema")
            self._held = _chain([self._grammar, *_steps(vocabulary, sampling)])

    def free(self) -> None:
        for chain in filter(None, (self._free, self._held)):
            llama.llama_sampler_free(chain)

    def choose(self, context: Context, row: int) -> int:
        return int(llama.llama_sampler_sample(self._free, context.pointer, row))

    def conform(self, token: int, context: Context, row: int) -> int:
        """The token if the grammar takes it; only otherwise is every token checked, which is slow."""
        assert self._held
        return token if self.take(token) else llama.llama_sampler_sample(self._held, context.pointer, row)

    def take(self, token: int) -> bool:
        """Advance the grammar by this token, if it allows it."""
        assert self._grammar
        candidate = llama.llama_token_data(token, 0.0, 0.0)
        candidates = llama.llama_token_data_array(ctypes.pointer(candidate), 1, -1, False)
        llama.llama_sampler_apply(self._grammar, ctypes.pointer(candidates))
        if allowed := candidate.logit != -math.inf:
            llama.llama_sampler_accept(self._grammar, token)
        return allowed


def _steps(vocabulary: Vocabulary, sampling: Sampling) -> list[_Step]:
    banned = [llama.llama_logit_bias(token, -math.inf) for token in vocabulary.suppressed()]
    biases = (llama.llama_logit_bias * len(banned))(*banned)
    return [
        llama.llama_sampler_init_logit_bias(vocabulary.size, len(banned), biases),
        llama.llama_sampler_init_penalties(
            vocabulary.size, sampling.repeat_last_n, sampling.repeat_penalty, 0, 0
        ),
        llama.llama_sampler_init_top_k(sampling.top_k),
        llama.llama_sampler_init_top_p(sampling.top_p, 1),
        llama.llama_sampler_init_min_p(sampling.min_p, 1),
        llama.llama_sampler_init_temp(sampling.temperature),
        llama.llama_sampler_init_dist(sampling.seed),
    ]


def _chain(steps: list[_Step]) -> _Step:
    chain = llama.llama_sampler_chain_init(llama.llama_sampler_chain_default_params())
    for step in steps:
        llama.llama_sampler_chain_add(chain, step)
    return chain
