"""Under which settings the table was played."""

from collections.abc import Sequence

from trapbench.analysis.effort import total
from trapbench.analysis.results import Results
from trapbench.analysis.rows import Row
from trapbench.core.limits import MAX_LAYERS
from trapbench.core.records import Engine, Usage
from trapbench.core.wording import NOTHING, Words
from trapbench.models.samplers import samplers_of
from trapbench.report.document import Block, Bullets, Table, section
from trapbench.report.names import scene_title
from trapbench.scoring.judge.judge import judge_name
from trapbench.store.run import Run


def _calls(usages: Sequence[Usage], say: Words) -> str:
    cost = say.money(total([usage.cost for usage in usages]))
    return say("Calls: {calls}; cost: {cost}.", calls=len(usages), cost=cost) if usages else ""


def _run_line(run: Run, say: Words) -> str:
    plan, manifest = run.setup.plan, run.manifest
    made = {"date": say.date(manifest.created), "version": manifest.version, "seed": manifest.seed}
    parts = [say("Run of {date}, trapbench {version}, seed {seed}.", **made)]
    by_judge: dict[str, list[Usage]] = {}
    for call in run.judge_usage:
        by_judge.setdefault(judge_name(call.judge), []).append(call.usage)
    for judge in plan.panel:
        parts += [
            say("Judge: {model}.", model=judge.public_model),
            _calls(by_judge.pop(judge.display_name, []), say),
        ]
    if not (plan.panel or run.exams):
        parts += [say("No judge.")]
    for name, usages in by_judge.items():
        parts += [say("Earlier judge: {model}.", model=name), _calls(usages, say)]
    if plan.player:
        usages = [m.making.usage for m in run.messages.values() if m.role == "player" and m.making]
        parts += [say("Simulated customer: {model}.", model=plan.player.public_model), _calls(usages, say)]
    if run.charged:
        parts += [
            say("Lost attempts and calls with no usage cost about {cost} more.", cost=say.money(run.charged))
        ]
    return " ".join(filter(None, parts))


def _engine(engine: Engine, say: Words) -> str:
    if engine.gpu_layers is None:
        offload = say("offload not known")
    elif engine.gpu_layers:
        offload = say("{count} of {all} layers on the GPU", count=engine.gpu_layers, all=engine.layers)
        if engine.gpu_bytes:
            offload += " " + say("({size} GB of weights)", size=say.score(round(engine.gpu_bytes / 1e9, 1)))
    else:
        offload = say("on the CPU")
    experts = "all" if engine.cpu_experts == MAX_LAYERS else engine.cpu_experts
    planned = {"cache_type": engine.cache_type, "cpu_experts": experts}
    fields = (f"{name} {value}" for name, value in planned.items() if value)
    return ", ".join([f"{engine.name} {engine.version or ''}".strip(), offload, *fields])


def _engine_lines(rows: Sequence[Row], say: Words) -> list[str]:
    names: dict[str, dict[str, None]] = {}
    for row in rows:
        for engine in row.engines:
            names.setdefault(_engine(engine, say), {})[row.name] = None
    return [
        say("The engine of {rows}: {engine}.", rows=say.listed(own), engine=engine)
        for engine, own in names.items()
    ]


def _settings(row: Row, say: Words) -> tuple[str, ...]:
    spec, effort = row.configuration.spec, row.effort
    usual = say("default") if effort.calls else NOTHING
    sent = (
        "; ".join(
            ", ".join(map(say.text, level.split(", "))) or say("nothing") for level in effort.levels_sent
        )
        or NOTHING
    )
    temperature = usual if effort.temperature is None else say.score(effort.temperature)
    samplers = (f"{name} {say.score(value)}" for name, value in samplers_of(spec).items())
    return (
        row.label,
        f"{spec.public_model} (sha256:{row.sha256[:12]})" if row.sha256 else spec.public_model,
        sent,
        "; ".join([temperature, *samplers]),
        str(spec.max_tokens or usual),
        str(len(row.samples)),
    )


def conditions(results: Results, say: Words) -> list[Block]:
    lines = [
        say(
            "Scene {scene}, key version {version} ({digest}).",
            scene=say.quoted(scene_title(keyed.scene, say)),
            version=keyed.key.version,
            digest=keyed.key.digest,
        )
        for run in results.runs
        for keyed in run.setup.scenes.values()
    ]
    lines = [*dict.fromkeys(lines)] + [_run_line(run, say) for run in results.runs]
    lines += _engine_lines(results.rows, say)
    columns = [say("Configuration"), say("Model"), say("Reasoning sent"), say("Temperature")]
    rows = list(dict.fromkeys(_settings(row, say) for row in results.rows))
    return section(say("Conditions"), Bullets(lines), Table([*columns, "max_tokens", say("Samples")], rows))
