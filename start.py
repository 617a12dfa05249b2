"""Installs trapbench into ./.venv on first use, and runs it.

python3 start.py demo           any trapbench command; with none, the app
python3 start.py test           the tests; further arguments go to pytest
python3 start.py setup          only install, with the tools for development
python3 start.py --no-local …   without llama-cpp-python: no compiler is needed, and no GGUF model runs
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import time
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOG = ENVIRONMENT / "install.log"
HEARTBEAT_SECONDS = 15


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def make_environment() -> None:
    if PYTHON.exists() and LOG.exists():
        return
    say("Making a virtual environment in .venv")
    try:
        venv.create(ENVIRONMENT, with_pip=True)
    except (OSError, subprocess.CalledProcessError, SystemExit):
        sys.exit("That failed. The folder must be writable; on Debian or Ubuntu, install python3-venv.")
    LOG.touch()


def latest_log_line() -> str:
    lines = LOG.read_text(encoding="utf-8", errors="replace").strip().splitlines()
    return lines[-1].strip().encode("ascii", "replace").decode()[:70] if lines else ""


def pip_install(extra: str) -> bool:
    """Pip says nothing while it compiles, so its log's latest line is shown now and then."""
    variables = {"CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count() or 2), **os.environ}
    variables["CMAKE_ARGS"] = f"-DLLAVA_BUILD=OFF {variables.get('CMAKE_ARGS', '')}"
    command = [str(PYTHON), "-m", "pip", "install", "-v", "-c", "constraints.txt", "-e", f".{extra}"]
    started = time.monotonic()
    with LOG.open("ab") as log:
        pip = subprocess.Popen(command, cwd=ROOT, env=variables, stdout=log, stderr=log)
        while True:
            try:
                return pip.wait(HEARTBEAT_SECONDS) == 0
            except subprocess.TimeoutExpired:
                minutes, seconds = divmod(int(time.monotonic() - started), 60)
                say(f"  {minutes}:{seconds:02}  {latest_log_line()}")


def install(extra: str, announcement: str, advice: str) -> None:
    """Once for each state of the files that name the dependencies."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = ENVIRONMENT / f"installed{extra}-{hashlib.sha256(wanted + bytes(ROOT)).hexdigest()[:12]}"
    if stamp.exists():
        return
    say(announcement)
    if not pip_install(extra):
        sys.exit(f"That failed: {latest_log_line()}\nThe whole log is in {LOG}. {advice}")
    # An editable install compiles nothing of ours, and Python may be set not to do it later either.
    subprocess.call([str(PYTHON), "-m", "compileall", "-q", "trapbench"], cwd=ROOT, stdout=subprocess.DEVNULL)
    if extra != "[local]":
        # If this fails, trapbench tries again when it needs the Czech dictionary.
        subprocess.call([str(PYTHON), "-m", "trapbench.language.czech.download"], cwd=ROOT)
    stamp.touch()


def run(command: list[str], folder: Path) -> None:
    if os.name == "nt":  # there, exec would hand the console back while the program still runs
        sys.exit(subprocess.call(command, cwd=folder))
    os.chdir(folder)
    os.execv(command[0], command)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is started by whatever Python the user has
        sys.exit("trapbench needs Python 3.11 or newer; start this file with one.")
    local = "--no-local" not in arguments
    arguments = [argument for argument in arguments if argument != "--no-local"]
    developing = arguments[:1] in (["test"], ["setup"])
    make_environment()
    install("", "Installing trapbench.", "Check the network, and run this command again.")
    if local:
        install(
            "[local]",
            "Installing llama-cpp-python, which runs local models. It is compiled once, and that takes "
            "minutes: about ten on two cores.",
            "It needs a C++ compiler. Without one, add --no-local: all but GGUF models will work.",
        )
    if developing:
        install("[dev]", "Installing the test tools.", "Check the network, and run this command again.")
    if arguments[:1] == ["test"]:
        run([str(PYTHON), "-m", "pytest", "-n", "auto", "--dist", "worksteal", *arguments[1:]], ROOT)
    elif not developing:
        run([str(PYTHON), "-P", "-m", "trapbench", *arguments], Path.cwd())


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
