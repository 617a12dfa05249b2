"""How the table was made: who judged, what it took, and under which settings."""

import re
from collections import Counter
from collections.abc import Iterator

from trapbench.core.model_spec import ModelSpec
from trapbench.core.text import one_line
from trapbench.report.caveats import exam_sentence, temperature_of
from trapbench.report.document import Block, Bullets, Paragraph, Table, section
from trapbench.report.effort import total
from trapbench.report.judges import current_exams, judge_agreement, overruled
from trapbench.report.results import Group, Results
from trapbench.report.wording import NOTHING, Words
from trapbench.scoring.judge.judge import judge_name
from trapbench.scoring.review import agreement_with_user
from trapbench.store.run import Run

MOST_DIFFERENCES = 50


def public_model(spec: ModelSpec) -> str:
    """A published report names a file, not the folders above it."""
    return "gguf:" + re.split(r"[/\\]", spec.target)[-1] if spec.provider == "gguf" else spec.model


def review_agreement(results: Results) -> dict[str, tuple[int, int]]:
    agreed: Counter[str] = Counter()
    compared: Counter[str] = Counter()
    for run in results.runs:
        for author, (same, count) in agreement_with_user(run).items():
            agreed[author] += same
            compared[author] += count
    return {author: (agreed[author], count) for author, count in compared.items()}


def review_sentences(results: Results, say: Words) -> Iterator[str]:
    for author, (agreed, count) in review_agreement(results).items():
        if author == "rule":
            yield say(
                "The rules agreed with the user on {agreed} of {count} reviewed replies.",
                agreed=agreed,
                count=count,
            )
        else:
            yield say(
                "The judge agreed with the user on {agreed} of {count} reviewed replies.",
                agreed=agreed,
                count=count,
            )


def judging_blocks(results: Results, say: Words) -> list[Block]:
    exams = dict.fromkeys(exam_sentence(exam, say) for run in results.runs for exam in current_exams(run))
    pairs = [
        [f"{judge_name(one)}, {judge_name(other)}", trap, f"{agreed}/{count}", say.percent(agreed / count)]
        for (one, other, trap), (agreed, count) in sorted(judge_agreement(results).items())
    ]
    differing = [
        [
            run.configurations[item.message.configuration].label,
            f"{item.trap} #{item.message.sample}",
            say.score(item.rule.score) + "?" * (not item.rule.sure),
            say.score(item.judge.score),
            one_line(item.judge.reason, 200),
        ]
        for run, item in overruled(results)
        if item.rule and item.judge
    ]
    columns = [
        say("Configuration"),
        say("Trap and sample"),
        say("Rule"),
        say("Judge"),
        say("The judge's reason"),
    ]
    rest = len(differing) - MOST_DIFFERENCES
    more = [Paragraph(say("And {count} more, which the JSON report lists.", count=rest), aside=True)] * (
        rest > 0
    )
    return [
        *section(say("Judging"), Bullets([*exams, *review_sentences(results, say)])),
        *section(
            say("Two judges compared"),
            Table([say("Judges"), say("Trap"), say("Agreed"), say("Share")], pairs),
            level=3,
        ),
        *section(
            say("Where the judge and the rules differ"),
            Table(columns, differing[:MOST_DIFFERENCES]),
            *more,
            level=3,
        ),
    ]


def effort_blocks(group: Group, say: Words) -> list[Block]:
    columns = [say("Configuration"), say("Calls"), say("Prompt tokens"), say("Output tokens"), say("Cost")]
    columns += [say("Seconds to first token"), say("Tokens a second")]
    rows = [
        [
            *(
                row.label,
                str(effort.calls),
                say.number(effort.prompt_tokens, 0),
                say.number(effort.output_tokens, 0),
            ),
            *(
                say.money(effort.cost),
                say.number(effort.first_token_seconds, 2),
                say.number(effort.tokens_a_second, 0),
            ),
        ]
        for row in group.rows
        if (effort := row.effort).calls
    ]
    return section(say("Cost and speed"), Table(columns, rows), level=3)


def _run_lines(run: Run, say: Words) -> Iterator[str]:
    plan, manifest = run.setup.plan, run.manifest
    yield say(
        "Run of {date}, trapbench {version}, seed {seed}.",
        date=f"{manifest.created:%Y-%m-%d}",
        version=manifest.version,
        seed=manifest.seed,
    )
    if plan.judge:
        cost = say.money(total([call.usage.cost for call in run.judge_usage]) if run.judge_usage else 0)
        yield say(
            "Judge: {model}; {calls} calls, cost {cost}.",
            model=public_model(plan.judge),
            calls=len(run.judge_usage),
            cost=cost,
        )
    else:
        yield say("Judge: none.")
    if plan.player:
        costs = [m.making.usage.cost for m in run.messages.values() if m.role == "player" and m.making]
        yield say(
            "Simulated customer: {model}; {calls} calls, cost {cost}.",
            model=public_model(plan.player),
            calls=len(costs),
            cost=say.money(total(costs)),
        )


def condition_blocks(results: Results, say: Words) -> list[Block]:
    lines = [
        say(
            "Scene {scene}, key version {version} ({digest}).",
            scene=stage.scene.id,
            version=stage.key.version,
            digest=stage.key.digest,
        )
        for stage in results.stages
    ]
    lines += [line for run in results.runs for line in _run_lines(run, say)]
    rows = []
    for row in results.rows:
        spec, temperature = row.configuration.spec, temperature_of(row)
        usual = say("default") if spec.is_called else NOTHING
        sent = "; ".join(level or say("nothing") for level in row.effort.levels_sent) or NOTHING
        sampling = (usual if temperature is None else say.score(temperature), str(spec.max_tokens or usual))
        rows.append((row.label, public_model(spec), sent, *sampling, str(len(row.samples))))
    columns = [
        say("Configuration"),
        say("Model"),
        say("Reasoning sent"),
        say("Temperature"),
        "max_tokens",
        say("Samples"),
    ]
    return section(
        say("Conditions"), Bullets(list(dict.fromkeys(lines))), Table(columns, list(dict.fromkeys(rows)))
    )
