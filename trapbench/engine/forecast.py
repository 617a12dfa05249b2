"""What is left to do in a run, in calls, hosts, money and time. Rough by nature, and labelled so."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from trapbench.core.layout import Size
from trapbench.core.model_spec import Level, ModelSpec
from trapbench.core.records import Facts, Usage
from trapbench.core.setup import Configuration, Setup
from trapbench.core.wording import say
from trapbench.engine.budget import cost_of, price_of
from trapbench.engine.judge_forecast import REPLY_TOKENS, JudgeForecast
from trapbench.models.protocol import Workload
from trapbench.store.run import Run

REASONING_TOKENS: dict[Level | None, int] = {
    None: 300,
    "off": 0,
    "low": 200,
    "medium": 600,
    "high": 1500,
    "max": 3000,
}
VERDICT_TOKENS = 100
PLAYER_CALL = Usage(prompt_tokens=1200, output_tokens=100)
SERVICE_TOKENS_A_SECOND, LOCAL_TOKENS_A_SECOND = 60, 25
"""For a service, in each conversation; for a local model on a CPU, in all of them together."""
AT_ONCE = {"ollama": 4, "lmstudio": 4}
"""These serve a few requests and queue the rest, where they would look stalled."""
USUAL_AT_ONCE = 64


@dataclass(frozen=True)
class Estimate:
    calls: int
    judge_calls: int
    prompt_tokens: int
    """Of all calls, the judges' too."""
    hosts: tuple[str, ...]
    cost: float
    """Of the models whose price is known."""
    unpriced: tuple[str, ...]
    seconds: float
    is_exact: bool
    """The number of calls is, unless a simulated player decides it."""

    @property
    def work_line(self) -> str:
        calls = (
            say("{calls} calls", calls=self.calls)
            if self.is_exact
            else say("About {calls} calls", calls=self.calls)
        )
        if self.judge_calls:
            calls = say("{calls} and about {judged} to the judge", calls=calls, judged=self.judge_calls)
        return f"{calls}. {hosts_line(self.hosts)}"

    @property
    def cost_text(self) -> str:
        if not self.unpriced:
            return say("about {cost}", cost=say.money(self.cost)) if self.cost else say("nothing")
        unknown = say("unknown for {names}", names=", ".join(self.unpriced))
        return (
            say("about {cost}, and {unknown}", cost=say.money(self.cost), unknown=unknown)
            if self.cost
            else unknown
        )


def hosts_line(hosts: Sequence[str]) -> str:
    return say("Hosts: {hosts}.", hosts=", ".join(hosts)) if hosts else say("Hosts: none.")


