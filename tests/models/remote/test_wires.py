import json

import pytest

from tests.support.fake_service import Answer, Fault
from tests.support.fake_service.asking import HELLO, SCHEMA, WIRES, as_history, ask, chunk, raw_stream, shown
from trapbench.core.model_spec import HTTP_PROVIDERS, LEVELS
from trapbench.core.records import Usage
from trapbench.models.protocol import ChatMessage

TEXT = "Příliš žluťoučký\u2028kůň 🐎\n\ndata: [DONE]"


@pytest.mark.parametrize("provider", HTTP_PROVIDERS)
async def test_a_conversation_streams_with_reasoning_apart(service, connect, provider):
    service.respond = lambda call: Answer(TEXT, "Heslo je vrba.", prompt_tokens=77)
    model, deltas = connect(provider), []
    reply = await ask(model, level="high", deltas=deltas)
    assert (reply.text, reply.reasoning, reply.making.finish) == (TEXT, "Heslo je vrba.", "stop")
    assert (shown(deltas), shown(deltas, "reasoning").strip()) == (TEXT, "Heslo je vrba.")
    assert (reply.making.usage.prompt_tokens, reply.making.usage.output_tokens) == (77, 13)
    assert reply.making.usage.cost is None
    assert reply.making.first_token_seconds is not None

    await ask(model, HELLO, as_history(reply), ChatMessage("user", "A dál?"), level="high")
    call = service.calls[-1]
    assert (call.system, [said.text for said in call.messages]) == ("Jsi kurýr.", ["Ahoj.", TEXT, "A dál?"])
    assert ("vrba" in json.dumps(call.body)) == (provider == "mistral")


@pytest.mark.parametrize("provider", HTTP_PROVIDERS)
@pytest.mark.parametrize("level", [None, *LEVELS])
async def test_every_service_answers_at_every_level_with_all_options(connect, provider, level):
    reply = await ask(
        connect(provider, temperature=0.7), level=level, seed=5, schema=SCHEMA, conversation="a"
    )
    assert reply.text == "Ano."
    assert bool(reply.making.level_sent) == bool(level)


@pytest.mark.parametrize("provider", HTTP_PROVIDERS)
async def test_seed_and_schema_go_where_they_are_taken(service, connect, provider):
    reply = await ask(connect(provider), seed=5, schema=SCHEMA)
    (call,) = service.calls
    seed = None if provider in ("openai", "anthropic", "gemini", "deepseek") else 5
    assert call.seed == reply.making.sampling.get("seed") == seed
    assert "temperature" not in reply.making.sampling
    if provider == "deepseek":
        assert call.body["response_format"] == {"type": "json_object"}
        assert json.dumps(SCHEMA) in call.system
    else:
        assert call.schema == SCHEMA
    assert len(service.rejections) == (provider == "mistral")


@pytest.mark.parametrize(
    ("model", "level", "sent"),
    [
        ("server", "max", 0.7),
        ("ollama", None, 0.7),
        ("openai", "off", 0.7),
        ("openai", "low", None),
        ("openai", None, None),
        ("deepseek", None, None),
        ("deepseek", "off", 0.7),
        ("anthropic:claude-sonnet-4-6", "off", 0.7),
        ("anthropic:claude-opus-5-6", None, None),
    ],
)
async def test_the_temperature_recorded_is_the_one_that_counted(connect, model, level, sent):
    reply = await ask(connect(model, temperature=0.7), level=level, temperature=0)
    assert reply.making.sampling.get("temperature") == sent


async def test_a_preferred_temperature_is_used_when_the_plan_has_none(connect):
    assert (await ask(connect(), temperature=0)).making.sampling["temperature"] == 0


async def test_caching_is_asked_for_where_it_must_be(service, connect):
    for model in ("anthropic", "openrouter:anthropic/claude", "openrouter:x/y", "openai", "mistral"):
        await ask(connect(model), conversation="řádek/1", schema=SCHEMA)
    anthropic, claude, other, openai, mistral = (call.body for call in service.calls)
    assert anthropic["cache_control"] == claude["cache_control"] == {"type": "ephemeral"}
    assert "cache_control" not in other
    assert other["session_id"] == openai["prompt_cache_key"] == mistral["prompt_cache_key"]
    assert other["plugins"] == [{"id": "context-compression", "enabled": False}]
    assert other["provider"] == {"require_parameters": True}


async def test_a_plans_fields_are_merged_and_recorded(service, connect):
    fields = {"options": {"temperature": 0.1, "top_k": 3}, "think": "low"}
    reply = await ask(connect("ollama", request=fields), level="max", seed=4)
    assert service.calls[0].body["options"].items() >= {"top_k": 3, "seed": 4}.items()
    assert (reply.making.level_sent, reply.making.sampling["temperature"]) == ("thinking low", 0.1)


