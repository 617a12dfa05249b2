"""The report for scripts. Null is "unscored" or "not known", never a guess."""

import json
import re
from dataclasses import asdict
from typing import Any

from trapbench.analysis.judges import (
    current_exams,
    judge_agreement,
    overruled,
    related_judges,
    review_agreement,
)
from trapbench.analysis.probes import answers
from trapbench.analysis.resamples import resampled
from trapbench.analysis.results import Group, Results
from trapbench.analysis.rows import Row, ks_of
from trapbench.core.interval import Interval
from trapbench.core.limits import FORMAT
from trapbench.core.wording import Words
from trapbench.report.caveats import caveats
from trapbench.report.sections.findings import Findings, compared_pairs


def plain_score(score: float | None) -> float | None:
    """1 rather than 1.0."""
    return int(score) if score is not None and score == int(score) else score


def _bounds(interval: Interval | None) -> dict[str, float | None]:
    return {"low": interval.low if interval else None, "high": interval.high if interval else None}


def _trap(group: Group, row: Row, trap: str) -> dict[str, Any]:
    cells, tally = [sample.cells[trap] for sample in row.samples], row.tallies[trap]
    entry: dict[str, Any] = {
        "scores": [plain_score(cell.score) for cell in cells],
        "by": [cell.verdict.by if cell.verdict and cell.score is not None else None for cell in cells],
        "sure": [None if cell.score is None else not cell.unsure for cell in cells],
        "follows": [cell.follows for cell in cells],
        "counted": trap in row.counted,
        "shared": row.is_shared(trap),
    }
    if not row.is_probe(trap):
        entry |= {**_bounds(tally.interval), "pass_k": tally.pass_k(group.k)}
    if group.keyed.scene.desk:
        rewards = (cell.standing and cell.standing.rule for cell in cells)
        entry["differences"] = [
            reward.fields.get("differences", []) if reward else None for reward in rewards
        ]
    return entry


def _configuration(group: Group, row: Row) -> dict[str, Any]:
    configuration, language = row.configuration, row.language
    entry: dict[str, Any] = {
        "name": row.name,
        "model": configuration.spec.model,
        "tier": row.tier,
        "reasoning": configuration.reasoning,
        "scene": configuration.scene.id,
        "lang": configuration.lang,
        "prompt": configuration.prompt,
        "samples": len(row.samples),
        "score": {"mean": row.mean, **_bounds(row.interval), "out_of": row.out_of},
        "totals": [{"least": plain_score(least), "most": plain_score(most)} for least, most in row.bounds],
        "k": group.k,
        "traps": {trap: _trap(group, row, trap) for trap in row.tallies},
        "main_failure": row.main_failure,
        "flags": row.flags,
        "language": {
            "ok": language.ok,
            "first_break": language.first_break,
            "findings": dict(language.findings),
            "first_failure": row.first_failed_turn,
            "replies": language.replies,
            "words": language.words,
            "mix": language.mix,
            "in_language": language.in_language,
            "fasttext": language.fasttext,
            "proofread": language.proofread and asdict(language.proofread),
        },
        "effort": asdict(row.effort),
        "by_hand": configuration.spec.provider == "hand",
        "related_judge": bool(related_judges(row)),
        "context_lost": [sample.context_lost for sample in row.samples],
    }
    if group.keyed.scene.desk:
        rates = {k: row.pass_k_over_tasks(k) for k in ks_of(group.rows)}
        entry["pass_k"] = {k: {"mean": rate and rate.value, **_bounds(rate)} for k, rate in rates.items()}
    if given := [asdict(answer) for answer in answers(row)]:
        entry["answers"] = given
    return entry


def _comparisons(results: Results, place: dict[Row, int]) -> list[dict[str, Any]]:
    return [
        {
            "kind": kind,
            "first": [place[row] for row in gap.first],
            "second": [place[row] for row in gap.second],
            "difference": gap.reach and gap.reach.value,
            **_bounds(gap.reach),
            "differs": gap.sign != 0,
        }
        for kind, gap in compared_pairs(results)
    ]


def _resamples(results: Results, place: dict[Row, int]) -> list[dict[str, Any]]:
    return [
        {
            "configuration": place[item.row],
            "name": item.row.name,
            "sample": item.question.sample,
            "turn": item.question.turn,
            "trap": item.trap and item.trap.id,
            "original": plain_score(item.original),
            "scores": [plain_score(cell.score) for cell in item.tally.cells],
        }
        for item in resampled(results)
    ]


def _judging(results: Results, place: dict[Row, int]) -> dict[str, Any]:
    return {
        "exams": [exam.model_dump(exclude={"type"}) for run in results.runs for exam in current_exams(run)],
        "against_rules": [
            {
                "configuration": place[item.row],
                "sample": item.sample,
                "message": item.rule.message,
                "trap": item.rule.trap,
                "rule": plain_score(item.rule.score),
                "judge": plain_score(item.judge.score),
            }
            for item in overruled(results)
        ],
        "between_judges": [
            {"judges": [one, other], "trap": trap, "agreed": agreed, "compared": count}
            for (one, other, trap), (agreed, count) in judge_agreement(results).items()
        ],
        "with_user": {by: {"agreed": a, "compared": n} for by, (a, n) in review_agreement(results).items()},
    }


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    return round(value, 6) if isinstance(value, float) else value


def json_report(results: Results, say: Words) -> str:
    place = {row: number for number, row in enumerate(results.rows)}
    report = {
        "format": FORMAT,
        "configurations": [_configuration(group, row) for group in results.groups for row in group.rows],
        "caveats": caveats(results, say),
        "findings": Findings(results, say).sentences,
        "comparisons": _comparisons(results, place),
        "resamples": _resamples(results, place),
        "judging": _judging(results, place),
    }
    return json_text(_rounded(report), indent=2) + "\n"


_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def json_text(value: Any, indent: int | None = None) -> str:
    """Readable JSON in which nothing can steer a terminal or split a line."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found.group()):04x}", text)
