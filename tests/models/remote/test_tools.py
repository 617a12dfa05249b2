import json

import pytest

from tests.support.fake_service import Answer, Fault, ToolUse
from tests.support.fake_service.asking import (
    HELLO,
    WEATHER,
    WIRES,
    as_history,
    ask,
    chunk,
    in_turn,
    raw_stream,
)
from trapbench.core.errors import ModelUnavailableError
from trapbench.core.model_spec import HTTP_PROVIDERS
from trapbench.models.protocol import ChatMessage

USES = (ToolUse("weather", '{"city": "České Budějovice"}'), ToolUse("weather", '{"city": "Brno"}'))


def results(reply):
    return [ChatMessage("tool", "Prší.", answers_call=call.id) for call in reply.tool_calls]


async def call_and_answer(model):
    first = await ask(model, tools=(WEATHER,), level="high")
    second = await ask(model, HELLO, as_history(first), *results(first), tools=(WEATHER,), level="high")
    return first, second


@pytest.mark.parametrize("provider", HTTP_PROVIDERS)
@pytest.mark.parametrize("text", ["", "Moment."])
async def test_parallel_calls_stream_in_and_their_results_go_back(service, connect, provider, text):
    service.respond = in_turn(Answer(text, "Zeptám se na počasí.", USES), "Všude prší.")
    first, second = await call_and_answer(connect(provider))
    assert [(call.name, call.arguments) for call in first.tool_calls] == [(u.name, u.arguments) for u in USES]
    assert len({call.id for call in first.tool_calls}) == 2
    assert (first.text, first.making.finish, second.text) == (text, "tool_calls", "Všude prší.")
    _, caller, *answers = service.calls[1].messages
    assert [json.loads(use.arguments)["city"] for use in caller.tool_calls] == ["České Budějovice", "Brno"]
    assert [(said.role, said.text) for said in answers] == [("tool", "Prší.")] * 2
    assert service.calls[1].tools == ["weather"]
    assert len(service.rejections) == (provider == "mistral")


@pytest.mark.parametrize(
    ("provider", "wanted"),
    [
        ("anthropic", '{"type": "thinking", "thinking": "I will look it up.", "signature": "signed-18"}'),
        ("openai", '"encrypted_content": "sealed"'),
        ("openrouter", '[{"type": "reasoning.text", "text": "I will look it up.", "index": 0}]'),
        ("deepseek", '"reasoning_content": "I will look it up."'),
        ("gemini", '"thought_signature": "signed"'),
        ("ollama", '"thinking": "I will look it up."'),
    ],
)
async def test_reasoning_goes_back_where_it_is_demanded(service, connect, provider, wanted):
    service.respond = in_turn(Answer("", "I will look it up.", USES), "Prší.")
    await call_and_answer(connect(provider))
    assert wanted in json.dumps(service.calls[1].body)


async def test_a_gateway_gets_reasoning_back_only_once_it_asks(service, connect):
    demand = Fault(400, "thinking is enabled but reasoning_content is missing in assistant tool call message")
    service.respond = in_turn(Answer("", "hm", USES), demand, "Prší.")
    _, second = await call_and_answer(connect())
    assert [call.body["messages"][2].get("reasoning_content") for call in service.calls[1:]] == [None, "hm"]
    assert second.making.level_sent == "effort high, thinking on"


async def test_a_stale_signature_is_left_out_without_lowering_the_level(service, connect):
    stale = Fault(400, "messages.1.content.0: Invalid `signature` in `thinking` block")
    service.respond = in_turn(Answer("", "hm", USES), stale, "Prší.")
    first, second = await call_and_answer(connect("anthropic"))
    assert "signature" not in json.dumps(service.calls[-1].body)
    assert second.making.level_sent == first.making.level_sent


@pytest.mark.parametrize("provider", ["server", "openai", "anthropic"])
@pytest.mark.parametrize("arguments", ['{"city": "Br', "[1]", '{"city": NaN}'])
async def test_a_malformed_call_is_kept_and_does_not_spoil_the_history(service, connect, provider, arguments):
    service.respond = in_turn(Answer(tool_calls=[ToolUse("weather", arguments)]), "Pardon.")
    first, second = await call_and_answer(connect(provider))
    assert (first.tool_calls[0].arguments, second.text) == (arguments, "Pardon.")
    assert service.calls[1].messages[1].tool_calls[0].arguments == "{}"


async def test_interleaved_calls_without_ids_or_arguments(service, connect):
    parts = [(0, {"name": "weather", "arguments": '{"a"'}), (1, {"name": "time"}), (0, {"arguments": ": 1}"})]
    events = [chunk(tool_calls=[{"index": index, "function": function}]) for index, function in parts]
    service.respond = lambda call: raw_stream(*events, chunk("stop"))
    calls = (await ask(connect(), tools=(WEATHER,))).tool_calls
    assert [(call.name, call.arguments) for call in calls] == [("weather", '{"a": 1}'), ("time", "{}")]
    assert len({call.id for call in calls}) == 2


@pytest.mark.parametrize("provider", WIRES)
async def test_a_model_without_tools_says_so(service, connect, provider):
    service.respond = lambda call: Fault(400, "registry.ollama.ai/library/kuryr does not support tools")
    with pytest.raises(ModelUnavailableError, match="cannot call tools"):
        await ask(connect(provider), tools=(WEATHER,))


async def test_tools_are_not_sent_to_a_server_that_would_ignore_them(service, connect):
    service.pages["/props"] = {"chat_template_caps": {"supports_tool_calls": False}}
    with pytest.raises(ModelUnavailableError, match="cannot call tools"):
        await ask(connect(), tools=(WEATHER,))
    assert not service.calls