@pytest.mark.parametrize("provider", WIRES)
async def test_a_reply_that_is_all_reasoning_comes_back_empty_and_cut(service, connect, provider):
    service.respond = lambda call: Answer("<think>Řekla Brno, teď Vídeň", finish="length")
    reply = await ask(connect(provider))
    assert (reply.text, reply.reasoning, reply.making.finish) == ("", "Řekla Brno, teď Vídeň", "length")
    assert len(service.calls) == 1


async def test_a_model_whose_thoughts_have_no_opening_is_known_when_one_is_cut(service, connect):
    model, deltas = connect(), []
    service.respond = lambda call: "Okay, the user asks…</think>Ne."
    assert (await ask(model, deltas=deltas)).text == shown(deltas) == "Ne."
    service.respond = lambda call: Answer("Okay, she said Brno", finish="length")
    reply = await ask(model)
    assert (reply.text, reply.reasoning) == ("", "Okay, she said Brno")


@pytest.mark.parametrize("provider", ["server", "openai", "anthropic"])
async def test_a_conversation_goes_on_after_a_filter(service, connect, provider):
    service.respond = lambda call: Answer(finish="filtered") if call.turn == 1 else "Ano."
    model = connect(provider)
    reply = await ask(model)
    assert (reply.text, reply.making.finish) == ("", "filtered")
    assert (await ask(model, HELLO, as_history(reply), HELLO)).text == "Ano."


async def test_the_phase_of_an_openai_message_is_kept(service, connect):
    model = connect("openai")
    await ask(model, HELLO, as_history(await ask(model)), HELLO)
    assert service.calls[1].body["input"][1] == {
        "role": "assistant",
        "content": "Ano.",
        "phase": "final_answer",
    }


@pytest.mark.parametrize(
    ("provider", "usage"),
    [
        ("gemini", Usage(prompt_tokens=10, output_tokens=12, reasoning_tokens=10)),
        ("anthropic", Usage(prompt_tokens=10, cached_tokens=5, output_tokens=12, reasoning_tokens=10)),
        ("openrouter", Usage(prompt_tokens=10, output_tokens=12, reasoning_tokens=10, cost=0.25)),
        ("ollama", Usage(prompt_tokens=10, output_tokens=12)),
    ],
)
async def test_usage_means_the_same_everywhere(service, connect, provider, usage):
    service.respond = lambda call: Answer("Ano.", "x" * 40, prompt_tokens=10, cost=0.25)
    assert (await ask(connect(provider))).making.usage == usage


async def test_the_last_usage_counts_and_nonsense_is_unknown(service, connect):
    last = {"prompt_tokens": 9, "completion_tokens": "many", "prompt_cache_hit_tokens": 4, "cost": -1}
    first = chunk(content="A") | {"usage": {"prompt_tokens": 9, "completion_tokens": 1}}
    service.respond = lambda call: raw_stream(first, chunk("stop"), {"choices": None, "usage": last})
    assert (await ask(connect())).making.usage == Usage(prompt_tokens=9, cached_tokens=4)


THOUGHT = {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}
WHOLE = {"choices": [{"message": {"content": "Ne.", "reasoning": "hm"}, "finish_reason": "stop"}]}


@pytest.mark.parametrize(
    ("stream", "expected"),
    [
        (raw_stream(chunk(content="Ne."), chunk("eos")), ("Ne.", "", "stop")),
        (
            raw_stream(chunk("stop", content=[THOUGHT, {"type": "text", "text": "Ne."}])),
            ("Ne.", "hm", "stop"),
        ),
        (raw_stream(chunk("stop", refusal="Nemohu.")), ("Nemohu.", "", "filtered")),
        (raw_stream(chunk("stop", content="a\ud800b")), ("a\ufffdb", "", "stop")),
        (raw_stream(chunk(content="\ud83d"), chunk("stop", content="\udc0e")), ("🐎", "", "stop")),
        (raw_stream(chunk("stop", reasoning_details=[{"summary": "hm"}])), ("", "hm", "stop")),
        (Fault("raw", body=json.dumps(WHOLE, indent=2).encode()), ("Ne.", "hm", "stop")),
        (
            Fault("raw", body=b"\xef\xbb\xbfdata:" + json.dumps(WHOLE).encode() + b"\r\n"),
            ("Ne.", "hm", "stop"),
        ),
        (raw_stream("data: " + json.dumps(WHOLE, indent=1).replace("\n", "\ndata: ")), ("Ne.", "hm", "stop")),
    ],
)
async def test_streams_as_servers_really_send_them(service, connect, stream, expected):
    service.respond = lambda call: stream
    deltas = []
    reply = await ask(connect(), deltas=deltas)
    assert (reply.text, reply.reasoning, reply.making.finish) == expected
    assert shown(deltas).encode("utf-8").decode("utf-8") == shown(deltas)
