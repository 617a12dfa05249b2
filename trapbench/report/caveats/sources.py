"""Caveats about who really answered."""

from collections import Counter
from collections.abc import Iterator, Sequence

from trapbench.analysis.results import Results
from trapbench.core.model_spec import ModelSpec, without_folders
from trapbench.core.records import Served
from trapbench.core.wording import Words
from trapbench.report.privacy import fit_to_publish
from trapbench.scoring.judge.families import is_served_as
from trapbench.scoring.judge.judge import judge_name
from trapbench.store.run import Run


def _about(name: str, spec: ModelSpec, served: Sequence[Served], run: Run, say: Words) -> Iterator[str]:
    def listed(counts: Counter[str]) -> str:
        return say.listed(f"{fit_to_publish(each, run, say)}: {count}" for each, count in counts.items())

    models = Counter(without_folders(each.model) for each in served if each.model)
    hosts = Counter(each.upstream for each in served if each.upstream)
    if len(models) > 1:
        yield say("{name} was answered by more than one model ({models}).", name=name, models=listed(models))
    elif models and not spec.is_local and not is_served_as(spec.target, model := next(iter(models))):
        asked, model = spec.public_model, fit_to_publish(model, run, say)
        yield say(
            "{name} asked for {asked}, but the server says that {model} answered.",
            name=name,
            asked=asked,
            model=model,
        )
    if len(hosts) > 1:
        yield say(
            "{name} was served by more than one upstream host ({hosts}).", name=name, hosts=listed(hosts)
        )
    if len({each.address for each in served if each.address}) > 1:
        yield say("The server of {name} moved to another address during the run.", name=name)


def of_rows(results: Results, say: Words) -> Iterator[str]:
    for row in results.rows:
        served = [message.making.served_by for _, message, _ in row.messages if message.making]
        yield from _about(results.full_label(row, say.text), row.configuration.spec, served, row.runs[0], say)


def of_judges(results: Results, say: Words) -> Iterator[str]:
    for run in results.runs:
        seated = run.juries[-1].judges if run.juries else ()
        for spec in run.setup.plan.panel:
            own = (
                call
                for call in run.judge_usage
                if call.judge in seated and judge_name(call.judge) == spec.display_name
            )
            name = say("The judge {judge}", judge=spec.display_name)
            yield from _about(name, spec, [call.served_by for call in own], run, say)
