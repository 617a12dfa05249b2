"""The command line: its commands, and what they share."""

import io
import sys

from trapbench.cli.root import trapbench
from trapbench.core.garbage import collect_rarely


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A Windows code page has no room for Czech beside Cyrillic.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    collect_rarely()
    trapbench(prog_name="trapbench")
