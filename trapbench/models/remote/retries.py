"""When to try a call again, and when to give up."""

import random
import time

from trapbench.models.remote.faults import FaultError, Kind

ATTEMPTS = 12
"""When a third of all calls fail, two calls in a million fail this often."""
FIRST_DELAY_SECONDS = 0.2
_GROWTH = 1.6
_LONGEST_DELAY_SECONDS = {Kind.PASSING: 6, Kind.UNREACHABLE: 6, Kind.OVERLOAD: 20}
"""By the kinds of fault that are retried. The waits after overloads outlast a limit per minute."""
_PATIENCE_SECONDS = 1800
_DEAD_ADDRESS_ATTEMPTS = 5
_DEAD_ADDRESS_SECONDS = 5


class Retries:
    """The failures of one call. `answers` is how many calls its model has answered so far."""

    def __init__(self, answers: int) -> None:
        self._answers_seen = answers
        self._first_failure: float | None = None
        self._failures = 0
        self._never_reached = True

    def delay_after(self, fault: FaultError, answers: int, service_has_answered: bool) -> float | None:
        """Seconds to wait before the next attempt; None when there is to be none."""
        if fault.kind not in _LONGEST_DELAY_SECONDS:
            return None
        # Being turned away by a model that is busy answering our other calls is only queueing.
        queueing = fault.kind is Kind.OVERLOAD and answers > self._answers_seen
        self._answers_seen = answers
        self._never_reached &= fault.kind is Kind.UNREACHABLE and not service_has_answered
        if not queueing:
            self._failures += 1
            if self._is_spent():
                return None
        if fault.wait:
            return fault.wait + FIRST_DELAY_SECONDS * random.random()
        backoff = FIRST_DELAY_SECONDS * _GROWTH ** max(0, self._failures - 1)
        return min(backoff, _LONGEST_DELAY_SECONDS[fault.kind]) * random.uniform(0.75, 1.25)

    def _is_spent(self) -> bool:
        self._first_failure = self._first_failure or time.monotonic()
        seconds = time.monotonic() - self._first_failure
        if self._never_reached:
            return self._failures >= _DEAD_ADDRESS_ATTEMPTS or seconds > _DEAD_ADDRESS_SECONDS
        return self._failures >= ATTEMPTS or seconds > _PATIENCE_SECONDS