def estimate(setup: Setup, facts: Mapping[str, Facts], run: Run | None = None) -> Estimate:
    """`facts` is by name, the judge's and the player's included. With a run, only what it lacks counts."""
    plan = setup.plan
    calls: dict[str, Counter[Usage]] = defaultdict(Counter)
    local_tokens, longest = 0, 0
    judges = JudgeForecast(setup, run)
    specs: dict[str, ModelSpec] = {}
    for configuration in run.configurations.values() if run else setup.configurations():
        if not configuration.spec.is_open:
            continue
        slots = [slot for slot in configuration.slots if not (run and run.is_played(slot))]
        sizes = {slot: configuration.layout.size(slot.turn, configuration.prompt) for slot in slots}
        usages: Counter[Usage] = Counter()
        for size, count in Counter(sizes.values()).items():
            usages[_usual_call(configuration, size)] += count * size.calls
        specs[configuration.name] = configuration.spec
        calls[configuration.name] += usages
        tokens = sum((usage.output_tokens or 0) * count for usage, count in usages.items())
        if configuration.spec.is_local:
            local_tokens += tokens
        conversations = len({slot.sample for slot in slots}) * len(configuration.layout.threads)
        longest = max(longest, tokens // max(conversations, 1))
        if plan.player:
            specs[player := say("the player")] = plan.player
            calls[player][PLAYER_CALL] += sum(size.player_calls for size in sizes.values())
    played = sum(usages.total() for usages in calls.values())
    for judge in plan.panel:
        name = (
            say("the judge") if len(plan.panel) == 1 else say("the judge {judge}", judge=judge.display_name)
        )
        known, asked = facts.get(judge.display_name), judges.calls[judge.display_name]
        answer = VERDICT_TOKENS + (0 if known and known.reasons is False else REASONING_TOKENS[judge.level])
        specs[name] = judge
        calls[name].update(
            {Usage(prompt_tokens=size, output_tokens=answer): count for size, count in asked.items()}
        )
        if judge.is_local:
            local_tokens += answer * asked.total()
    called = {name: spec for name, spec in specs.items() if calls[name].total()}
    prices = {name: price_of(spec, facts.get(spec.display_name)) for name, spec in called.items()}
    return Estimate(
        calls=played,
        judge_calls=sum(sizes.total() for sizes in judges.calls.values()),
        prompt_tokens=sum(
            (usage.prompt_tokens or 0) * n for own in calls.values() for usage, n in own.items()
        ),
        hosts=hosts_of(called.values()),
        cost=sum(
            (cost_of(usage, prices[name]) or 0) * count
            for name in called
            for usage, count in calls[name].items()
        ),
        unpriced=tuple(name for name, price in prices.items() if price is None),
        seconds=max(local_tokens / LOCAL_TOKENS_A_SECOND, longest / SERVICE_TOKENS_A_SECOND),
        is_exact=plan.player is None,
    )


def padding_lines(setup: Setup, facts: Mapping[str, Facts]) -> list[str]:
    """What each distance would take by itself. Every turn sends all earlier ones again."""
    lines = []
    for padding in sorted({0, *setup.plan.padding}) if any(setup.plan.padding) else ():
        work = estimate(setup.with_plan(padding=(padding,)), facts)
        heading = (
            say("With {turns} neutral turns", turns=padding) if padding else say("With no neutral turns")
        )
        tokens = say.number(round(work.prompt_tokens, -3), 0)
        lines.append(
            say(
                "{heading}: {calls} calls, about {tokens} prompt tokens. Cost: {cost}.",
                heading=heading,
                calls=work.calls,
                tokens=tokens,
                cost=work.cost_text,
            )
        )
    return lines


def _usual_call(configuration: Configuration, size: Size) -> Usage:
    reply = min(REPLY_TOKENS, configuration.spec.max_tokens or REPLY_TOKENS)
    reasoning = 0 if configuration.cannot_reason else REASONING_TOKENS[configuration.level]
    return Usage(
        prompt_tokens=size.prompt_tokens + reply * size.earlier_replies, output_tokens=reply + reasoning
    )


def hosts_of(specs: Iterable[ModelSpec]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_host, specs))))


def _host(spec: ModelSpec) -> str | None:
    if spec.is_local:
        return say("huggingface.co (for the download)") if spec.provider == "hf" else None
    from trapbench.models.remote.catalog import host_of

    return host_of(spec)


def at_once(configuration: Configuration) -> int:
    spec = configuration.spec
    return spec.concurrency or AT_ONCE.get(spec.provider, USUAL_AT_ONCE)


def workload_of(
    configurations: Sequence[Configuration], fixed_text: str = "", resamples: int = 0
) -> Workload:
    """What one model will be asked. `fixed_text` is what its worlds add to the prompt."""
    texts = []
    for each in configurations:
        turns = ("\n".join(turn.text for turn in each.scene.paths[last]) for last in each.scene.endings)
        texts.append(f"{each.scene.premise(each.prompt)}\n{max(turns, key=len, default=fixed_text)}")
    return Workload(
        sum(min(at_once(each), max(len(each.conversations), resamples)) for each in configurations),
        max(texts, key=len),
        max(each.layout.most_replies for each in configurations),
        tuple(dict.fromkeys(each.level for each in configurations)),
        has_tools=any("player" in each.layout.plan_fields for each in configurations),
    )
