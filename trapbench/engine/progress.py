"""How far a run is, and how long the rest will take."""

import time
from collections import Counter
from dataclasses import dataclass

from trapbench.core.events import CallEnded, CallStarted, Event, JudgeBacklog, Recorded
from trapbench.core.records import Failure, Message
from trapbench.core.wording import say
from trapbench.store.run import Run


@dataclass(frozen=True)
class Snapshot:
    done: int
    total: int
    """Slots and resampled answers."""
    in_flight: int
    to_judge: int
    seconds_left: float | None
    spent: float
    output_tokens: int

    def bar(self, width: int) -> str:
        filled = width * self.done // max(self.total, 1)
        return "━" * filled + "─" * (width - filled)

    @property
    def line(self) -> str:
        parts = [f"{self.done}/{self.total}"]
        if self.seconds_left is not None:
            parts.append(say("about {time} left", time=clock(self.seconds_left)))
        if self.in_flight:
            parts.append(say("{count} writing", count=self.in_flight))
        if self.to_judge:
            parts.append(say("{count} to judge", count=self.to_judge))
        if self.output_tokens:
            parts.append(say.counted("{count} token", "{count} tokens", self.output_tokens))
        if self.spent:
            parts.append(say.money(self.spent))
        return " · ".join(parts)


class Progress:
    """A listener. Make a new one for each stretch of playing, so that its pace is today's."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._in_flight = self._to_judge = self._output_tokens = 0
        self._started: dict[str, float] = {}
        self._stopped: set[str] = set()
        self._done_before = self._count()[0]

    def hear(self, event: Event) -> None:
        match event:
            case CallStarted(call):
                self._in_flight += 1
                self._started.setdefault(
                    self._run.configurations[call.slot.configuration].spec.stored_name, time.monotonic()
                )
            case CallEnded():
                self._in_flight -= 1
            case JudgeBacklog(waiting):
                self._to_judge = waiting
            case Recorded(Message(making=making)) if making:
                self._output_tokens += making.usage.output_tokens or 0
            case Recorded(Failure(name=name, configuration=None)):
                self._stopped.add(name)

    def snapshot(self) -> Snapshot:
        done, total = self._count()
        left = self._seconds_left(done, total)
        return Snapshot(
            done.total(),
            total.total(),
            self._in_flight,
            self._to_judge,
            left,
            self._run.spent,
            self._output_tokens,
        )

    def _count(self) -> tuple[Counter[str], Counter[str]]:
        run = self._run
        done: Counter[str] = Counter()
        total: Counter[str] = Counter()
        for configuration in run.configurations.values():
            if configuration.spec.is_open:
                total[configuration.spec.stored_name] += len(configuration.slots)
                done[configuration.spec.stored_name] += sum(map(run.is_played, configuration.slots))
        for message_id, times in run.resamples.items():
            if (question := run.messages.get(message_id)) and question.configuration in run.configurations:
                name = run.configurations[question.configuration].spec.stored_name
                total[name] += times
                done[name] += times - run.missing_resamples(question)
        return done, total

    def _seconds_left(self, done: Counter[str], total: Counter[str]) -> float | None:
        """Services run side by side, and local models one after another at about the present one's pace."""
        now, local = (
            time.monotonic(),
            {spec.stored_name for spec in self._run.setup.plan.models if spec.is_local},
        )
        left = {name: count for name, count in (total - done).items() if name not in self._stopped}
        fresh = done - self._done_before
        pace = {
            name: (now - self._started[name]) / fresh[name]
            for name in left
            if name in fresh and name in self._started
        }
        if not pace:
            return None
        local_pace = max((pace[name] for name in pace if name in local), default=0)
        local_seconds = local_pace * sum(count for name, count in left.items() if name in local)
        return max(local_seconds, *(pace[name] * left[name] for name in pace))


def clock(seconds: float | None) -> str:
    """A rough length of time, as people say it."""
    if seconds is None:
        return say("unknown")
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60} min"
