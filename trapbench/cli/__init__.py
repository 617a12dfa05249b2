"""The command line: a thin file for each command, which imports what it needs only when it runs."""

import io
import sys

from trapbench.cli.root import trapbench


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A Windows code page has no room for Czech beside Cyrillic.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    trapbench(prog_name="trapbench")
