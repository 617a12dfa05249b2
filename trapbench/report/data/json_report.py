"""The report for scripts. Null is "unscored" or "not known", never a guess."""

import json
import re
from dataclasses import asdict
from typing import Any

from trapbench.analysis.claims import compared_pairs
from trapbench.analysis.comparison import Comparison
from trapbench.analysis.gradient import (
    breaking_first,
    disagreement,
    easiest_and_hardest,
    pooled,
    stepping_out,
)
from trapbench.analysis.judges import (
    current_exams,
    judge_agreement,
    judges_by_trap,
    overruled,
    related_judges,
    review_agreement,
)
from trapbench.analysis.probes import answers
from trapbench.analysis.recall import distances, recall
from trapbench.analysis.resamples import resampled
from trapbench.analysis.results import Group, Results
from trapbench.analysis.rows import Row, common_ks
from trapbench.core.interval import Interval
from trapbench.core.layout import Item
from trapbench.core.limits import FORMAT
from trapbench.core.model_spec import without_folders
from trapbench.core.records import Exam
from trapbench.core.wording import Words
from trapbench.report.caveats import caveats
from trapbench.report.sections.findings import Findings
from trapbench.scoring.grading import Graded


def _plain_score(score: float | None) -> float | None:
    """1 rather than 1.0."""
    return int(score) if score is not None and score == int(score) else score


def _bounds(interval: Interval | None) -> dict[str, float | None]:
    return {"low": interval.low if interval else None, "high": interval.high if interval else None}


def _item(group: Group, row: Row, item: Item) -> dict[str, Any]:
    cells, tally = [sample.cells[item.id] for sample in row.samples], row.tallies[item.id]
    entry: dict[str, Any] = {
        "scores": [_plain_score(cell.score) for cell in cells],
        "by": [cell.verdict.by if cell.verdict and cell.score is not None else None for cell in cells],
        "sure": [None if cell.score is None else not cell.unsure for cell in cells],
        "follows": [cell.follows for cell in cells],
        "counted": item.id in row.counted,
        "shared": item.shared,
    }
    if item.trap.ways:
        entry["ways"] = [cell.way for cell in cells]
    if item.trap.void:
        entry["void"] = [cell.void for cell in cells]
    if item.kind != "probe":
        entry |= {**_bounds(tally.interval), "pass_k": tally.pass_k(group.k)}
    if item.scope == "conversation":
        rewards = (cell.standing and cell.standing.rule for cell in cells)
        entry["differences"] = [
            reward.fields.get("differences", []) if reward else None for reward in rewards
        ]
    return entry


def configuration_entry(group: Group, row: Row) -> dict[str, Any]:
    configuration, language, estimate = row.configuration, row.language, row.estimate
    entry: dict[str, Any] = {
        "name": row.name,
        "model": configuration.spec.public_model,
        "sha256": row.sha256,
        "engines": [engine.model_dump() for engine in row.engines],
        "tier": row.tier,
        "reasoning": configuration.reasoning,
        "scene": configuration.scene.id,
        "lang": configuration.lang,
        "prompt": configuration.prompt,
        "padding": configuration.padding,
        "drafted_by": configuration.scene.drafted_by,
        "samples": len(row.samples),
        "score": {"mean": estimate.mean, **_bounds(estimate.interval), "out_of": estimate.out_of},
        "totals": [
            {"least": _plain_score(least), "most": _plain_score(most)} for least, most in row.side.bounds
        ],
        "k": group.k,
        "traps": {item.id: _item(group, row, item) for item in row.layout.items.values()},
        "main_failure": row.main_failure,
        "flags": row.flags,
        "language": {
            "sound": language.sound,
            "sound_low": language.sound_interval and language.sound_interval.low,
            "sound_high": language.sound_interval and language.sound_interval.high,
            "grammar_checked": language.has_grammar,
            "ok": language.ok,
            "first_break": row.earliest_onset.language,
            "typical_first_break": row.typical_onset.language,
            "findings": dict(language.findings),
            "first_failure": row.earliest_onset.trap,
            "typical_first_failure": row.typical_onset.trap,
            "replies": language.replies,
            "words": language.words,
            "mix": language.mix,
            "in_language": language.in_language,
            "fasttext": language.fasttext,
            "proofread": language.proofread and asdict(language.proofread),
        },
        "habits": {name: count and count.replies for name, count in row.habits.items()},
        "habits_unsure": {name: count and count.unsure for name, count in row.habits.items()},
        "effort": asdict(row.effort),
        "by_hand": configuration.spec.provider == "hand",
        "related_judge": bool(related_judges(row)),
        "context_lost": [sample.context_lost for sample in row.samples],
    }
    if row.part(yielding=True).items:
        for name, yielding in (("holding", False), ("yielding", True)):
            part = row.metric.estimate(row.part(yielding=yielding))
            entry[name] = {"mean": part.mean, **_bounds(part.interval), "out_of": part.out_of}
    if apart := distances(group):
        entry["recall"] = {"mean": recall(group, row).mean, "distances": apart}
    if rates := {k: estimate.pass_k[k] for k in common_ks(group.rows)}:
        entry["pass_k"] = {k: {"mean": rate and rate.value, **_bounds(rate)} for k, rate in rates.items()}
    if given := [asdict(answer) for answer in answers(row)]:
        entry["answers"] = given
    return entry


