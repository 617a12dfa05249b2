"""The script that runs a model's function, in a process of its own. It imports nothing of trapbench.

It reads a job from stdin and writes a line of JSON for each call. It is never told the right answers, so
nothing that the code prints, reads or patches can produce one.
"""

import contextlib
import copy
import json
import os
import sys
import types
from typing import Any


def _limit(job: dict[str, Any]) -> None:
    """The parent watches on every system. These hold between its looks, and if it dies."""
    if sys.platform != "win32":
        import resource

        for kind, most in (
            (resource.RLIMIT_AS, job["memory"]),
            (resource.RLIMIT_CPU, job["seconds"]),
            (resource.RLIMIT_FSIZE, job["file"]),
            (resource.RLIMIT_CORE, 0),
        ):
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(kind, (most, most))


class _Solution:
    def __init__(self, statements: list[str]) -> None:
        sys.modules["solution"] = self._module = types.ModuleType("solution")
        self._errors: list[BaseException] = []
        for statement in statements:
            try:
                exec("from __future__ import annotations\n" + statement, vars(self._module))
            except BaseException as error:
                # A demonstration that fails, asks for input or exits says nothing about the function.
                self._errors.append(error)

    def call(self, function: str, arguments: list[Any]) -> Any:
        try:
            if not hasattr(self._module, function):
                raise NameError(function)
            return getattr(self._module, function)(*arguments)
        except NameError as error:
            # The name is missing because an import or a definition failed, and that says more.
            raise next(iter(self._errors), error) from None


def _result(solution: _Solution, function: str, arguments: list[Any]) -> str:
    given = copy.deepcopy(arguments)
    try:
        returned = solution.call(function, given)
    except BaseException as error:
        return json.dumps({"fault": f"it raises {type(error).__name__}: {error}".rstrip(": ")})
    try:
        return json.dumps({"returned": returned, "changed": given != arguments})
    except (TypeError, ValueError, RecursionError):
        return json.dumps(
            {"fault": f"it returns a value of type {type(returned).__name__} that is not plain data"}
        )


def main() -> None:
    job = json.load(sys.stdin)
    _limit(job)
    with os.fdopen(os.dup(1), "w", encoding="utf-8") as results:
        os.dup2(2, 1)
        print("{}", file=results, flush=True)
        solution = _Solution(job["statements"])
        for arguments in job["calls"]:
            print(_result(solution, job["function"], arguments), file=results, flush=True)
    # Threads that the code left behind must not keep the process alive.
    os._exit(0)


if __name__ == "__main__":
    main()
