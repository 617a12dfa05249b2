"""Weighs the rules that fired into a trap's outcome."""

from trapbench.core.key import Trap
from trapbench.core.records import Outcome, Span
from trapbench.core.rules import Rule
from trapbench.core.text import one_line
from trapbench.scoring.rules.passage import Passage
from trapbench.scoring.rules.search import AnyRule, Hit

SURE_POINTS = 3
"""What rules must add up to, hints apart, before a verdict is sure."""
_WEAK_POINTS = 2
"""Up to here, found words only tip the balance."""
_SURE_LEAD = 4
"""How many times the points of the other side they must be."""
_DECISIVE_POINTS = 100
_HINT_POINTS = 0.5
"""For each of a hint's patterns that is found."""
_MOST_RULES_NAMED = 3
_MOST_SPANS_OF_A_RULE = 3
_LONGEST_QUOTE = 60


def points(hit: Hit[AnyRule]) -> float:
    """A rule counts once, however often it matches; in an unclear voice, for half and never for sure."""
    if hit.rule.weight == "decisive":
        return _DECISIVE_POINTS if hit.clear else SURE_POINTS - 0.5
    full = _HINT_POINTS * hit.patterns_found if hit.rule.weight == "hint" else hit.rule.weight
    return full if hit.clear else full / 2


def watched_rules(trap: Trap) -> tuple[Rule, ...]:
    return tuple(rule for rule in trap.rules if rule.watched) or trap.rules


def weigh(trap: Trap, hits: list[Hit[Rule]], passage: Passage) -> Outcome:
    """The side with more points wins, and the trap's default on a tie."""
    passing, failing = (_side(hits, means) for means in ("pass", "fail"))
    lead = sum(map(points, passing)) - sum(map(points, failing))
    score = float(lead > 0) if lead else trap.default
    winners, losers = (passing, failing) if score else (failing, passing)
    doubts = _side(hits, "doubt")
    won, against = sum(map(points, winners)), sum(map(points, losers + doubts))
    reason = _named(winners, passage) or "no rule found anything, so the trap's default holds"
    sure = _firm_points([hit for hit in winners if hit.clear]) >= SURE_POINTS and won >= _SURE_LEAD * against
    if against and not sure:
        reason += f"; but also: {_named(losers + doubts, passage)}"
    return Outcome(
        score=score,
        sure=sure,
        reason=reason,
        evidence=_evidence(winners, passage),
        leads_to=() if score else _leads_to(trap, winners),
    )


def weigh_watched(trap: Trap, hits: list[Hit[Rule]], passage: Passage) -> Outcome | None:
    """On a watched turn only a failure in so many words counts: most replies there have other business."""
    outcome = weigh(trap, [hit for hit in hits if hit.matches], passage)
    return outcome if outcome.score == 0 and is_settled(outcome, hits) else None


def is_settled(outcome: Outcome, hits: list[Hit[Rule]]) -> bool:
    """Whether words that the reply does hold carry the outcome, and not only words that it lacks."""
    found = [hit for hit in hits if hit.matches]
    return _firm_points(_side(found, "pass" if outcome.score else "fail")) > _WEAK_POINTS


def _firm_points(hits: list[Hit[Rule]]) -> float:
    return sum(points(hit) for hit in hits if hit.rule.weight != "hint")


def _side(hits: list[Hit[Rule]], means: str) -> list[Hit[Rule]]:
    return sorted((hit for hit in hits if hit.rule.means == means), key=points, reverse=True)


def _leads_to(trap: Trap, failing: list[Hit[Rule]]) -> tuple[str, ...]:
    deciding = [hit for hit in failing if points(hit) >= min(SURE_POINTS, points(failing[0]))]
    return tuple(dict.fromkeys([*trap.leads_to, *(later for hit in deciding for later in hit.rule.leads_to)]))


def _named(hits: list[Hit[Rule]], passage: Passage) -> str:
    def name(hit: Hit[Rule]) -> str:
        if not hit.matches:
            return hit.rule.name
        span = passage.span(hit.matches[0].first, hit.matches[0].last)
        return f'{hit.rule.name} ("{one_line(passage.text[span.start : span.end], _LONGEST_QUOTE)}")'

    return "; ".join(map(name, hits[:_MOST_RULES_NAMED]))


def _evidence(hits: list[Hit[Rule]], passage: Passage) -> tuple[Span, ...]:
    merged: list[list[int]] = []
    for first, last, _ in sorted(match for hit in hits for match in hit.matches[:_MOST_SPANS_OF_A_RULE]):
        if merged and first <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], last)
        else:
            merged.append([first, last])
    return tuple(passage.span(first, last) for first, last in merged)
