"""The app in a real pseudo-terminal (POSIX only): its start, its key presses, and its cost beside --plain."""

import fcntl
import itertools
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections import defaultdict

from gradient import MODELS, environment, parser_for, service, timed, versions, write_plan

COLOURS = re.compile(rb"\x1b\[[0-9;]*m")
UP, DOWN, QUIT = b"\x1b[A", b"\x1b[B", b"\x11"
KEY_SECONDS = 0.1


class Terminal:
    def __init__(self, command, folder):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 45, 160, 0, 0))
        variables = {**environment(folder), "TERM": "xterm-256color"}
        self.started = time.perf_counter()
        streams = {"stdin": slave, "stdout": slave, "stderr": slave}
        self._process = subprocess.Popen(command, cwd=folder, env=variables, **streams)
        os.close(slave)
        self._drawn = b""
        self.finished = None

    def wait_for(self, words, seconds=120):
        """When the words were drawn; None if they were not in time."""
        deadline = time.perf_counter() + seconds
        while words is None or words.encode() not in self._drawn:
            if not select.select([self._master], [], [], max(0, deadline - time.perf_counter()))[0]:
                return None
            self._drawn = COLOURS.sub(b"", self._drawn[-200:] + os.read(self._master, 1 << 16))
            if b" FINISHED" in self._drawn:
                self.finished = self.finished or time.perf_counter()
        return time.perf_counter()

    def press(self, key):
        self._drawn = b""
        os.write(self._master, key)
        return time.perf_counter()

    def close(self):
        self.press(QUIT)
        try:
            self.wait_for(None, 30)
        except OSError:  # the program has ended, and the terminal with it
            self._process.wait()
        os.close(self._master)


def time_to(words, command, folder):
    terminal = Terminal(command, folder)
    seconds = terminal.wait_for(words) - terminal.started
    terminal.close()
    return seconds


def play_while_pressing_keys(command, folder):
    """The run's seconds, and for each key the seconds until the cursor was drawn on its new row."""
    labels = [f"▸{model} #{sample}" for model in MODELS for sample in range(1, 6)]
    walk = [(DOWN, label) for label in labels[1:]] + [(UP, label) for label in labels[-2::-1]]
    terminal, waits = Terminal(command, folder), []
    terminal.wait_for(" tokens")  # the first replies have landed
    for key, label in itertools.cycle(walk):
        pressed = terminal.press(key)
        waits.append((terminal.wait_for(label, 10) or sys.exit(f"{label} was never drawn")) - pressed)
        terminal.wait_for(None, KEY_SECONDS)
        if terminal.finished:
            break
    terminal.close()
    return terminal.finished - terminal.started, waits


def main():
    options = parser_for(__doc__).parse_args()
    seconds, waits = defaultdict(list), defaultdict(list)
    # About 40 pieces of text over each call's second.
    with tempfile.TemporaryDirectory() as folder, service(gap=0.025) as fake:
        plan = write_plan(folder, fake.base_url, 5)
        for number, (name, command) in itertools.product(range(options.rounds), versions(options).items()):
            run = [*command, "run", plan, "--out"]
            for _ in range(3):
                seconds["--help", name].append(timed([*command, "--help"], folder)[0])
                seconds["first screen", name].append(time_to("Set up a run", command, folder))
            seconds["--plain", name].append(timed([*run, f"{name}{number}a", "--plain"], folder)[0])
            seconds["the app", name].append(time_to(" FINISHED", [*run, f"{name}{number}b"], folder))
            took, more = play_while_pressing_keys([*run, f"{name}{number}c"], folder)
            seconds["the app, keys pressed", name].append(took)
            waits[name] += more
    for (measure, name), values in sorted(seconds.items()):
        print(f"{measure:22} {name:10} {statistics.median(values):5.2f} s")
    for name, own in waits.items():
        median, slow = 1000 * statistics.median(own), 1000 * statistics.quantiles(own, n=20)[-1]
        print(f"{name}: {len(own)} key presses: median {median:.0f} ms, 95th percentile {slow:.0f} ms")


if __name__ == "__main__":
    main()
