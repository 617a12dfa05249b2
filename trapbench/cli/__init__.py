"""The command line: its commands, and what they share."""

import atexit
import gc
import io
import sys

from trapbench.cli.root import trapbench


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A Windows code page has no room for Czech beside Cyrillic.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # A run is a great many small records with no cycles. Looking for garbage would slow a report by a third.
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)
    trapbench(prog_name="trapbench")
