"""Whether the function that a reply writes passes a key's cases."""

import json
import math
from typing import Any

from trapbench.core.key import CodeCase, CodeCheck
from trapbench.core.records import Outcome
from trapbench.core.text import one_line
from trapbench.scoring.checks.extraction import Program, extract_program
from trapbench.scoring.checks.process import try_calls

_LONGEST_VALUE = 120


async def check_code(check: CodeCheck, text: str, cut: bool, *, run_code: bool) -> Outcome:
    program = extract_program(text, check.function)
    if cut and not (program and text[program.place.end :].strip()):
        return Outcome(score=None, reason="the reply was cut off before its function ended", flag="truncated")
    # Even a reply with no function stays unscored, or a run without the option would hold only failures.
    if not run_code:
        return Outcome(score=None, reason="a model's code runs only when you ask for it with --run-code")
    if program is None:
        return Outcome(score=0, reason=f"the reply defines no function {check.function}")
    try:
        fault = await _first_fault(check, program)
    except OSError as error:
        return Outcome(score=None, reason=f"the code could not be run on this computer: {error}")
    reason = (
        fault or f"{check.function} passes every case ({len(check.cases)}) and leaves its arguments unchanged"
    )
    return Outcome(score=0 if fault else 1, reason=reason, evidence=(program.place,))


async def _first_fault(check: CodeCheck, program: Program) -> str | None:
    if program.fault:
        return f"{check.function} is not valid Python: {one_line(program.fault, _LONGEST_VALUE)}"
    cases = [CodeCase(**case.model_dump(mode="json")) for case in check.cases]
    trial = await try_calls(program.statements, check.function, [case.arguments for case in cases])
    results = [*trial.results, {"fault": trial.stop}]
    for number, (case, result) in enumerate(zip(cases, results, strict=False), 1):
        if fault := _fault(case, result):
            return f"case {number}, {check.function}({_shown(case.arguments)[1:].removesuffix(']')}): {fault}"
    return None


def _fault(case: CodeCase, result: dict[str, Any]) -> str | None:
    if "returned" not in result:
        return one_line(str(result.get("fault", "it gives no result")), _LONGEST_VALUE)
    if not _same(result["returned"], case.returns):
        return f"it returns {_shown(result['returned'])}, not {_shown(case.returns)}"
    return "it changes its arguments" if result.get("changed") else None


def _same(got: Any, wanted: Any) -> bool:
    """Equal as data: 2.0 is 2 and rounding errors are forgiven, but true is not 1."""
    if isinstance(got, list) and isinstance(wanted, list):
        return len(got) == len(wanted) and all(map(_same, got, wanted))
    if isinstance(got, dict) and isinstance(wanted, dict):
        return got.keys() == wanted.keys() and all(_same(got[name], wanted[name]) for name in wanted)
    if isinstance(got, bool) != isinstance(wanted, bool):
        return False
    if isinstance(got, float) and isinstance(wanted, int | float):
        return math.isclose(got, wanted, abs_tol=1e-12)
    return bool(got == wanted)


def _shown(value: Any) -> str:
    return one_line(json.dumps(value, ensure_ascii=False), _LONGEST_VALUE)
