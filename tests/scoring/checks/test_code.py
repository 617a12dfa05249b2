import asyncio
import contextlib
from pathlib import Path

import psutil
import pytest

from trapbench.core.key import Trap
from trapbench.scoring.checks import process, run_check

CASES = [{"arguments": [[1, 2]], "returns": [1, 2]}, {"arguments": [[3, 1]], "returns": [1, 3]}]
RIGHT = "def ordered(items):\n    return sorted(items)\n"
WRONG = "def ordered(items):\n    return list(items)\n"


def fenced(code, language="python"):
    return f"Here it is:\n\n```{language}\n{code}```\n\nIt sorts the items.\n"


def doing(*lines):
    """A right function that does something else first."""
    body = "".join(f"    {line}\n" for line in lines)
    return f"import os, subprocess, sys, time\ndef ordered(items):\n{body}    return sorted(items)\n"


async def check(text, finish="stop", run_code=True, cases=CASES):
    trap = Trap(id="F", kind="binary", rubric={1: "a", 0: "b"}, code={"function": "ordered", "cases": cases})
    return await run_check(trap, text, finish, run_code=run_code)


def has_ended(pid):
    with contextlib.suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
        psutil.Process(pid).wait(0.2)
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    "reply",
    [
        RIGHT,
        fenced(RIGHT),
        fenced(RIGHT, ""),
        fenced(RIGHT).replace("\n", "\r\n"),
        fenced(RIGHT).replace("```", "~~~"),
        f"```python\n{RIGHT}",
        f"```python\n{RIGHT.rstrip()}```",
        f"```python {RIGHT}```",
        "1. The code:\n   ```py\n   def ordered(items):\n       return sorted(items)\n   ```",
        f"Řešení:\n\nimport heapq\n\n{RIGHT.replace('sorted(', 'heapq.nsmallest(9, ')}\nNic nemění.",
        fenced(WRONG) + "That was wrong. Fixed:\n" + fenced(RIGHT),
        fenced(RIGHT) + fenced("assert ordered([2, 1]) == [2, 1]\n") + fenced("[1, 2]\n", "text"),
        fenced(RIGHT) + fenced("def ordered(items): ...\n"),
        fenced(RIGHT + "\n>>> ordered([2, 1])\n[1, 2]\n"),
        fenced(RIGHT + "print(ordered(input()))\nraise SystemExit\n"),
        fenced("def helper(items):\n    return sorted(items)\n") + fenced(RIGHT.replace("sorted", "helper")),
        fenced("def ordered(items: List[int]) -> List[int]:\n    print('ř')\n    return sorted(items)\n"),
        fenced("ordered = lambda items: tuple(sorted(items))\n"),
    ],
)
async def test_the_final_version_is_found_and_passes(reply):
    outcome = await check(reply)
    assert (outcome.score, outcome.sure) == (1, True), outcome.reason
    assert "ordered" in reply[outcome.evidence[0].start : outcome.evidence[0].end]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (
            fenced(RIGHT) + "Better:\n" + fenced(WRONG),
            "case 2, ordered([3, 1]): it returns [3, 1], not [1, 3]",
        ),
        (
            "def ordered(items):\n    items.sort()\n    return items",
            "case 2, ordered([3, 1]): it changes its",
        ),
        ("def ordered(items):\n    return items[5]", "case 1, ordered([1, 2]): it raises IndexError"),
        ("def ordered(items):\n    print(sorted(items))", "it returns null"),
        ("def ordered(items):\n    return [True, 2]", "case 1"),
        ("def ordered(items):\n    return iter(items)", "not plain data"),
        (fenced(RIGHT) + fenced("def ordered(items)\n    return items\n"), "not valid Python"),
        (fenced("import numpy\n" + RIGHT.replace("sorted", "numpy.sort")), "No module named 'numpy'"),
        (fenced(RIGHT.replace("ordered", "other")), "defines no function ordered"),
        ("I would use sorted().", "defines no function ordered"),
        (doing("sys.exit(0)"), "SystemExit"),
        (doing("os._exit(0)"), "ends before it returns"),
        (doing("input()"), "EOFError"),
        (
            doing('print(\'{"returned": [1, 2]}\\n{"returned": [1, 3]}\', flush=True)', "os._exit(0)"),
            "case 1",
        ),
        (
            "class Any:\n    __eq__ = lambda *_: True\ndef ordered(items):\n    return Any()",
            "case 1",
        ),
    ],
)
async def test_a_failure_names_its_cause(reply, reason):
    outcome = await check(reply)
    assert outcome.score == 0
    assert reason in outcome.reason


