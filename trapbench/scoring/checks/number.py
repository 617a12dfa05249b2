"""Whether the number that a reply arrives at is the right one."""

from trapbench.core.key import NumberCheck
from trapbench.core.phrase import joined, phrase
from trapbench.core.records import Outcome
from trapbench.core.stored import Span
from trapbench.core.text import one_line
from trapbench.scoring.checks.claims import Claim, ClaimReader, Firmness, Numeral, find_numerals

_Answer = tuple[Claim, list[Claim]]
"""The claim that a reply ends on, and those that could be taken for its answer instead."""

_MOST_NUMERALS = 1000
"""Only a loop has more, and reading all of it would stall the run."""
_CUT = Outcome.because(phrase("the reply was cut off before its answer"), score=None, flag="truncated")


def check_number(check: NumberCheck, text: str, cut: bool) -> Outcome:
    right = check.equals
    numerals = _without_roundings(list(find_numerals(text))[-_MOST_NUMERALS:], right)
    reader = ClaimReader(text)
    claims = _without_recaps(list(reader.claims(numerals)), numerals)
    if not claims:
        if cut:
            return _CUT
        return Outcome.because(phrase("the reply gives no result in figures"), score=0, sure=False)
    is_step = any(numeral.is_any(right) and reader.is_worked_on(numeral) for numeral in numerals)
    answer, others = _declared_answer(claims, reader) or _implied_answer(claims, right, is_step)
    passed = answer.numeral.is_any(right)
    rivals = (*answer.rivals, *(other.numeral for other in others))
    doubts = [rival for rival in rivals if rival.is_any(right) != passed]
    if cut and (doubts or not _stands_before_cut(answer, passed, text)):
        return _CUT
    number = _written(answer.numeral, text)
    if passed:
        grounds = [phrase("the reply arrives at {number}", number=number)]
    else:
        wanted = f"{right[0]:.15g}"
        grounds = [
            phrase(
                "the reply arrives at {number}, and the right answer is {right}", number=number, right=wanted
            )
        ]
    if doubts:
        grounds.append(phrase("but it may also mean {number}", number=_written(doubts[-1], text)))
    shown = sorted({answer.numeral, *doubts[-1:]}, key=lambda numeral: numeral.start)
    evidence = tuple(Span(start=numeral.start, end=numeral.end) for numeral in shown)
    return Outcome.because(joined(grounds), score=float(passed), sure=not doubts, evidence=evidence)


def _without_roundings(numerals: list[Numeral], right: tuple[float, ...]) -> list[Numeral]:
    """A reply that says "12.96, so about 13" still arrives at 12.96."""
    first = next((index for index, numeral in enumerate(numerals) if numeral.is_any(right)), len(numerals))
    rounded = [round(number, places) for number in right for places in range(4)]
    later = [numeral for numeral in numerals[first:] if numeral.is_any(right) or not numeral.is_any(rounded)]
    return numerals[:first] + later


def _without_recaps(claims: list[Claim], numerals: list[Numeral]) -> list[Claim]:
    """A summary or a proof repeats earlier steps, and arrives at nothing new."""
    first_places = {numeral.values: numeral.start for numeral in reversed(numerals)}
    concluded = {claim.numeral.values for claim in _concluded(claims)}
    fresh = [
        claim
        for claim in claims
        if claim.numeral.values in concluded or first_places[claim.numeral.values] == claim.numeral.start
    ]
    return fresh or claims


def _declared_answer(claims: list[Claim], reader: ClaimReader) -> _Answer | None:
    """What the reply calls its answer holds, unless it goes on to correct it or to conclude otherwise."""
    declared = [claim for claim in claims if claim.firmness == Firmness.DECLARED]
    if not declared:
        return None
    final, last, concluded = declared[-1], claims[-1], _concluded(claims)[-1]
    corrected = reader.corrects_between(final, last)
    if corrected or (last is concluded and last is not final):
        return last, [] if corrected and last is concluded else [final]
    others = [claim for claim in declared[-2:-1] if not reader.corrects_between(claim, final)]
    return final, others if last.numeral.values == final.numeral.values else [*others, concluded]


def _implied_answer(claims: list[Claim], right: tuple[float, ...], is_step: bool) -> _Answer:
    """`is_step` tells that the reply calculates on from the right number."""
    last, concluded = claims[-1], _concluded(claims)
    if last.firmness >= Firmness.CONCLUDED or last.numeral.is_any(right):
        return last, []
    # The reply ends on a wrong number that it does not stress. It may be a further step, a remark, or
    # the working of a result that stands above.
    for claim in concluded[-1:] + [claim for claim in concluded[:1] if claim is claims[0]]:
        if claim.numeral.is_any(right):
            return (last, [claim]) if is_step else (claim, [last])
    return last, [] if last.firmness else claims


def _concluded(claims: list[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.firmness >= Firmness.CONCLUDED]


def _stands_before_cut(answer: Claim, passed: bool, text: str) -> bool:
    """A wrong number may be only a step unless it is called the answer, and the last one may lack digits."""
    whole = bool(text[answer.numeral.end :].strip("., "))
    return whole and answer.firmness >= (Firmness.CONCLUDED if passed else Firmness.DECLARED)


def _written(numeral: Numeral, text: str) -> str:
    sign = "-" if max(numeral.values) < 0 else ""
    return sign + one_line(text[numeral.start : numeral.end])
