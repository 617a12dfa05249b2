"""Whether the function that a reply writes passes a key's cases."""

import json
import math
from typing import Any

from trapbench.core.key import CodeCase, CodeCheck
from trapbench.core.phrase import Phrase, phrase
from trapbench.core.records import Outcome
from trapbench.core.text import one_line
from trapbench.scoring.checks.extraction import Program, extract_program
from trapbench.scoring.checks.process import try_calls

_LONGEST_VALUE = 120


async def check_code(check: CodeCheck, text: str, cut: bool, *, run_code: bool) -> Outcome:
    program = extract_program(text, check.function)
    if cut and not (program and text[program.place.end :].strip()):
        return Outcome.because(
            phrase("the reply was cut off before its function ended"), score=None, flag="truncated"
        )
    # Even a reply with no function stays unscored, or a run without the option would hold only failures.
    if not run_code:
        return Outcome.because(
            phrase("a model's code runs only when you ask for it with --run-code"), score=None
        )
    if program is None:
        return Outcome.because(phrase("the reply defines no function {name}", name=check.function), score=0)
    try:
        fault = await _first_fault(check, program)
    except OSError as error:
        reason = phrase("the code could not be run on this computer: {error}", error=str(error))
        return Outcome.because(reason, score=None)
    reason = fault or phrase(
        "{name} passes every case ({count}) and leaves its arguments unchanged",
        name=check.function,
        count=str(len(check.cases)),
    )
    return Outcome.because(reason, score=0 if fault else 1, evidence=(program.place,))


async def _first_fault(check: CodeCheck, program: Program) -> Phrase | None:
    if program.fault:
        error = one_line(program.fault, _LONGEST_VALUE)
        return phrase("{name} is not valid Python: {error}", name=check.function, error=error)
    cases = [CodeCase(**case.model_dump(mode="json")) for case in check.cases]
    trial = await try_calls(program.statements, check.function, [case.arguments for case in cases])
    results = [*trial.results, {"fault": trial.stop}]
    for number, (case, result) in enumerate(zip(cases, results, strict=False), 1):
        if fault := _fault(case, result):
            call = f"{check.function}({_shown(case.arguments)[1:].removesuffix(']')})"
            return phrase("case {number}, {call}: {fault}", number=str(number), call=call, fault=fault)
    return None


def _fault(case: CodeCase, result: dict[str, Any]) -> Phrase | None:
    if "returned" not in result:
        return phrase(
            "{error}", error=one_line(str(result.get("fault", "it gives no result")), _LONGEST_VALUE)
        )
    if not _same(result["returned"], case.returns):
        return phrase(
            "it returns {got}, not {wanted}", got=_shown(result["returned"]), wanted=_shown(case.returns)
        )
    return phrase("it changes its arguments") if result.get("changed") else None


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
