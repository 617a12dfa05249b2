import asyncio
import math
import random

import pytest

from tests.support.fake_service import Fault
from tests.support.fake_service.asking import WIRES, as_history, ask, in_turn
from trapbench.models.protocol import ChatMessage
from trapbench.models.remote.throttle import Throttle


async def play(model, name, turns):
    history, texts = [], []
    for turn in range(turns):
        history.append(ChatMessage("user", f"{name}/{turn}"))
        reply = await ask(model, *history)
        history.append(as_history(reply))
        texts.append(reply.text)
    return texts


async def test_no_conversation_is_lost_or_mixed_when_a_third_of_calls_fail(service, connect):
    service.respond, service.fault_rate = lambda call: f"Na {call.last}.", 1 / 3
    models = [connect(WIRES[number % 4]) for number in range(13)]
    played = await asyncio.gather(*(play(models[number % 13], number, 10) for number in range(65)))
    assert played == [[f"Na {number}/{turn}." for turn in range(10)] for number in range(65)]
    assert len(service.answered) == 650 < 0.75 * len(service.calls)


@pytest.mark.slow
async def test_500_calls_are_in_flight_at_once_and_keep_their_connections(service, connect):
    everyone = asyncio.Barrier(500)

    async def respond(call):
        await asyncio.wait_for(everyone.wait(), 60)
        return "Ano."

    service.respond = respond
    model = connect()
    await asyncio.gather(*(play(model, number, 2) for number in range(500)))
    assert (service.most_in_flight, service.connections, len(service.calls)) == (500, 500, 1000)


async def test_models_on_one_full_service_share_a_limit(service, connect):
    service.respond, service.delay = lambda call: Fault(429) if service.in_flight > 4 else "Ano.", 0.01
    models = [connect(f"server:m{number}") for number in range(20)]
    await asyncio.gather(*(play(models[number % 20], number, 5) for number in range(40)))
    assert len(service.answered) == 200 > len(service.calls) / 2.5


async def test_a_cancelled_call_frees_its_place(service, connect):
    service.respond = in_turn(Fault(429), Fault("stall"), "Ano.")
    model, heard = connect(), asyncio.Event()

    class Listener(list):
        def append(self, delta):
            if delta.kind == "text":
                heard.set()

    stalled = asyncio.create_task(ask(model, deltas=Listener()))
    await heard.wait()
    cancelled_while_waiting, waiting = asyncio.create_task(ask(model)), asyncio.create_task(ask(model))
    await asyncio.sleep(0)
    cancelled_while_waiting.cancel()
    stalled.cancel()
    assert (await waiting).text == "Ano."
    assert stalled.cancelled()
    assert len(service.calls) == 3


@pytest.fixture
async def throttle():
    """One that has had 65 calls in flight."""
    throttle = Throttle()
    for _ in range(65):
        await throttle.__aenter__()
    return throttle


def test_the_limit_drops_and_then_recovers_by_itself(throttle):
    assert throttle.limit == math.inf
    for _ in range(200):
        throttle.note_overload()
    assert throttle.limit == 1
    for _ in range(50):
        throttle.note_answer()
    assert throttle.limit == math.inf


def test_random_overloads_do_not_wear_the_limit_down(throttle):
    draw, limits = random.Random(1), []
    for _ in range(10_000):
        throttle.note_overload() if draw.random() < 1 / 3 else throttle.note_answer()
        limits.append(throttle.limit)
    assert min(limits) > 30
