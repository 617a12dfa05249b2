"""Continuous batching: replies join and leave one shared context, a step at a time."""

import time

from trapbench.core.errors import CallFailedError
from trapbench.models.gguf.messages import Failed, Job, JobEvent, Setup, Started
from trapbench.models.gguf.settings import outgrown
from trapbench.models.gguf.template import ChatFormat
from trapbench.models.gguf.worker.cache import Cache, Slot
from trapbench.models.gguf.worker.generation import Generation
from trapbench.models.gguf.worker.machine import Threads
from trapbench.models.gguf.worker.pace import Pace
from trapbench.models.gguf.worker.sizing import choose_width, measure_room
from trapbench.models.gguf.worker.vocabulary import Vocabulary
from trapbench.models.gguf.worker.weights import Weights

_HOLD_WHILE_BUSY, _HOLD_WHILE_IDLE = 15.0, 1.0
"""Seconds for which a conversation keeps its slot between turns though others wait for one."""
_CHECKPOINT_MARGIN = 16
"""The end of a prompt, which opens the reply, is often written differently in the next turn's."""
_STEPS_BEFORE_PACKING = 8
_UNKNOWN_CONTEXT = 4096


class Scheduler:
    def __init__(self, setup: Setup) -> None:
        prepared = setup.prepared
        self._threads = Threads(setup.threads)
        self._weights = weights = Weights(prepared, setup.gpu_layers)
        self.loaded = weights.loaded
        self._vocabulary = vocabulary = Vocabulary(weights.pointer, prepared.special_texts)
        self._chat = ChatFormat(prepared.path, prepared.metadata, vocabulary.bos_text, vocabulary.eos_text)
        self._markers = prepared.thinking.markers if prepared.thinking else None
        self._context_set = setup.context is not None
        self._wanted_limit = setup.context or weights.trained_context or _UNKNOWN_CONTEXT
        room = measure_room(weights)
        limit = room.longest(self._wanted_limit)
        fixed_tokens = len(vocabulary.encode_continuation(setup.fixed_text))
        width = choose_width(setup, weights, room, min(limit, fixed_tokens + setup.generated_tokens))
        self._cache = Cache(weights, room, width, fixed_tokens, limit)
        self._waiting: list[Generation] = []
        self._running: dict[Slot, Generation] = {}
        self._events: list[JobEvent] = []
        self._steps_with_gaps = 0
        self._pace = Pace(may_narrow=not weights.on_gpu)
        self._left_out = 0

    @property
    def is_empty(self) -> bool:
        return not (self._waiting or self._running or self._events)

    @property
    def is_running(self) -> bool:
        return bool(self._running)

    def submit(self, job: Job) -> None:
        try:
            prompt = self._chat.render(job.request, job.variables, self._vocabulary.shield, job.instruction)
            self._waiting.append(Generation(job, prompt, self._vocabulary, self._markers))
        except CallFailedError as error:
            self._events.append(Failed(job.number, str(error)))

    def cancel(self, number: int) -> None:
        for reply in [reply for reply in self._waiting if reply.job.number == number]:
            self._waiting.remove(reply)
            reply.sampler.free()
        for slot in [slot for slot, reply in self._running.items() if reply.job.number == number]:
            self._release(slot)

    def step(self) -> list[JobEvent]:
        """Compute one batch, and say what came of it."""
        self._admit()
        if not self._events:  # a reply's start is told at once, since its time counts from then
            self._compute()
        events, self._events = self._events, []
        return events

    def _compute(self) -> None:
        self._make_room()
        # One prompt at a time: the next can then borrow it, and llama.cpp would split a mixed batch anyway.
        if reading := next((slot for slot in self._running if self._is_reading(slot)), None):
            self._read(reading)
        elif self._running:
            self._generate()

    def _admit(self) -> None:
        if not self._waiting or len(self._running) == len(self._cache.slots):
            return
        known = {slot.conversation for slot in self._cache.slots} - {""}
        for reply in sorted(self._waiting, key=lambda reply: reply.job.request.conversation not in known):
            if slot := self._slot_for(reply):
                self._waiting.remove(reply)
                self._start(reply, slot)

    def _slot_for(self, reply: Generation) -> Slot | None:
        conversation = reply.job.request.conversation
        idle = [slot for slot in self._cache.slots if slot not in self._running]
        if conversation and (own := next((slot for slot in idle if slot.conversation == conversation), None)):
            return own
        if unheld := [slot for slot in idle if slot.held_since is None]:
            return unheld[0]
        expired = time.monotonic() - (_HOLD_WHILE_BUSY if self._running else _HOLD_WHILE_IDLE)
        return next(
            (slot for slot in idle if slot.held_since is not None and slot.held_since < expired), None
        )

    def _start(self, reply: Generation, slot: Slot) -> None:
        conversation = reply.job.request.conversation
        if not reply.has_begun:
            self._events.append(Started(reply.job.number, reply.is_thinking))
            reply.begin(slot.tokens if conversation and slot.conversation == conversation else [])
            self._events += reply.take_text()
        slot.conversation, slot.held_since = conversation, None
        self._running[slot] = reply
        self._cache.rewind(slot, reply.tokens)

    def _make_room(self) -> None:
        self._fail_overflows()
        longest = max((len(reply.tokens) for reply in self._running.values()), default=0)
        if longest > self._cache.context.cells:
            self._cache.grow(longest)
            self._fail_overflows()
            given_up = [slot for slot in self._running if slot not in self._cache.slots]
            self._waiting[:0] = [self._running.pop(slot) for slot in given_up]

    def _fail_overflows(self) -> None:
        limit = self._cache.limit
        for slot, reply in list(self._running.items()):
            if len(reply.tokens) > limit:
                cause = outgrown(
                    limit, is_set=self._context_set, is_short_of_memory=limit < self._wanted_limit
                )
                self._events.append(Failed(reply.job.number, cause))
                self._release(slot)

    def _is_reading(self, slot: Slot) -> bool:
        reply = self._running[slot]
        return reply.cached_tokens is None or len(reply.tokens) - len(slot.tokens) > 1

    def _read(self, slot: Slot) -> None:
        """Compute the next stretch of a prompt."""
        reply = self._running[slot]
        if reply.cached_tokens is None:
            self._cache.borrow(slot, reply.tokens)
            reply.cached_tokens = len(slot.tokens)
        start = len(slot.tokens)
        end = min(len(reply.tokens), start + self._cache.context.batch_size)
        checkpoint = reply.prompt_length - _CHECKPOINT_MARGIN if self._weights.forgets else 0
        if start < checkpoint < end:
            end = checkpoint
        is_last = end == len(reply.tokens)
        self._cache.compute([(slot, reply.tokens[start:end], is_last)], self._threads.count())
        if end == checkpoint:
            self._cache.mark(slot)
        if is_last:
            self._advance(slot, row=end - start - 1)

    def _generate(self) -> None:
        self._pack()
        if self._pace.begins_stretch and self._left_out:
            self._take_turns()
        width = self._pace.width(len(self._running))
        slots = self._running_in_order()[:width]
        self._left_out = len(self._running) - width
        started = time.perf_counter()
        additions = [(slot, self._running[slot].tokens[-1:], True) for slot in slots]
        self._cache.compute(additions, self._threads.count())
        self._pace.record(width, time.perf_counter() - started)
        for row, slot in enumerate(slots):
            self._advance(slot, row)

    def _running_in_order(self) -> list[Slot]:
        return [slot for slot in self._cache.slots if slot in self._running]

    def _take_turns(self) -> None:
        """The replies that a narrow batch left out change places with those that are furthest ahead."""
        slots = self._running_in_order()
        by_progress = sorted(slots[: -self._left_out], key=lambda slot: len(slot.tokens), reverse=True)
        for waiting, ahead in zip(slots[-self._left_out :], by_progress, strict=False):
            self._cache.move(waiting, ahead.sequence)

    def _pack(self) -> None:
        """llama.cpp reads the weights once for each unbroken run of sequences, so a lasting gap is closed."""
        slots = self._running_in_order()
        gaps = [
            slot for slot in self._cache.slots[slots[0].sequence : slots[-1].sequence] if slot not in slots
        ]
        self._steps_with_gaps = self._steps_with_gaps + 1 if gaps else 0
        if self._steps_with_gaps >= _STEPS_BEFORE_PACKING:
            self._cache.move(slots[-1], gaps[0].sequence)

    def _advance(self, slot: Slot, row: int) -> None:
        reply = self._running[slot]
        reply.advance(self._cache.context, row)
        self._events += reply.take_text()
        if reply.finish:
            self._events.append(reply.outcome())
            self._release(slot)
            slot.held_since = time.monotonic() if reply.job.continues else None

    def _release(self, slot: Slot) -> None:
        self._running.pop(slot).sampler.free()
