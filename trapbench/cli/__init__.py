"""The command line: a thin file for each command, which imports what it needs only when it runs."""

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
    # A run is a great many small records with no cycles, so looking for garbage often only costs time.
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)
    trapbench(prog_name="trapbench")
