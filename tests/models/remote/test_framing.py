import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trapbench.models.remote.faults import FaultError
from trapbench.models.remote.framing import Framer


def read(content, size):
    framer = Framer()
    events = [
        event for start in range(0, len(content), size) for event in framer.feed(content[start:][:size])
    ]
    return [*events, *framer.finish()]


@given(
    st.lists(st.fixed_dictionaries({"text": st.text()})),
    st.sampled_from(["data: {}\n\n", ": ping\r\nevent: x\r\ndata:{}\r\n\r\n", "data: {}\n", "{}\n"]),
    st.integers(1, 50),
)
def test_events_survive_any_cut_of_their_bytes(events, shape, size):
    content = "".join(shape.format(json.dumps(event, ensure_ascii=False)) for event in events)
    assert read(content.encode(), size) == events


@pytest.mark.parametrize(
    "content",
    [
        b'data: {"a\n\ndata: {}\n\n',
        b'{"a\n{}\n',
        b"ta: {}\n\ndata: {}\n\n",
        b"data: " + b"[" * 100_000,
        b"x" * 17_000_000,
    ],
    ids=["broken event", "broken line", "lost start", "deep", "endless line"],
)
def test_a_broken_event_is_never_skipped(content):
    with pytest.raises(FaultError):
        read(content, len(content))
