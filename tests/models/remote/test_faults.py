import asyncio
import socket
import time
from email.utils import formatdate

import pytest

from tests.support.fake_service import PASSING_FAULTS, Answer, Fault
from tests.support.fake_service.asking import WIRES, ask, chunk, in_turn, raw_stream, shown
from trapbench.core.errors import CallFailedError, ModelUnavailableError
from trapbench.core.limits import MAX_REPLY_CHARACTERS
from trapbench.models.remote import attempt, faults, retries


def error(status, headers=None, **fields):
    return Fault(status, headers=headers or {}, body={"error": {"message": "No.", **fields}})


@pytest.mark.parametrize("provider", WIRES)
@pytest.mark.parametrize("kind", [*PASSING_FAULTS, "stall", "pings"])
async def test_a_passing_fault_leaves_no_trace_in_the_reply(service, connect, provider, kind):
    service.respond = in_turn(Fault(kind), "Ano.")
    deltas = []
    reply = await ask(connect(provider, timeout=0.3 if kind in ("stall", "pings") else None), deltas=deltas)
    assert reply.text == shown(deltas) == "Ano."


@pytest.mark.parametrize(
    "fault",
    [
        raw_stream(chunk(content="Půl"), "data: [DONE]"),
        raw_stream(chunk(content="Půl"), chunk("error")),
        raw_stream(chunk(content="Půl"), chunk("insufficient_system_resource")),
        raw_stream(chunk(content="Půl"), 'error: {"message": "slot"}', chunk("stop")),
        raw_stream({"object": "error", "message": "x", "code": 400}, chunk("stop")),
        raw_stream({"choices": [{"error": {"message": "x"}, "finish_reason": "stop"}]}),
        raw_stream(chunk("stop", content=7)),
        raw_stream([1, 2]),
        Fault("raw", body=b""),
        Fault(502, body=b"<html><h1>Bad Gateway</h1></html>"),
        Fault(500, "The content filter is down"),
        error(400, {"x-should-retry": "true"}),
        error(402, {"Retry-After": "0.01"}, metadata={"limit_source": "openrouter_in_flight_budget"}),
        error(429, message="You exceeded your current quota", details=[{"quotaId": "RequestsPerMinute"}]),
    ],
)
async def test_other_faults_that_are_retried(service, connect, fault):
    service.respond = in_turn(fault, "Ano.")
    assert (await ask(connect())).text == "Ano."
    assert len(service.calls) == 2


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (Fault(401), "api_key_env"),
        (Fault(403), "refused access"),
        (Fault(400, body=[{"error": {"message": "API key not valid."}}]), "refused access"),
        (Fault(404), 'does not know the model "kuryr"'),
        (Fault(400, "Invalid model: kuryr"), "check the name"),
        (Fault("body_error", "Unexpected endpoint or method."), "most end in /v1"),
        (Fault(402), "add credit"),
        (error(429, type="insufficient_quota"), "add credit"),
        (error(429, code="project_spend_limit_exceeded"), "add credit"),
        (error(429, code="organization_usage_limit_exceeded"), "add credit"),
        (error(429, details={"error_code": "enforced_spend_limit_reached"}), "add credit"),
        (error(429, details=[{"violations": [{"quotaId": "RequestsPerDayPerProject"}]}]), "add credit"),
        (error(422, type="budget_exceeded"), "add credit"),
        (Fault(403, "Workspace budget reached"), "add credit"),
        (Fault(400, "You have reached your specified API usage limits."), "add credit"),
        (error(429, {"Retry-After": "10800"}), "wait of 3 hours"),
        (Fault(500, "model requires more system memory (9 GiB) than is available"), "lower `context`"),
        (Fault("raw", body=b"<!DOCTYPE html><p>Hi</p>"), "web page.*correct base_url"),
    ],
)
async def test_a_lasting_fault_stops_the_model_and_no_other(service, connect, fault, advice):
    service.respond = lambda call: fault if call.model == "kuryr" else "Ano."
    model = connect()
    with pytest.raises(ModelUnavailableError, match=advice):
        await ask(model)
    requests = len(service.requests)
    assert len(service.calls) == 1 or fault.kind == "raw"
    with pytest.raises(ModelUnavailableError, match=advice):
        await ask(model)
    assert len(service.requests) == requests
    assert (await ask(connect("server:other"))).text == "Ano."


