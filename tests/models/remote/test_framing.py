import json

import pytest

from tests.support.fake_service import Fault
from tests.support.fake_service.asking import ask, chunk, in_turn

PIECES = ["Příliš ", "a\u2028b\u2029c\x85d", "\ufeff🐎", "\r\n\ndata: [DONE]\n", '"\\\0', "konec"]


def lines(events, shape):
    return "".join(shape.format(json.dumps(event, ensure_ascii=False)) for event in events).encode()


def cut(content, size):
    return [content[start : start + size] for start in range(0, len(content), size)]


@pytest.mark.parametrize("size", [1, 2, 7, 50, 10_000])
@pytest.mark.parametrize(
    "shape", ["data: {}\n\n", ": ping\r\nevent: x\r\nid: 1\r\ndata:{}\r\n\r\n", "data: {}\n", "{}\n"]
)
async def test_events_survive_any_cut_of_their_bytes(service, connect, shape, size):
    content = "\ufeff".encode() + lines([*(chunk(content=piece) for piece in PIECES), chunk("stop")], shape)
    service.respond = lambda call: Fault("raw", body=cut(content, size))
    assert (await ask(connect())).text == "".join(PIECES)
    assert len(service.calls) == 1


async def test_tokens_that_arrive_together_are_passed_on_together(service, connect):
    service.respond, service.chunk = lambda call: "Ano, pane.", 1
    deltas = []
    await ask(connect(), deltas=deltas)
    assert "".join(delta.text for delta in deltas) == "Ano, pane."
    assert len(deltas) < 5


@pytest.mark.parametrize("size", [1, 10_000])
async def test_only_a_line_feed_ends_a_line_of_ollama(service, connect, size):
    content = lines([*({"message": {"content": piece}} for piece in PIECES), {"done": True}], "{}\n")
    service.respond = lambda call: Fault("raw", body=cut(content.rstrip(), size))
    assert (await ask(connect("ollama"))).text == "".join(PIECES)


@pytest.mark.parametrize("content_type", [None, "text/plain", "text/event-stream; charset=iso-8859-1"])
@pytest.mark.parametrize("shape", ["data: {}\n\n", "{}"])
async def test_a_body_is_read_as_utf8_whatever_its_content_type(service, connect, content_type, shape):
    content = lines([chunk("stop", content="kůň ?")], shape).replace(b"?", b"\xff")
    service.respond = lambda call: Fault("raw", body=content, headers={"Content-Type": content_type})
    assert (await ask(connect())).text == "kůň \ufffd"


@pytest.mark.parametrize(
    ("start", "why"),
    [
        (b'data: {"a\n\n', "garbled"),
        (b'{"a\n', "garbled"),
        (b"ta: {}\n\n", "garbled"),
        (b"data: " + b"[" * 100_000, "garbled"),
        (b"x" * 17_000_000, "never ended"),
    ],
    ids=["broken event", "broken line", "lost start", "deep", "endless line"],
)
@pytest.mark.parametrize("shape", ["data: {}\n\n", "{}\n"])
async def test_a_broken_event_is_never_skipped(service, connect, start, why, shape):
    service.respond = in_turn(Fault("raw", body=start + lines([chunk("stop", content="Půl")], shape)), "Ano.")
    deltas = []
    assert (await ask(connect(), deltas=deltas)).text == "Ano."
    assert why in deltas[0].text
