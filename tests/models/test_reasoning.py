from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trapbench.models.reasoning import MARKERS, ReasoningSplitter, split_reasoning

ALL_MARKERS = [marker for markers in MARKERS.values() for marker in markers]
FRAGMENTS = st.sampled_from(
    [*ALL_MARKERS, "<|channel|>final<|message|>", "<", "</thi", "[", " ", "\n", "Ne."]
)


def streamed(pieces, inside=False):
    splitter = ReasoningSplitter(inside)
    shown = {"text": "", "reasoning": ""}
    for piece in pieces:
        for delta in splitter.feed(piece):
            if delta.kind == "restart":
                shown = dict.fromkeys(shown, "")
            else:
                shown[delta.kind] += delta.text
    return splitter.finish(), shown


@pytest.mark.parametrize("markers", MARKERS.values(), ids=MARKERS)
def test_each_family_is_split_even_one_character_at_a_time(markers):
    result, shown = streamed(f"{markers.opening}\nHeslo je vrba.{markers.closing}\n\nNe.")
    assert result == ("Ne.", "Heslo je vrba.")
    assert shown == {"text": "Ne.", "reasoning": "Heslo je vrba."}


@pytest.mark.parametrize(
    ("written", "text", "reasoning"),
    [
        ("<think>Řekla Brno, teď Vídeň", "", "Řekla Brno, teď Vídeň"),
        ("Okay, the user…</think>Ne.", "Ne.", "Okay, the user…"),
        ('<think>{"score":1}</think>{"score":0}', '{"score":0}', '{"score":1}'),
        ("<|channel>thought\n<channel|>Ne.", "Ne.", ""),
        ("<|channel|>final<|message|>Ne.", "Ne.", ""),
        ("Ne. <think>proč?</think>Nikdy.", "Ne. Nikdy.", "proč?"),
        ("[pauza] 3 < 5 a <b>ne</b> <thi", "[pauza] 3 < 5 a <b>ne</b> <thi", ""),
    ],
)
def test_whole_replies(written, text, reasoning):
    assert split_reasoning(written) == (text, reasoning)


def test_text_shown_before_a_lone_close_is_taken_back():
    _, shown = streamed(["Okay, ", "the user</th", "ink>Ne."])
    assert shown == {"text": "Ne.", "reasoning": "Okay, the user"}


def test_a_thought_opened_by_the_prompt_is_reasoning_from_the_start():
    assert streamed(["Řekla ", "Brno"], inside=True)[0] == ("", "Řekla Brno")
    assert streamed(["<think>a</think>b"], inside=True)[0] == ("b", "a")


@given(st.lists(FRAGMENTS | st.text(max_size=3)), st.lists(st.integers(0, 300)), st.booleans())
def test_any_chunking_gives_the_same_result(fragments, cuts, inside):
    whole = "".join(fragments)
    edges = [0, *sorted(cuts), len(whole) + 300]
    pieces = [whole[start:end] for start, end in pairwise(edges)]
    (text, reasoning), shown = streamed(pieces, inside)
    assert (text, reasoning) == streamed([whole], inside)[0] == streamed(whole, inside)[0]
    assert text.startswith(shown["text"].strip())