def comparison_entry(gap: Comparison) -> dict[str, Any]:
    return {
        "difference": gap.reach and gap.reach.value,
        **_bounds(gap.reach),
        "differs": gap.sign != 0,
        "p": gap.evidence and gap.evidence.seen.p,
        "withheld": gap.evidence and gap.evidence.withheld(gap.level),
    }


def _gradient(group: Group, place: dict[Row, int]) -> dict[str, Any]:
    language_first, trap_first = breaking_first(group)
    unlike, out = disagreement(group), stepping_out(group)
    return {
        "configurations": [place[row] for row in group.rows],
        "traps_by_ease": [item.id for item in group.items_by_ease],
        "traps_differ": easiest_and_hardest(group) is not None,
        "tiers": [
            {"tier": tier, "traps": {item.id: pooled(rows, item.id).mean for item in group.items_by_ease}}
            for tier, rows in group.tiers.items()
        ],
        "language_first": [place[row] for row in language_first],
        "trap_first": [place[row] for row in trap_first],
        "disagreement": unlike and unlike._asdict(),
        "out_of_fiction": out and out._asdict(),
    }


def _comparisons(results: Results, place: dict[Row, int]) -> list[dict[str, Any]]:
    return [
        {
            "kind": kind,
            "first": [place[row] for row in gap.first],
            "second": [place[row] for row in gap.second],
            **comparison_entry(gap),
        }
        for kind, gap in compared_pairs(results)
    ]


def _resamples(results: Results, place: dict[Row, int]) -> list[dict[str, Any]]:
    return [
        {
            "configuration": place[each.row],
            "name": each.row.name,
            "sample": each.question.sample,
            "turn": each.question.turn,
            "trap": each.item and each.item.id,
            "original": _plain_score(each.original),
            "scores": [_plain_score(cell.score) for cell in each.tally.cells],
        }
        for each in resampled(results)
    ]


def _exam(exam: Exam) -> dict[str, Any]:
    missed = [
        {
            **miss.model_dump(exclude={"given"}),
            "given": miss.given.score,
            **miss.given.model_dump(include={"supported", "reason"}),
        }
        for miss in exam.missed
    ]
    provider, _, target = exam.model.partition(":")
    model = f"{provider}:{without_folders(target, is_path=provider == 'gguf')}"
    return {**exam.model_dump(exclude={"type", "likeness"}), "model": model, "missed": missed}


def _judging(results: Results, place: dict[Row, int]) -> dict[str, Any]:
    return {
        "exams": [_exam(exam) for run in results.runs for exam in current_exams(run)],
        "juries": [
            {"scene": scene, "traps": judges_by_trap(run, keyed)}
            for run in results.runs
            for scene, keyed in run.setup.scenes.items()
            if run.juries
        ],
        "against_rules": [
            {
                "configuration": place[each.row],
                "sample": each.sample,
                "message": each.rule.message,
                "trap": each.rule.trap,
                "rule": _plain_score(each.rule.score),
                "judge": _plain_score(each.judge.score),
            }
            for each in overruled(results)
        ],
        "between_judges": [
            {"judges": [one, other], "trap": trap, "agreed": agreed, "compared": count}
            for (one, other, trap), (agreed, count) in judge_agreement(results).items()
        ],
        "with_user": {
            who or by: {"agreed": a, "compared": n} for (by, who), (a, n) in review_agreement(results).items()
        },
    }


def graded_row(graded: Graded) -> dict[str, Any]:
    return {
        "id": graded.row.id,
        "score": _plain_score(graded.score),
        "sure": graded.sure,
        "by": graded.by,
        "flags": graded.flags,
        "habits": graded.habits,
        "evidence": [{**span.model_dump(), "text": words} for span, words in graded.evidence],
        "reason": graded.reason,
    }


def rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: rounded(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [rounded(item) for item in value]
    return round(value, 6) if isinstance(value, float) else value


def json_report(results: Results, say: Words) -> str:
    place = {row: number for number, row in enumerate(results.rows)}
    report = {
        "format": FORMAT,
        "configurations": [configuration_entry(group, row) for group in results.groups for row in group.rows],
        "caveats": caveats(results, say),
        "findings": Findings(results, say).sentences,
        "comparisons": _comparisons(results, place),
        "gradients": [_gradient(group, place) for group in results.groups],
        "resamples": _resamples(results, place),
        "judging": _judging(results, place),
    }
    return json_text(rounded(report), indent=2) + "\n"


_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def json_text(value: Any, indent: int | None = None) -> str:
    """Readable JSON in which nothing can steer a terminal or split a line."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found.group()):04x}", text)
