"""What is left to do in a run, in calls, hosts, money and time. Rough by nature, and labelled so."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from trapbench.core.model_spec import Level, ModelSpec
from trapbench.core.records import Facts, Usage
from trapbench.core.setup import Configuration, Setup, Slot
from trapbench.core.wording import dollars
from trapbench.engine.pricing import cost_of, price_of
from trapbench.scoring.judge.exam import exam_cases
from trapbench.store.run import Run

CHARACTERS_A_TOKEN = 2.5
REPLY_TOKENS = 250
REASONING_TOKENS: dict[Level | None, int] = {
    None: 300,
    "off": 0,
    "low": 200,
    "medium": 600,
    "high": 1500,
    "max": 3000,
}
JUDGE_CALL = Usage(prompt_tokens=3000, output_tokens=300)
DESK_AGENT_CALLS, DESK_AGENT_PROMPT = 14, 7000
DESK_CUSTOMER_CALLS, DESK_CUSTOMER_CALL = 7, Usage(prompt_tokens=1200, output_tokens=100)
SERVICE_TOKENS_A_SECOND, LOCAL_TOKENS_A_SECOND = 60, 25
"""For a service, in each conversation; for a local model on a CPU, in all of them together."""


@dataclass(frozen=True)
class Estimate:
    calls: int
    judge_calls: int
    hosts: tuple[str, ...]
    cost: float
    """Of the models whose price is known."""
    unpriced: tuple[str, ...]
    seconds: float
    at_desk: bool

    @property
    def work_line(self) -> str:
        calls = f"{'About ' if self.at_desk else ''}{self.calls} calls"
        if self.judge_calls:
            calls += f" and about {self.judge_calls} to the judge"
        return f"{calls}. Hosts: {', '.join(self.hosts) or 'none'}."

    @property
    def cost_text(self) -> str:
        if not self.unpriced:
            return f"about {dollars(self.cost)}" if self.cost else "nothing"
        unknown = f"unknown for {', '.join(self.unpriced)}"
        return f"about {dollars(self.cost)}, and {unknown}" if self.cost else unknown


def estimate(setup: Setup, facts: Mapping[str, Facts], run: Run | None = None) -> Estimate:
    """`facts` is by name, the judge's and the player's included. With a run, only what it lacks counts."""
    plan = setup.plan
    rows = run.configurations.values() if run else setup.configurations()
    calls: dict[str, Counter[Usage]] = defaultdict(Counter)
    local_tokens, longest, judge_calls = 0, 0, 0
    specs: dict[str, ModelSpec] = {}
    for row in (row for row in rows if row.spec.is_called):
        slots = [slot for slot in row.slots if not (run and run.is_played(slot))]
        usages: Counter[Usage] = Counter()
        for turn, count in Counter(slot.turn for slot in slots).items():
            usages[_usual_call(row, turn)] += count * (DESK_AGENT_CALLS if row.scene.desk else 1)
        specs[row.name] = row.spec
        calls[row.name] += usages
        tokens = sum((usage.output_tokens or 0) * count for usage, count in usages.items())
        local_tokens += tokens * row.spec.is_local
        longest = max(longest, tokens // max(len({slot.sample for slot in slots}) * len(row.threads), 1))
        judge_calls += _judge_calls(setup, row, slots) if plan.judge else 0
        if row.scene.desk and plan.player:
            specs["the player"] = plan.player
            calls["the player"][DESK_CUSTOMER_CALL] += DESK_CUSTOMER_CALLS * len(slots)
    played = sum(usages.total() for usages in calls.values())
    if plan.judge:
        judge_calls += 0 if plan.judge.trust else _exam_calls(setup, run)
        specs["the judge"], calls["the judge"] = plan.judge, Counter({JUDGE_CALL: judge_calls})
        local_tokens += judge_calls * (JUDGE_CALL.output_tokens or 0) * plan.judge.is_local
    called = {name: spec for name, spec in specs.items() if calls[name].total()}
    prices = {name: price_of(spec, facts.get(spec.display_name)) for name, spec in called.items()}
    return Estimate(
        calls=played,
        judge_calls=judge_calls,
        hosts=tuple(dict.fromkeys(host for spec in called.values() if (host := _host(spec)))),
        cost=sum(
            (cost_of(usage, prices[name]) or 0) * count
            for name in called
            for usage, count in calls[name].items()
        ),
        unpriced=tuple(name for name, price in prices.items() if price is None),
        seconds=max(local_tokens / LOCAL_TOKENS_A_SECOND, longest / SERVICE_TOKENS_A_SECOND),
        at_desk=plan.player is not None,
    )


def _usual_call(row: Configuration, turn: str) -> Usage:
    reply = min(REPLY_TOKENS, row.spec.max_tokens or REPLY_TOKENS)
    output = reply + (0 if row.cannot_reason else REASONING_TOKENS[row.level])
    if row.scene.desk:
        return Usage(prompt_tokens=DESK_AGENT_PROMPT, output_tokens=output)
    path = row.scene.paths[turn]
    characters = len(row.scene.prompts[row.prompt]) + sum(len(said.text) for said in path)
    return Usage(
        prompt_tokens=int(characters / CHARACTERS_A_TOKEN) + reply * (len(path) - 1), output_tokens=output
    )


def _judge_calls(setup: Setup, row: Configuration, slots: list[Slot]) -> int:
    judge = setup.plan.judge
    assert judge is not None
    proofread = sum(judge.proofread >= max(slot.sample, 1) for slot in slots)
    if row.scene.desk:
        return len(slots) // 3 + proofread * DESK_CUSTOMER_CALLS
    read = Counter(
        trap.turn for trap in row.key.traps if trap.kind != "binary" or (judge.read_all and trap.rules)
    )
    return sum(read[slot.turn] for slot in slots) + proofread


def _exam_calls(setup: Setup, run: Run | None) -> int:
    examined = {exam.key for exam in run.exams.values()} if run else set()
    return sum(len(exam_cases(keyed)) for keyed in setup.scenes.values() if keyed.key.digest not in examined)


def _host(spec: ModelSpec) -> str | None:
    if spec.is_local:
        return "huggingface.co (for the download)" if spec.provider == "hf" else None
    from trapbench.models.remote.catalog import host_of

    return host_of(spec)
