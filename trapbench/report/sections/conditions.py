"""How the table was made: who judged, and under which settings it was played."""

from collections.abc import Iterator, Sequence

from trapbench.analysis.effort import total
from trapbench.analysis.judges import current_exams, judge_agreement, overruled, review_agreement
from trapbench.analysis.results import Results
from trapbench.analysis.rows import Row
from trapbench.core.records import Usage
from trapbench.core.text import one_line
from trapbench.core.wording import NOTHING, Words
from trapbench.report.document import Block, Bullets, Paragraph, Table, section
from trapbench.report.names import UNSURE, public_model
from trapbench.scoring.judge.exam import exam_sentence
from trapbench.scoring.judge.judge import judge_name
from trapbench.store.run import Run

MOST_DIFFERENCES = 50
LONGEST_REASON = 200


def review_sentences(results: Results, say: Words) -> Iterator[str]:
    for author, (agreed, count) in review_agreement(results).items():
        counts = {"agreed": agreed, "count": count}
        if author == "rule":
            yield say("The rules agreed with the user on {agreed} of {count} reviewed replies.", **counts)
        else:
            yield say("The judge agreed with the user on {agreed} of {count} reviewed replies.", **counts)


def _two_judges(results: Results, say: Words) -> list[Block]:
    rows = [
        [f"{judge_name(one)}, {judge_name(other)}", trap, f"{agreed}/{count}", say.percent(agreed / count)]
        for (one, other, trap), (agreed, count) in judge_agreement(results).items()
    ]
    columns = [say("Judges"), say("Trap"), say("Agreed"), say("Share")]
    return section(say("Two judges compared"), Table(columns, rows), level=3)


def _judge_against_rules(results: Results, say: Words) -> list[Block]:
    columns = [say("Configuration"), say("Sample"), say("Trap"), say("Rule"), say("Judge")]
    rows = [
        [
            results.full_label(each.row),
            str(each.sample),
            each.rule.trap,
            say.score(each.rule.score) + ("" if each.rule.sure else UNSURE),
            say.score(each.judge.score),
            one_line(each.judge.reason, LONGEST_REASON),
        ]
        for each in overruled(results)
    ]
    note = say("{mark} marks a rule's unsure guess.", mark=UNSURE)
    if (rest := len(rows) - MOST_DIFFERENCES) > 0:
        note += " " + say("Further differences, listed in the JSON report: {count}.", count=rest)
    table = Table([*columns, say("The judge's reason")], rows[:MOST_DIFFERENCES])
    return section(say("Where the judge and the rules differ"), table, Paragraph(note, aside=True), level=3)


def judging(results: Results, say: Words) -> list[Block]:
    exams = dict.fromkeys(exam_sentence(exam, say) for run in results.runs for exam in current_exams(run))
    said = Bullets([*exams, *review_sentences(results, say)])
    return section(say("Judging"), said, *_two_judges(results, say), *_judge_against_rules(results, say))


def _calls(usages: Sequence[Usage], say: Words) -> str:
    cost = say.money(total([usage.cost for usage in usages]))
    return say("Calls: {calls}; cost: {cost}.", calls=len(usages), cost=cost) if usages else ""


def _run_line(run: Run, say: Words) -> str:
    plan, manifest = run.setup.plan, run.manifest
    made = {"date": f"{manifest.created:%Y-%m-%d}", "version": manifest.version, "seed": manifest.seed}
    parts = [say("Run of {date}, trapbench {version}, seed {seed}.", **made)]
    by_judge: dict[str, list[Usage]] = {}
    for call in run.judge_usage:
        by_judge.setdefault(judge_name(call.judge), []).append(call.usage)
    if plan.judge:
        parts += [say("Judge: {model}.", model=public_model(plan.judge))]
        parts += [_calls(by_judge.pop(plan.judge.display_name, []), say)]
    elif not run.exams:
        parts += [say("No judge.")]
    for name, usages in by_judge.items():
        parts += [say("Earlier judge: {model}.", model=name), _calls(usages, say)]
    if plan.player:
        usages = [m.making.usage for m in run.messages.values() if m.role == "player" and m.making]
        parts += [say("Simulated customer: {model}.", model=public_model(plan.player)), _calls(usages, say)]
    return " ".join(filter(None, parts))


def _settings(row: Row, say: Words) -> tuple[str, ...]:
    spec, effort = row.configuration.spec, row.effort
    usual = say("default") if effort.calls else NOTHING
    sent = "; ".join(level or say("nothing") for level in effort.levels_sent) or NOTHING
    temperature = usual if effort.temperature is None else say.score(effort.temperature)
    return (
        row.label,
        public_model(spec),
        sent,
        temperature,
        str(spec.max_tokens or usual),
        str(len(row.samples)),
    )


def conditions(results: Results, say: Words) -> list[Block]:
    lines = [
        say(
            "Scene {scene}, key version {version} ({digest}).",
            scene=keyed.scene.id,
            version=keyed.key.version,
            digest=keyed.key.digest,
        )
        for keyed in results.scenes
    ]
    lines += [_run_line(run, say) for run in results.runs]
    columns = [say("Configuration"), say("Model"), say("Reasoning sent"), say("Temperature")]
    rows = list(dict.fromkeys(_settings(row, say) for row in results.rows))
    return section(say("Conditions"), Bullets(lines), Table([*columns, "max_tokens", say("Samples")], rows))
