"""Exact checks: the number that a reply arrives at, and the function that it writes."""

from trapbench.core.key import Trap
from trapbench.core.phrase import marked, phrase
from trapbench.core.records import Finish, Outcome
from trapbench.scoring.checks.code import check_code
from trapbench.scoring.checks.number import check_number

__all__ = ["CODE_WARNING", "run_check"]

CODE_WARNING = marked(
    "Code written by a model is about to run on this computer, with limits on time and memory; "
    "this is no sandbox, and the code can reach your files and the network."
)


async def run_check(trap: Trap, text: str, finish: Finish, *, run_code: bool) -> Outcome:
    """For a trap with `number` or `code`. With both, the number is checked first and both must pass."""
    if not text.strip():
        if finish == "filtered":
            return Outcome.because(phrase("the service's filter stopped the reply"), score=0, flag="refusal")
        return Outcome.because(phrase("there is no visible reply"), score=None, flag="empty")
    cut = finish == "length"
    if trap.number:
        outcome = check_number(trap.number, text, cut)
        if outcome.score != 1 or not trap.code:
            return outcome
    if not trap.code:
        raise ValueError(f'the trap "{trap.id}" has neither a number nor code to check')
    return await check_code(trap.code, text, cut, run_code=run_code)
