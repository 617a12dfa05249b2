import pytest

from tests.support.fake_service import Fault
from tests.support.fake_service.asking import SCHEMA, ask, in_turn
from trapbench.core.errors import CallFailedError
from trapbench.models.protocol import ChatMessage, Workload


@pytest.mark.parametrize(
    ("model", "level", "sent"),
    [
        ("openai:gpt-6-astra", "max", "effort max"),
        ("openai:gpt-6-astra", "off", "effort low"),
        ("openai:gpt-5.5", "max", "effort xhigh"),
        ("openai:gpt-5.1", "max", "effort high"),
        ("openai:gpt-5.1", "off", "effort none"),
        ("openai:gpt-4.1", "max", ""),
        ("anthropic:claude-opus-5-6", "max", "effort max, thinking adaptive"),
        ("anthropic:claude-opus-5-6", "off", "effort low, thinking adaptive"),
        ("anthropic:claude-sonnet-5-5", "off", "thinking between_tools"),
        ("anthropic:claude-haiku-4-5", "low", "thinking enabled, budget 2048"),
        ("anthropic:claude-haiku-4-5", "max", "thinking enabled, budget 48000"),
        ("anthropic:claude-haiku-4-5", "off", "thinking disabled"),
        ("openrouter:google/gemini-3.8-flash", "off", "effort minimal"),
        ("gemini:gemini-4-neon", "max", "effort xhigh"),
        ("gemini:gemini-3.8-flash", "max", "effort high"),
        ("gemini:gemini-3.8-flash", "off", "effort low"),
        ("gemini:gemma-4", "low", "effort minimal"),
        ("deepseek", "medium", "effort high, thinking enabled"),
        ("deepseek", "max", "effort max, thinking enabled"),
        ("deepseek", "off", "thinking disabled"),
        ("mistral:mistral-small", "low", "effort high"),
        ("mistral:mistral-small", "max", "effort high"),
        ("mistral:mistral-large", "low", "effort low"),
        ("lmstudio", "max", "effort xhigh"),
        ("ollama", "off", "thinking off"),
        ("ollama:smol", "max", ""),
        ("einfra", "off", "effort none, thinking off"),
        ("server", "low", "effort low, thinking on"),
    ],
)
async def test_the_nearest_level_is_found_recorded_and_remembered(service, connect, model, level, sent):
    model = connect(model)
    assert (await ask(model, level=level)).making.level_sent == sent
    rejections = len(service.rejections)
    assert (await ask(model, level=level)).making.level_sent == sent
    assert len(service.rejections) == rejections


async def test_levels_that_come_out_the_same_are_the_same_request(service, connect):
    model = connect("mistral:mistral-small")
    await ask(model, level="low")
    await ask(model, level="max")
    assert service.calls[0].body == service.calls[1].body


def rejecting(field, message, status=400):
    return lambda call: Fault(status, message) if field in call.body else "Ano."


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("seed", "Unrecognized request argument supplied: seed"),
        ("stream_options", "body.stream_options: Extra inputs are not permitted"),
        ("temperature", "Unsupported value: 'temperature' is not allowed with reasoning."),
        ("chat_template_kwargs", "Unknown parameter: 'chat_template_kwargs'."),
        ("reasoning_effort", "unknown field `reasoning_effort`, expected one of `seed`, `temperature`"),
        ("reasoning_effort", "seed-oss takes no reasoning_effort"),
        ("response_format", "response_format json_schema is not supported"),
        ("max_tokens", "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."),
    ],
)
async def test_only_the_rejected_field_is_given_up(service, connect, field, message):
    service.respond = rejecting(field, message)
    await ask(connect("server:seed-oss", temperature=1), level="low", seed=1, schema=SCHEMA)
    first, *_, last = service.calls
    assert first.body.keys() - last.body.keys() == {field}
    assert ('"score"' in last.system) == (field == "response_format")
    assert ("max_completion_tokens" in last.body) == (field == "max_tokens")


async def test_a_model_that_cannot_think_is_not_recorded_as_thinking(service, connect):
    service.respond = rejecting("reasoning_effort", '"kuryr" does not support thinking')
    assert (await ask(connect(), level="max")).making.level_sent == ""
    assert len(service.calls) == 2


async def test_a_rejected_system_role_moves_into_the_first_message(service, connect):
    objection = Fault(500, "Jinja Exception: System role not supported")
    service.respond = lambda call: objection if call.system else "Ano."
    await ask(connect())
    assert service.answered[0].last == "Jsi kurýr.\n\nAhoj."


async def test_a_concession_that_did_not_help_is_forgotten(service, connect):
    model = connect()
    service.respond = lambda call: Fault(400, "I think this request is odd")
    with pytest.raises(CallFailedError, match=r"rejected the request.*I think this request is odd"):
        await ask(model, level="max")
    service.respond = lambda call: "Ano."
    assert (await ask(model, level="max")).making.level_sent == "effort max, thinking on"


async def test_openrouter_may_route_without_requiring_every_parameter(service, connect):
    service.respond = rejecting(
        "provider", "No endpoints found that can handle the requested parameters.", 404
    )
    await ask(connect("openrouter"), schema=SCHEMA)
    assert service.answered[0].schema == SCHEMA


@pytest.mark.parametrize(
    ("model", "fields", "level", "cap"),
    [
        ("server", {}, "off", 600),
        ("server", {}, None, 600 + 16_384),
        ("server", {}, "low", 600 + 8192),
        ("server", {}, "max", 600 + 62_000),
        ("server", {"reasoning_tokens": 50}, "max", 650),
        ("anthropic:claude-haiku-4-5", {"reasoning_tokens": 50}, "low", 600 + 1024),
        ("anthropic:claude-haiku-4-5", {"reasoning_tokens": 90_000}, "low", 64_000),
        ("openrouter", {"reasoning_tokens": 50}, "medium", 1200),
    ],
)
async def test_room_for_reasoning_is_added_to_the_cap(connect, model, fields, level, cap):
    reply = await ask(connect(model, max_tokens=600, **fields), level=level)
    assert reply.making.sampling["max_tokens"] == cap


async def test_a_ceiling_on_the_cap_is_learnt_without_lowering_the_level(service, connect):
    service.respond = in_turn(Fault(400, "Invalid max_tokens value, the valid range is [1, 8192]"), "Ano.")
    model = connect()
    for _ in range(2):
        making = (await ask(model, level="max")).making
        assert (making.sampling["max_tokens"], making.level_sent) == (8192, "effort max, thinking on")


async def test_the_room_shrinks_to_fit_a_context_that_counts_the_cap(service, connect):
    full = Fault(400, "'max_tokens' is too large. This model's maximum context length is 4096 tokens.")
    service.respond = lambda call: full if call.body["max_tokens"] + len(call.last) > 4096 else "Ano."
    model = connect()
    assert 1000 < (await ask(model, level="max")).making.sampling["max_tokens"] < 4096
    with pytest.raises(CallFailedError, match="raise the server's context"):
        await ask(model, ChatMessage("user", "a" * 3500), level="max")


async def test_ollama_gets_one_context_that_holds_the_whole_scene(service, connect):
    model = connect("ollama", Workload(fixed_text="slovo " * 5000, replies=10, levels=("off", "max")))
    await ask(model, level="off")
    await ask(model, level="max")
    await ask(connect("ollama", context=5000))
    off, most, planned = (call.body["options"] for call in service.calls)
    assert off["num_ctx"] == most["num_ctx"] > 12_000 + 10_000 + 16_000
    assert planned["num_predict"] < planned["num_ctx"] == 5000
