"""The app in a real pseudo-terminal (POSIX only): its start, its key presses, and its cost beside --plain."""

import argparse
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

from gradient import MODELS, TRAPBENCH, environment, service, timed, write_plan

COLOURS = re.compile(rb"\x1b\[[0-9;]*m")
UP, DOWN, QUIT = b"\x1b[A", b"\x1b[B", b"\x11"
KEY_SECONDS = 0.1


class Terminal:
    def __init__(self, arguments, folder):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 45, 160, 0, 0))
        variables = {**environment(folder), "TERM": "xterm-256color"}
        self.started = time.perf_counter()
        streams = {"stdin": slave, "stdout": slave, "stderr": slave}
        self._process = subprocess.Popen([*TRAPBENCH, *arguments], cwd=folder, env=variables, **streams)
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


def time_to(words, arguments, folder):
    terminal = Terminal(arguments, folder)
    seconds = terminal.wait_for(words) - terminal.started
    terminal.close()
    return seconds


def play_while_pressing_keys(plan, out, folder):
    """The run's seconds, and for each key the seconds until the cursor was drawn on its new row."""
    labels = [f"▸{model} #{sample}" for model in MODELS for sample in range(1, 6)]
    walk = [(DOWN, label) for label in labels[1:]] + [(UP, label) for label in labels[-2::-1]]
    terminal, waits = Terminal(["run", plan, "--out", out], folder), []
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = range(parser.parse_args().rounds)
    # About 40 pieces of text over each call's second.
    with tempfile.TemporaryDirectory() as folder, service(gap=0.025) as fake:
        print(
            f"--help: {statistics.median(timed([*TRAPBENCH, '--help'], folder)[0] for _ in range(5)):.2f} s"
        )
        print(
            f"first screen: {statistics.median(time_to('Set up a run', [], folder) for _ in range(5)):.2f} s"
        )
        plan, plain, watched, pressed, waits = write_plan(folder, fake.base_url, 5), [], [], [], []
        for number in rounds:
            plain.append(timed([*TRAPBENCH, "run", plan, "--plain", "--out", f"plain{number}"], folder)[0])
            watched.append(time_to(" FINISHED", ["run", plan, "--out", f"watched{number}"], folder))
            seconds, more = play_while_pressing_keys(plan, f"pressed{number}", folder)
            pressed.append(seconds)
            waits += more
    baseline = statistics.median(plain)
    print(f"--plain: {baseline:.1f} s")
    for name, seconds in (
        ("the app", statistics.median(watched)),
        ("the app, keys pressed", statistics.median(pressed)),
    ):
        print(f"{name}: {seconds:.1f} s, {seconds / baseline:.2f} times --plain")
    median, slow = statistics.median(waits), statistics.quantiles(waits, n=20)[-1]
    print(f"{len(waits)} key presses: median {1000 * median:.0f} ms, 95th percentile {1000 * slow:.0f} ms")


if __name__ == "__main__":
    main()