@pytest.mark.parametrize(
    ("provider", "fault", "advice"),
    [
        ("server", error(400, type="exceed_context_size_error"), "llama-server -c"),
        ("ollama", Fault(400, "the input length exceeds the context length"), "raise `context`"),
        ("anthropic", Fault(400, "prompt is too long: 250000 tokens"), "no longer fits"),
        ("anthropic", Answer("Půl", finish="model_context_window_exceeded"), "no longer fits"),
        ("server", error(500, {"x-should-retry": "false"}), "resume later"),
        ("openrouter", raw_stream({"error": {"availability": {"retryable": False}}}), "resume later"),
        ("server", Fault(400, "odd\n\x1b[2J" + "long " * 900), "rejected the request"),
    ],
)
async def test_a_fault_of_one_call_stops_only_that_call(service, connect, provider, fault, advice):
    service.respond = in_turn(fault, "Ano.")
    model = connect(provider)
    with pytest.raises(CallFailedError, match=advice) as caught:
        await ask(model)
    assert str(caught.value).isprintable()
    assert len(str(caught.value)) < 400
    assert (await ask(model)).text == "Ano."


@pytest.mark.parametrize(
    "fault",
    [
        error(400, code="content_filter"),
        Fault(400, "Content Exists Risk"),
        Fault(400, "Output blocked by content filtering policy"),
        Fault(403, 'This model requires moderation. Your input was flagged for "violence".'),
        raw_stream({"error": {"message": "No.", "metadata": {"error_type": "content_policy_violation"}}}),
    ],
)
async def test_a_filter_that_comes_as_an_error_is_an_answer(service, connect, fault):
    service.respond = lambda call: fault
    reply = await ask(connect())
    assert (reply.text, reply.making.finish, len(service.calls)) == ("", "filtered", 1)


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry-after-ms": "1500", "retry-after": "9"}, 1.5),
        ({"retry-after": "0.5"}, 0.5),
        ({"retry-after": "Thu, 01 Jan 1970 00:00:00 GMT"}, 0),
        ({"retry-after": "soon"}, None),
        ({"retry-after": "nan"}, None),
        ({}, 34),
    ],
)
def test_the_wait_that_a_service_asks_for(headers, wait):
    body = b'[{"error": {"details": [{"retryDelay": "34s"}]}}]'
    fault = faults.from_response(429, headers, body)
    assert fault.wait == wait
    assert retries.Retries(0).delay_after(fault, 0, True) == pytest.approx(wait or 0, abs=0.01)


def test_a_date_hours_away_is_a_long_wait():
    headers = {"retry-after": formatdate(time.time() + 7200, usegmt=True)}
    assert faults.from_response(503, headers, b"").kind is faults.Kind.LONG_WAIT


async def test_a_service_that_only_fails_is_given_up(service, connect):
    service.respond = lambda call: Fault(500)
    model = connect()
    for expected in (CallFailedError, CallFailedError, ModelUnavailableError, ModelUnavailableError):
        with pytest.raises(expected, match=r"keeps failing.*HTTP 500.*resume later"):
            await ask(model)
    assert len(service.calls) == 3 * retries.ATTEMPTS


async def test_a_call_that_is_waiting_ends_when_its_model_stops(service, connect):
    service.respond = in_turn(Fault(429, headers={"Retry-After": "100"}), Fault(402))
    model = connect()
    outcomes = await asyncio.gather(ask(model), ask(model), return_exceptions=True)
    assert [type(outcome) for outcome in outcomes] == [ModelUnavailableError] * 2
    assert len(service.calls) == 2


async def test_a_wrong_key_costs_one_request_however_many_samples_start(service, connect, monkeypatch):
    monkeypatch.setattr("trapbench.models.remote.model._LOOPBACK_HEAD_START_SECONDS", 60)
    service.respond = lambda call: Fault(401)
    model = connect()
    outcomes = await asyncio.gather(*(ask(model) for _ in range(5)), return_exceptions=True)
    assert [type(outcome) for outcome in outcomes] == [ModelUnavailableError] * 5
    assert len(service.calls) == 1


async def test_a_server_that_is_not_running_stops_its_model(connect):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        model = connect(base_url=f"http://127.0.0.1:{reserved.getsockname()[1]}/v1")
        assert (await model.describe()).reasons is None
        with pytest.raises(ModelUnavailableError, match=r"cannot reach.*start the server"):
            await ask(model)


@pytest.mark.parametrize("provider", WIRES)
async def test_an_endless_reply_is_cut_by_length(service, connect, provider):
    service.respond = lambda call: Fault("endless")
    reply = await ask(connect(provider))
    assert (len(reply.text), reply.making.finish) == (MAX_REPLY_CHARACTERS, "length")


async def test_an_endless_trickle_is_cut_by_time(service, connect, monkeypatch):
    monkeypatch.setattr(attempt, "LONGEST_CALL_SECONDS", 0.1)
    monkeypatch.setattr(attempt, "LONGEST_CALL_IN_SILENCES", 0)
    service.respond, service.gap = lambda call: "slovo " * 5000, 0.01
    with pytest.raises(CallFailedError, match=r"was cut.*had not ended"):
        await ask(connect(timeout=10))
