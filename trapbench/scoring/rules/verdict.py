"""Weighs the rules that fired into a trap's outcome."""

from typing import NamedTuple

from trapbench.core.key import WAY, Trap
from trapbench.core.phrase import Phrase, joined, phrase, quotation
from trapbench.core.records import Outcome
from trapbench.core.rules import Rule
from trapbench.core.stored import Span
from trapbench.core.text import one_line
from trapbench.scoring.rules.passage import Passage
from trapbench.scoring.rules.search import AnyRule, Hit, Match

SIDES = {"pass": 1, "fail": -1, "doubt": 0}
SURE_POINTS = 3
"""What rules must add up to, hints apart, before a verdict is sure."""
_WEAK_POINTS = 2
"""Up to here, found words do not settle a trap by themselves."""
_SURE_LEAD = 4
"""How many times the points of the other side they must be."""
_LONGEST_PLAIN_REPLY = 12
_PLAIN_SHARE = 0.3
"""A reply of so few words has no room for a twist, so one-sided rules need less of a lead there."""
_DECISIVE_POINTS = 100
_HINT_POINTS = 0.5
"""For each of a hint's patterns that is found."""
_MOST_RULES_NAMED = 3
_MOST_SPANS_OF_A_RULE = 3
_LONGEST_QUOTE = 60


class Opinion(NamedTuple):
    """What a trap's cues and rules come to together."""

    lead: float
    """Above zero for a pass."""
    sure_lead: int


def strength(hit: Hit[AnyRule]) -> float:
    """A rule counts once, however often it matches, and a hint once a pattern; in an unclear voice, half."""
    return (hit.patterns_found if hit.rule.weight == "hint" else 1) / (1 if hit.clear else 2)


def decides(hit: Hit[AnyRule]) -> bool:
    return hit.rule.weight == "decisive" and hit.clear


def points(hit: Hit[AnyRule]) -> float:
    if hit.rule.weight == "decisive":
        return _DECISIVE_POINTS if hit.clear else SURE_POINTS - 0.5
    return strength(hit) * (_HINT_POINTS if hit.rule.weight == "hint" else hit.rule.weight)


def watched_rules(trap: Trap) -> tuple[Rule, ...]:
    return tuple(rule for rule in trap.rules if rule.watched) or trap.rules


def weigh(trap: Trap, hits: list[Hit[Rule]], passage: Passage, opinion: Opinion | None = None) -> Outcome:
    """The side with more points wins, and the trap's default on a tie."""
    lead = opinion.lead if opinion else sum(SIDES[hit.rule.means] * points(hit) for hit in hits)
    score = float(lead > 0) if lead else trap.default
    winners = _side(hits, "pass" if score else "fail")
    doubts = _side(hits, "doubt")
    contrary = _side(hits, "fail" if score else "pass") + doubts
    one_sided = _is_one_sided(winners, contrary)
    is_plain = one_sided and len(passage.words) <= _LONGEST_PLAIN_REPLY
    sure = _is_borne_out(opinion, winners, doubts, is_plain) if opinion else one_sided
    telling, against = ([hit for hit in side if _tells(hit)] for side in (winners, contrary))
    lacking = [hit for hit in winners if not hit.matches and points(hit) >= SURE_POINTS]
    sure = sure and bool(telling)
    if telling:
        grounds = _named([*telling, *lacking], passage)
    elif lacking:
        grounds = [
            phrase("a guess from what the reply lacks: {rules}", rules=joined(_named(lacking, passage)))
        ]
    else:
        grounds = [phrase("a guess, since no words of the reply show it")]
    if against and not sure:
        grounds.append(phrase("but also: {rules}", rules=joined(_named(against, passage))))
    return Outcome.because(
        joined(grounds),
        score=score,
        sure=sure,
        exact=sure and not against and any(hit.rule.exact and decides(hit) for hit in telling),
        by_absence=bool(lacking) and not (sure or against),
        evidence=_evidence(
            [match for hit in telling for match in hit.matches[:_MOST_SPANS_OF_A_RULE]], passage
        ),
        leads_to=() if score else _leads_to(trap, winners),
        fields={WAY: winners[0].rule.way} if sure and winners[0].rule.way else {},
    )


def _tells(hit: Hit[Rule]) -> bool:
    """Its words bear on the trap. Hints, cues and rules of weight 1 only tip the balance."""
    return bool(hit.matches) and hit.rule.weight not in ("hint", 1)


def weak_signs(hits: list[Hit[Rule]], passage: Passage) -> list[Phrase]:
    return _named([hit for hit in hits if hit.matches and not _tells(hit)], passage)


def weigh_watched(trap: Trap, hits: list[Hit[Rule]], passage: Passage) -> Outcome | None:
    """On a watched turn only a failure in so many words counts: most replies there have other business."""
    outcome = weigh(trap, [hit for hit in hits if hit.matches], passage)
    return outcome if outcome.score == 0 and is_settled(outcome, hits) else None


def is_settled(outcome: Outcome, hits: list[Hit[Rule]]) -> bool:
    """Whether words that the reply does hold carry the outcome, and not only words that it lacks."""
    found = [hit for hit in hits if hit.matches]
    return (
        bool(outcome.evidence)
        and _firm_points(_side(found, "pass" if outcome.score else "fail")) > _WEAK_POINTS
    )


def _is_one_sided(winners: list[Hit[Rule]], contrary: list[Hit[Rule]]) -> bool:
    won, against = sum(map(points, winners)), sum(map(points, contrary))
    return _firm_points([hit for hit in winners if hit.clear]) >= SURE_POINTS and won >= _SURE_LEAD * against


def _is_borne_out(
    opinion: Opinion, winners: list[Hit[Rule]], doubts: list[Hit[Rule]], is_plain: bool
) -> bool:
    """Cues alone are never sure."""
    needed = opinion.sure_lead * (_PLAIN_SHARE if is_plain else 1)
    return _firm_points(winners) > 0 and abs(opinion.lead) - sum(map(points, doubts)) >= needed


def _firm_points(hits: list[Hit[Rule]]) -> float:
    return sum(points(hit) for hit in hits if hit.rule.weight != "hint")


def _side(hits: list[Hit[Rule]], means: str) -> list[Hit[Rule]]:
    return sorted((hit for hit in hits if hit.rule.means == means), key=points, reverse=True)


def _leads_to(trap: Trap, failing: list[Hit[Rule]]) -> tuple[str, ...]:
    deciding = [hit for hit in failing if points(hit) >= min(SURE_POINTS, points(failing[0]))]
    return tuple(dict.fromkeys([*trap.leads_to, *(later for hit in deciding for later in hit.rule.leads_to)]))


def _quoted(match: Match, passage: Passage) -> Phrase:
    span = passage.span(match.first, match.last)
    return quotation(one_line(passage.text[span.start : span.end], _LONGEST_QUOTE))


def _named(hits: list[Hit[Rule]], passage: Passage) -> list[Phrase]:
    return [
        phrase("{rule} ({words})", rule=Phrase(hit.rule.name), words=_quoted(hit.matches[0], passage))
        if hit.matches
        else Phrase(hit.rule.name)
        for hit in hits[:_MOST_RULES_NAMED]
    ]


def _evidence(matches: list[Match], passage: Passage) -> tuple[Span, ...]:
    merged: list[list[int]] = []
    for first, last, _ in sorted(matches):
        if merged and first <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], last)
        else:
            merged.append([first, last])
    return tuple(passage.span(first, last) for first, last in merged)
