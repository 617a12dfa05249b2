"""Which entries of several runs are one row, and which of their samples are one sample."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from trapbench.analysis.cells import Sample
from trapbench.core.model_spec import ModelSpec
from trapbench.models.identity import Identity
from trapbench.scoring.judge.families import is_served_as
from trapbench.store.run import Run


@dataclass
class _Pool:
    name: str
    identity: Identity
    served: set[str]
    """The models that the servers said were answering."""
    names: set[str] = field(default_factory=set)
    runs: set[Run] = field(default_factory=set)

    def takes(self, run: Run, identity: Identity, served: set[str]) -> bool:
        """Two entries of one run are two rows, even if they are alike."""
        is_other_model = (
            served
            and self.served
            and not any(is_served_as(a, b) or is_served_as(b, a) for a in served for b in self.served)
        )
        return identity == self.identity and run not in self.runs and not is_other_model


def _identity(run: Run, spec: ModelSpec) -> Identity:
    """A file is the same file wherever it lies."""
    facts, identity = run.facts.get(spec.stored_name), Identity.of(spec)
    return identity._replace(model=facts.sha256) if facts and facts.sha256 else identity


def _served(run: Run) -> dict[str, set[str]]:
    served: dict[str, set[str]] = {spec.display_name: set() for spec in run.setup.plan.models}
    for message in run.messages.values():
        configuration = run.configurations.get(message.configuration)
        if configuration and message.role == "model" and message.making and message.making.served_by.model:
            served[configuration.name].add(message.making.served_by.model)
    return served


def row_names(runs: Sequence[Run]) -> dict[tuple[Run, str], str]:
    """By run and entry. A row has its first entry's name, with a number if another row has that too."""
    pools: list[_Pool] = []
    names = {}
    for run in runs:
        served = _served(run) if len(runs) > 1 else {}
        # Where a run has several alike, namesakes find each other first.
        for spec in sorted(
            run.setup.plan.models, key=lambda spec: not any(spec.name in pool.names for pool in pools)
        ):
            name, identity = spec.display_name, _identity(run, spec)
            fitting = [pool for pool in pools if pool.takes(run, identity, served.get(name, set()))]
            pool = next((pool for pool in fitting if name in pool.names), fitting[0] if fitting else None)
            if pool is None:
                namesakes = sum(other.name.partition(" #")[0] == name for other in pools)
                pools.append(
                    pool := _Pool(f"{name} #{namesakes + 1}" if namesakes else name, identity, set())
                )
            pool.names.add(name)
            pool.runs.add(run)
            pool.served |= served.get(name, set())
            names[run, name] = pool.name
    return names


def _texts(sample: Sample) -> list[list[str]]:
    return [
        [said.text for said in sample.run.transcript(each) if not said.is_empty]
        for each in sample.conversations
    ]


def each_once(samples: list[Sample]) -> list[Sample]:
    """Runs with one seed send the same requests, and a server that obeys seeds gives the same replies.

    A chat may have been imported into two runs too. Of two such samples, the one that got further counts.
    """
    if len({sample.run for sample in samples}) == 1:
        return samples
    twins: dict[object, list[Sample]] = {}
    for sample in samples:
        origin = (sample.run.manifest.seed, sample.number) if sample.configuration.spec.is_called else None
        twins.setdefault(origin, []).append(sample)
    copies = set()
    for alike in twins.values():
        texts = {sample: _texts(sample) for sample in alike}
        alike.sort(key=lambda sample: -sum(map(len, texts[sample])))
        for place, sample in enumerate(alike):
            if any(
                other.run is not sample.run and _opens(texts[sample], texts[other]) for other in alike[:place]
            ):
                copies.add(sample)
    return [sample for sample in samples if sample not in copies]


def _opens(shorter: list[list[str]], longer: list[list[str]]) -> bool:
    return any(shorter) and all(own == other[: len(own)] for own, other in zip(shorter, longer, strict=True))
