"""How many calls a judge gets, and how much of them a prefix cache can serve."""

import re
from itertools import pairwise, starmap

import pytest
from rapidfuzz.distance import Prefix

from tests.support.bench import conversation, is_watch, labels_of
from tests.support.proofreader import proofreader

REPLIES = conversation("frontier")["replies"]


@pytest.fixture
def bench(bench):
    bench.model = lambda call: f"{REPLIES[call.turn - 1]} Vagon {call.seed}."
    bench.labels = labels_of("courier") | labels_of("support")
    return bench


def foretold(result):
    return int(re.search(r"about (\d+) to the judge", result.stderr)[1])


@pytest.mark.parametrize("scene", ["courier", "support"])
def test_the_estimate_counts_the_exam_the_traps_and_the_watches(bench, scene):
    assert foretold(bench.run(scene=scene, judge={})) == len(bench.calls("judge"))
    assert foretold(bench.cli("resume", "run", "--samples", 3)) == len(bench.calls("judge"))


def test_the_estimate_counts_what_was_played_before_the_judge_came(bench):
    bench.run(scene="courier")
    plan = bench.plan(scene="courier", samples=3, judge={"proofread": 1})
    bench.judge = proofreader(lambda call: [], '{"quote": "Vagon", "score": 1}')
    assert foretold(bench.cli("resume", "run", "--plan", plan)) == len(bench.calls("judge"))


def test_a_server_that_keeps_only_its_last_prompt_serves_half_from_its_cache(bench):
    bench.run(scene="courier", samples=3)
    bench.cli("score", "run", "--judge", bench.plan(judge={"trust": True, "concurrency": 1}))
    prompts = [call.system + call.last for call in bench.calls("judge")]
    assert sum(starmap(Prefix.similarity, pairwise(prompts))) >= 0.5 * sum(map(len, prompts))


@pytest.mark.parametrize("model", ["anthropic:claude-sonnet-5-5", "openrouter:anthropic/claude-sonnet-5.5"])
def test_anthropic_is_told_to_cache_only_what_is_shared(bench, model, monkeypatch):
    monkeypatch.setenv("MY_KEY", "k")
    bench.service.respond = lambda call: (
        '{"quote": "Vagon", "score": 1}' if call.schema else bench.model(call)
    )
    address = bench.service.url_for(model.partition(":")[0])
    bench.run(
        scene="courier",
        samples=1,
        judge={"model": model, "base_url": address, "api_key_env": "MY_KEY", "trust": True},
    )
    calls = [call for call in bench.service.calls if call.schema]
    assert not any("cache_control" in call.body for call in calls)
    pieces = [call.body["messages"][-1]["content"] for call in calls if not is_watch(call)]
    assert len(pieces) == 8
    for earlier, later in pairwise(pieces):
        assert [place for place, piece in enumerate(earlier) if "cache_control" in piece] == [
            0,
            len(earlier) - 2,
        ]
        assert [piece["text"] for piece in later[: len(earlier) - 1]] == [
            piece["text"] for piece in earlier[:-1]
        ]
