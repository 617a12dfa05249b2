"""Installs trapbench into ./.venv on first use, and runs it.

python3 start.py demo           any trapbench command; with none, the app
python3 start.py test           the tests; further arguments go to pytest
python3 start.py setup          only install, with the tools for development
python3 start.py --no-local …   without llama-cpp-python; GGUF models then need llama-server
"""

from __future__ import annotations

import ctypes.util
import hashlib
import os
import platform
import re
import shutil
import signal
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
BINDINGS = "llama-cpp-python"
WHEELS = "https://abetlen.github.io/llama-cpp-python/whl"
"""The bindings' author's own builds, in a folder for each kind of machine."""
CUDA_WHEELS = ((13, 2), (13, 0), (12, 5), (12, 4), (12, 3), (12, 2), (12, 1), (11, 8))
REPLACE = ("--force-reinstall", "--no-deps", "--no-cache-dir", BINDINGS)
"""Otherwise pip keeps, or takes from its cache, a build that had other options."""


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


def pip_install(*arguments: str, **variables: str) -> bool:
    """Pip says nothing while it compiles, so its log's latest line is shown now and then."""
    command = [str(PYTHON), "-m", "pip", "install", "-v", "-c", "constraints.txt", *arguments]
    started = time.monotonic()
    with LOG.open("ab") as log:
        pip = subprocess.Popen(command, cwd=ROOT, env={**os.environ, **variables}, stdout=log, stderr=log)
        while True:
            try:
                return pip.wait(HEARTBEAT_SECONDS) == 0
            except subprocess.TimeoutExpired:
                minutes, seconds = divmod(int(time.monotonic() - started), 60)
                say(f"  {minutes}:{seconds:02}  {latest_log_line()}")


def stamp(name: str, *state: object) -> Path:
    """A file that says that something was done in that state."""
    return ENVIRONMENT / f"{name}-{hashlib.sha256(repr(state).encode()).hexdigest()[:12]}"