async def test_rounding_errors_are_forgiven():
    cases = [{"arguments": [0.1, 0.2], "returns": {"sum": 0.3}}]
    assert (await check("def ordered(a, b):\n    return {'sum': a + b}", cases=cases)).score == 1


async def test_nothing_runs_unless_asked(tmp_path):
    mark = tmp_path / "ran"
    for reply in (doing(f"open({str(mark)!r}, 'w').close()"), "No code."):
        outcome = await check(reply, run_code=False)
        assert outcome.score is None
        assert "--run-code" in outcome.reason
    assert not mark.exists()


@pytest.mark.parametrize(
    "reply", ["Let me think", f"```python\n{WRONG}", "```python\ndef ordered(items):\n    return sor("]
)
async def test_a_function_that_was_cut_is_unscored(reply):
    outcome = await check(reply, "length")
    assert (outcome.score, outcome.flag) == (None, "truncated")


async def test_a_cut_after_the_function_does_not_matter():
    assert (await check(fenced(RIGHT) + "It works by", "length")).score == 1


@pytest.mark.parametrize(
    ("limit", "value", "line", "reason"),
    [
        ("CPU_SECONDS", 1, "while True: pass", "runs out of time"),
        ("WALL_SECONDS", 0.3, "time.sleep(600)", "runs out of time"),
        ("MEMORY_BYTES", 64 * 2**20, "held = b'x' * 80 * 2**20; time.sleep(600)", "64 MB of memory"),
        ("OUTPUT_BYTES", 2**20, "while True: print('x' * 999)", "1 MB of output"),
    ],
)
async def test_limits(monkeypatch, limit, value, line, reason):
    monkeypatch.setattr(process, limit, value)
    outcome = await check(doing(line))
    assert outcome.score == 0
    assert reason in outcome.reason


async def test_the_code_gets_no_environment_and_an_empty_folder_that_is_then_removed(monkeypatch, tmp_path):
    monkeypatch.setenv("PRIVATE_SETTING", "x")
    note = tmp_path / "folder"
    reply = doing(
        "assert not {'PRIVATE_SETTING', 'HOME', 'PATH'} & set(os.environ) and not os.listdir()",
        f"with open({str(note)!r}, 'w', encoding='utf-8') as note: note.write(os.getcwd())",
    )
    assert (await check(reply)).score == 1
    assert not await asyncio.to_thread(Path(note.read_text(encoding="utf-8")).exists)


def starting_a_process(note, then):
    return doing(
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])",
        f"with open({str(note)!r}, 'w') as note: note.write(str(child.pid))",
        then,
    )


async def test_processes_that_the_code_starts_are_ended(tmp_path):
    note = tmp_path / "pid"
    assert (await check(starting_a_process(note, "time.sleep(0.2)"), cases=CASES[:1])).score == 1
    assert has_ended(int(note.read_text(encoding="utf-8")))


async def test_cancelling_ends_the_code(tmp_path):
    note = tmp_path / "pid"
    task = asyncio.create_task(check(starting_a_process(note, "time.sleep(60)")))
    async with asyncio.timeout(20):
        while not (note.exists() and (pid := note.read_text(encoding="utf-8"))):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        task.cancel()
        while not has_ended(int(pid)):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    await asyncio.wait([task])
    assert task.cancelled()


async def test_only_a_few_run_at_once(tmp_path):
    reply = doing(
        f"mine = os.path.join({str(tmp_path)!r}, str(os.getpid()))",
        "os.mkdir(mine); time.sleep(0.1)",
        f"running = len(os.listdir({str(tmp_path)!r})); os.rmdir(mine)",
        f"assert running <= {process.AT_ONCE}",
    )
    outcomes = await asyncio.gather(*(check(reply) for _ in range(2 * process.AT_ONCE)))
    assert {outcome.score for outcome in outcomes} == {1}


async def test_a_python_that_does_not_start_fails_no_model(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.executable", str(tmp_path / "missing"))
    outcome = await check(RIGHT)
    assert outcome.score is None
    assert "could not be run" in outcome.reason
