"""When to try a call again, and when to give up."""

import random
import time

from trapbench.models.remote.faults import FaultError, Kind
from trapbench.models.remote.throttle import Throttle

ATTEMPTS = 12
"""When a third of all calls fail, two calls in a million fail this often."""
FIRST_DELAY_SECONDS = 0.2
_GROWTH = 1.6
_LONGEST_DELAY_SECONDS = 15
_PATIENCE_SECONDS = 1800
_ATTEMPTS_AT_A_SILENT_ADDRESS = 5
_PATIENCE_AT_A_SILENT_ADDRESS_SECONDS = 5


class Retries:
    """The failures of one call."""

    def __init__(self, throttle: Throttle) -> None:
        self._throttle = throttle
        self._answers_seen = throttle.answers
        self._first_failure: float | None = None
        self._failures = 0
        self._only_unreachable = True

    def delay_after(self, fault: FaultError) -> float | None:
        """Seconds to wait before the next attempt; None when there is to be none."""
        if fault.kind not in (Kind.PASSING, Kind.OVERLOAD, Kind.UNREACHABLE):
            return None
        others_got_through = self._throttle.answers > self._answers_seen
        self._answers_seen = self._throttle.answers
        self._only_unreachable &= fault.kind is Kind.UNREACHABLE
        # Being turned away by a service that is busy answering our other calls is only queueing.
        if not (fault.kind is Kind.OVERLOAD and others_got_through):
            self._failures += 1
            if self._is_spent():
                return None
        backoff = min(FIRST_DELAY_SECONDS * _GROWTH ** max(0, self._failures - 1), _LONGEST_DELAY_SECONDS)
        if fault.wait is None:
            return backoff * random.uniform(0.75, 1.25)
        return fault.wait + FIRST_DELAY_SECONDS * random.random()

    def _is_spent(self) -> bool:
        self._first_failure = self._first_failure or time.monotonic()
        seconds = time.monotonic() - self._first_failure
        if self._only_unreachable and not self._throttle.answers:
            return (
                self._failures >= _ATTEMPTS_AT_A_SILENT_ADDRESS
                or seconds > _PATIENCE_AT_A_SILENT_ADDRESS_SECONDS
            )
        return self._failures >= ATTEMPTS or seconds > _PATIENCE_SECONDS
