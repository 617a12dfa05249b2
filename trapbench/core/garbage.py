"""How often Python looks for garbage."""

import atexit
import gc


def collect_rarely() -> None:
    """A run is a great many small records with no cycles. Python's usual pace slows a large report."""
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)
