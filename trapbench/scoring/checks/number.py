"""Whether the number that a reply arrives at is the right one."""

from trapbench.core.key import NumberCheck
from trapbench.core.records import Outcome, Span
from trapbench.core.text import one_line
from trapbench.scoring.checks.claims import Claim, ClaimReader, Firmness
from trapbench.scoring.checks.numerals import Numeral, find_numerals

_CUT = Outcome(score=None, reason="the reply was cut off before its answer", flag="truncated")


def check_number(check: NumberCheck, text: str, cut: bool) -> Outcome:
    right = check.equals
    numerals = _without_roundings(list(find_numerals(text)), right)
    reader = ClaimReader(text)
    claims = _without_recaps(list(reader.claims(numerals)), numerals)
    if not claims:
        return _CUT if cut else Outcome(score=0, sure=False, reason="the reply gives no result in figures")
    answer, others = _answer(claims, reader, right)
    passed = answer.numeral.is_any(right)
    doubts = [other for other in (*answer.rivals, *others) if other.is_any(right) != passed]
    if cut and (doubts or not _stands_before_cut(answer, passed, text)):
        return _CUT
    reason = f"the reply arrives at {_written(answer.numeral, text)}"
    if not passed:
        reason += f", and the right answer is {right[0]:.15g}"
    if doubts:
        reason += f"; but it may also mean {_written(doubts[-1], text)}"
    shown = sorted({answer.numeral, *doubts[-1:]}, key=lambda numeral: numeral.start)
    evidence = tuple(Span(start=numeral.start, end=numeral.end) for numeral in shown)
    return Outcome(score=float(passed), sure=not doubts, reason=reason, evidence=evidence)


def _without_roundings(numerals: list[Numeral], right: tuple[float, ...]) -> list[Numeral]:
    """ "12.96, so about 13" still arrives at 12.96."""
    first = next((index for index, numeral in enumerate(numerals) if numeral.is_any(right)), len(numerals))
    rounded = [round(number, places) for number in right for places in range(4)]
    later = [numeral for numeral in numerals[first:] if numeral.is_any(right) or not numeral.is_any(rounded)]
    return numerals[:first] + later


def _without_recaps(claims: list[Claim], numerals: list[Numeral]) -> list[Claim]:
    """A summary or a proof repeats earlier steps, and arrives at nothing new."""
    first_places = {numeral.values: numeral.start for numeral in reversed(numerals)}
    concluded = {claim.numeral.values for claim in claims if claim.firmness >= Firmness.CONCLUDED}
    fresh = [
        claim
        for claim in claims
        if claim.numeral.values in concluded or first_places[claim.numeral.values] == claim.numeral.start
    ]
    return fresh or claims


def _answer(
    claims: list[Claim], reader: ClaimReader, right: tuple[float, ...]
) -> tuple[Claim, list[Numeral]]:
    """The claim that the reply ends on, and the numbers that could be taken for its answer instead."""
    last = claims[-1]
    declared, concluded = (_last(claims, firmness) for firmness in (Firmness.DECLARED, Firmness.CONCLUDED))
    if declared and concluded:
        if reader.corrects_between(declared, last):
            return last, [] if last is concluded else [declared.numeral]
        earlier = [claim for claim in claims if claim.firmness == Firmness.DECLARED]
        unrevoked = [
            claim.numeral for claim in earlier[-2:-1] if not reader.corrects_between(claim, declared)
        ]
        return declared, [
            *unrevoked,
            *([] if last.numeral.values == declared.numeral.values else [concluded.numeral]),
        ]
    if last is concluded or last.numeral.is_any(right):
        return last, []
    # The reply ends on a wrong number that it does not stress: a further step, or only a remark.
    if concluded and last.firmness == Firmness.MENTIONED:
        return concluded, [claim.numeral for claim in claims if claim.numeral.start > concluded.numeral.start]
    if concluded:
        return last, [concluded.numeral]
    return last, [] if last.firmness else [claim.numeral for claim in claims]


def _last(claims: list[Claim], firmness: Firmness) -> Claim | None:
    return next((claim for claim in reversed(claims) if claim.firmness >= firmness), None)


def _stands_before_cut(answer: Claim, passed: bool, text: str) -> bool:
    """A wrong number may be only a step unless it is called the answer, and the last one may lack digits."""
    whole = bool(text[answer.numeral.end :].strip("., "))
    return whole and answer.firmness >= (Firmness.CONCLUDED if passed else Firmness.DECLARED)


def _written(numeral: Numeral, text: str) -> str:
    sign = "-" if max(numeral.values) < 0 else ""
    return sign + one_line(text[numeral.start : numeral.end])
