"""One reply in the making: its tokens, its thought and its limits."""

import codecs
from typing import Literal

from trapbench.models.gguf.messages import Finished, Job, Wrote
from trapbench.models.gguf.worker.context import Context
from trapbench.models.gguf.worker.json_answer import JsonProgress, grammar_for
from trapbench.models.gguf.worker.sampler import Sampler
from trapbench.models.gguf.worker.vocabulary import Vocabulary
from trapbench.models.reasoning import MARKERS, Markers

_USUAL = MARKERS["qwen"]
_HARMONY_CALL = "to=functions."
"""gpt-oss goes from its thought to a call without closing the thought."""
_LONGEST_CHARACTER = 4


class Generation:
    def __init__(self, job: Job, prompt: str, vocabulary: Vocabulary, markers: Markers | None) -> None:
        self.job = job
        self.tokens = vocabulary.encode_prompt(prompt)
        """The prompt, and then the reply."""
        self.prompt_length = len(self.tokens)
        self.cached_tokens: int | None = None
        self.finish: Literal["stop", "length"] | None = None
        self.is_thinking = markers is not None and prompt.rstrip().endswith(markers.opening)
        self.has_begun = False
        self._vocabulary = vocabulary
        self._markers = markers
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._since_marker = ""
        self._unsent = ""
        self._thought_tokens = self._answer_tokens = 0
        self._has_thought = self.is_thinking
        schema = job.request.schema
        self._json = JsonProgress(schema, job.max_tokens) if schema else None
        self._json_begun = False
        self.sampler = Sampler(vocabulary, job.sampling, grammar_for(schema) if schema else None, self.tokens)

    def begin(self, cached: list[int]) -> None:
        """`cached` is what this conversation's last turn left in its slot."""
        self.has_begun = True
        self.tokens = self._vocabulary.respell(self.tokens, cached)
        self.prompt_length = len(self.tokens)
        self._close_spent_thought()

    def advance(self, context: Context, row: int) -> None:
        """Choose the next token from that row of the logits."""
        token = self.sampler.choose(context, row)
        if self._json and not self.is_thinking:
            if self._opens_thought(token):
                return
            token = self._in_json(self._json, token, context, row)
        if self._vocabulary.ends_reply(token):
            self._end()
            return
        self._add(token)
        self._close_spent_thought()
        if self._json and self._json.is_whole:
            self.finish = "stop"
        elif not self.is_thinking and self._answer_tokens >= self.job.max_tokens:
            self.finish = "length"

    def take_text(self) -> list[Wrote]:
        """The new text, in whole characters and with markers that the splitter knows."""
        text, self._unsent = self._unsent, ""
        if self._markers and self._markers not in MARKERS.values() and not self._json_begun:
            for own, usual in zip(self._markers, _USUAL, strict=True):
                text = text.replace(own, usual)
        return [Wrote(self.job.number, text, self._json_begun)] if text else []

    def outcome(self) -> Finished:
        assert self.finish
        written = len(self.tokens) - self.prompt_length
        cached = min(self.cached_tokens or 0, self.prompt_length)
        return Finished(
            self.job.number, self.finish, self.prompt_length, cached, written, self._thought_tokens
        )

    def _end(self) -> None:
        if self._json and self.is_thinking:  # an answer is still owed
            self._close_thought()
        else:
            self.finish = "stop"

    def _opens_thought(self, token: int) -> bool:
        """Before JSON, the grammar gives way to a model that starts to write its opening marker."""
        start = self._vocabulary.piece(token).strip()
        if not self._markers or self._has_thought or self._json_begun:
            return False
        if not (start and self._markers.opening.encode().startswith(start)):
            return False
        self._write(self._markers.opening)
        self._close_spent_thought()
        return True

    def _in_json(self, progress: JsonProgress, token: int, context: Context, row: int) -> int:
        due = progress.due()
        closer = self._vocabulary.encode_exactly(due)[-1] if due else None
        if closer is None or not self.sampler.take(closer):
            chosen = self.sampler.conform(token, context, row)
        else:
            chosen = closer
        progress.add(self._vocabulary.piece(chosen))
        self._json_begun = True
        return chosen

    def _add(self, token: int) -> None:
        self.tokens.append(token)
        text = self._decoder.decode(self._vocabulary.piece(token))
        self._unsent += text
        if self.is_thinking:
            self._thought_tokens += 1
        else:
            self._answer_tokens += 1
        if self._markers and not self._json_begun:
            self._follow_markers(self._markers, text)

    def _follow_markers(self, markers: Markers, text: str) -> None:
        awaited = (markers.closing, _HARMONY_CALL) if self.is_thinking else (markers.opening,)
        recent = self._since_marker[-len(markers.opening + markers.closing) :] + text
        self._since_marker = recent
        if not any(marker in recent for marker in awaited):
            return
        if not self._has_thought and recent.lstrip().startswith(markers.opening):
            self._thought_tokens, self._answer_tokens = self._answer_tokens, 0
        self.is_thinking, self._has_thought, self._since_marker = not self.is_thinking, True, ""

    def _close_spent_thought(self) -> None:
        in_character = bool(self._decoder.getstate()[0])
        budget = self.job.thought_budget + (_LONGEST_CHARACTER if in_character else 0)
        if self.is_thinking and self._thought_tokens >= budget:
            self._close_thought()

    def _close_thought(self) -> None:
        assert self._markers
        closing = self._markers.closing
        answered = self._answer_tokens
        # The models with these markers were trained with line breaks around them.
        self._write(f"\n{closing}\n\n" if self._markers == _USUAL else closing)
        self._answer_tokens, self.is_thinking = answered, False

    def _write(self, text: str) -> None:
        for token in self._vocabulary.encode_exactly(text):
            self._add(token)
