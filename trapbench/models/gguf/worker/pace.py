"""Chooses how many of the running replies go into one batch."""

_GROUP = 4
"""CPU kernels multiply rows in fours. A fifth may cost as much as a batch of its own, or nearly nothing."""
_TRIAL_STEPS = 6
_STRETCH_STEPS = 64
_WORTH_WAITING = 0.95


class Pace:
    """Each stretch of steps begins by timing both widths, and goes on with the quicker by the token."""

    def __init__(self, may_narrow: bool = True) -> None:
        self._group = _GROUP if may_narrow else 1
        self._steps = 0
        self._seconds_for_token: dict[int, float] = {}

    @property
    def begins_stretch(self) -> bool:
        return self._steps == 0

    def width(self, running: int) -> int:
        narrow = running - running % self._group or running
        if self._steps < _TRIAL_STEPS:
            return narrow if self._steps >= _TRIAL_STEPS // 2 else running
        timings = self._seconds_for_token
        is_quicker = narrow in timings and timings[narrow] < timings.get(running, 0) * _WORTH_WAITING
        return narrow if is_quicker else running

    def record(self, width: int, seconds: float) -> None:
        if self.begins_stretch:
            self._seconds_for_token.clear()
        if self._steps < _TRIAL_STEPS:
            # The quickest step is the one that other programs disturbed least.
            earlier = self._seconds_for_token.get(width, seconds)
            self._seconds_for_token[width] = min(earlier, seconds / width)
        self._steps = (self._steps + 1) % _STRETCH_STEPS