def install(extra: str, announcement: str) -> None:
    """Once for each state of the files that name the dependencies."""
    wanted = [(ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    if (done := stamp(f"installed{extra}", ROOT, wanted)).exists():
        return
    say(announcement)
    if not pip_install("-e", f".{extra}"):
        sys.exit(
            f"That failed: {latest_log_line()}\n"
            f"The whole log is in {LOG}. Check the network, and run this command again."
        )
    # An editable install compiles nothing of ours, and Python may be set not to do it later either.
    subprocess.call([str(PYTHON), "-m", "compileall", "-q", "trapbench"], cwd=ROOT, stdout=subprocess.DEVNULL)
    # If this fails, trapbench tries again when it needs the Czech dictionary.
    subprocess.call([str(PYTHON), "-m", "trapbench.language.czech.download"], cwd=ROOT)
    done.touch()


def output_of(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace", check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return ""


def wheel_kinds() -> list[str]:
    """Those that may suit this machine, the fastest first."""
    if sys.platform == "darwin":
        return ["metal", "cpu"] if platform.machine() == "arm64" else ["cpu"]
    kinds = []
    # A CUDA wheel loads the toolkit's libraries, which a driver alone does not bring.
    toolkit = re.search(r"release (\d+)\.(\d+)", output_of("nvcc", "--version"))
    if toolkit and output_of("nvidia-smi", "-L"):
        release = int(toolkit[1]), int(toolkit[2])
        fitting = (wheel for wheel in CUDA_WHEELS if wheel[0] == release[0] and wheel <= release)
        kinds += [f"cu{major}{minor}" for major, minor in fitting][:1]
    if ctypes.util.find_library("vulkan-1" if os.name == "nt" else "vulkan"):
        kinds.append("vulkan")
    return [*kinds, "cpu"]


def loaded_version() -> str:
    """Of the bindings, if their libraries load on this machine."""
    check = "import llama_cpp; llama_cpp.llama_backend_init(); print(llama_cpp.__version__)"
    return output_of(str(PYTHON), "-P", "-c", check).strip()


def take_wheel() -> bool:
    wheels = os.environ.get("TRAPBENCH_WHEELS", "" if os.environ.get("TRAPBENCH_OFFLINE") else WHEELS)
    for kind in wheel_kinds() if wheels else ():
        say(f"Looking for a ready {kind} build of {BINDINGS}, which runs local models.")
        source = "--index-url", f"{wheels.rstrip('/')}/{kind}", "--retries", "0", "--timeout", "15"
        if pip_install(*source, "--only-binary", ":all:", *REPLACE) and pip_install(BINDINGS):
            if loaded_version():
                return True
            output_of(str(PYTHON), "-m", "pip", "uninstall", "-y", BINDINGS)
    return False


def find_compiler() -> str | None:
    if os.name == "nt":  # Visual Studio's is seldom on the PATH, and CMake finds it
        return "any"
    names = os.environ["CXX"].split()[:1] if os.environ.get("CXX") else ("c++", "g++", "clang++")
    return next(filter(None, map(shutil.which, names)), None)


def build() -> str | None:
    """Only the libraries that trapbench loads. Returns what went wrong."""
    if not find_compiler():
        return "there is no C++ compiler"
    say(f"Compiling {BINDINGS}, which runs local models. That takes about three minutes on two cores, once.")
    # The bindings force the common library on, and only a file read by llama.cpp's own project undoes that.
    lean = ENVIRONMENT / "lean.cmake"
    lean.write_text("set(LLAMA_BUILD_COMMON OFF)\n", encoding="utf-8")
    start = LOG.stat().st_size
    if pip_install(
        *REPLACE,
        SKBUILD_CMAKE_DEFINE=f"LLAVA_BUILD=OFF;CMAKE_PROJECT_llama.cpp_INCLUDE={lean.as_posix()}",
        CMAKE_BUILD_PARALLEL_LEVEL=os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 2),
    ) and pip_install(BINDINGS):
        return None
    if re.search(rb"Long Path|WinError 206", LOG.read_bytes()[start:]):
        return "Windows cannot unpack its source unless long paths are turned on"
    return f"it could not be built; the log is {LOG}"


def install_bindings(again: bool) -> bool:
    """A build stays until CMAKE_ARGS is set to something else. A failure is tried again only if asked."""
    constraints = (ROOT / "constraints.txt").read_text(encoding="utf-8")
    version = constraints.partition(f"{BINDINGS}==")[2].split()[0]
    options = os.environ.get("CMAKE_ARGS")
    built = ENVIRONMENT / f"{BINDINGS}-{version}.txt"
    if built.exists() and options in (None, built.read_text(encoding="utf-8")):
        return True
    failed = stamp("failed", version, options, find_compiler())
    if failed.exists() and not again:
        return False
    is_there = options is None and loaded_version() == version
    if not (is_there or (not options and take_wheel())) and (cause := build()):
        say(
            f"{BINDINGS} was not installed: {cause}. `python3 start.py setup` tries again.\n"
            "API models work without it, and so do local ones with llama-server."
        )
        failed.touch()
        return False
    built.write_text(options or "", encoding="utf-8")
    return True


def run(command: list[str], folder: Path) -> None:
    if os.name == "nt":  # there, exec would hand the console back while the program still runs
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the program, which stops in order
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
    install("", "Installing trapbench.")
    is_whole = not local or install_bindings(again=arguments[:1] == ["setup"])
    if developing:
        install("[dev]", "Installing the test tools.")
    if arguments[:1] == ["test"]:
        run([str(PYTHON), "-m", "pytest", "-n", "auto", "--dist", "worksteal", *arguments[1:]], ROOT)
    elif not developing:
        run([str(PYTHON), "-P", "-m", "trapbench", *arguments], Path.cwd())
    elif not is_whole:
        sys.exit(1)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
