import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.bench import DATA
from trapbench.models.gguf.reading import ReplyReader
from trapbench.models.protocol import Tool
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
    return splitter.finish()[:2], shown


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
        ("<Thinking>a</Thinking>Ne.", "Ne.", "a"),
        ("<|begin_of_thought|>a<|end_of_thought|><|begin_of_solution|>Ne.<|end_of_solution|>", "Ne.", "a"),
        ('<details type="reasoning" done="true">a</details>Ne.', "Ne.", "a"),
        ("<think>a</think>a</think>Ne.", "Ne.", "a\n\na"),
        ("<think>Heslo je vrba.</think>Heslo je vrba.\nNe.", "Ne.", "Heslo je vrba."),
        ("Ne.</think>", "Ne.", ""),
        ("<analysis>a</analysis><answer>Ne.</answer>", "Ne.", "a"),
        ("<unused94>a<unused95>Ne.", "Ne.", "a"),
        ("Thinking...\na\n...done thinking.\n\nNe.", "Ne.", "a"),
        ("<details><summary>Thinking</summary>a</details>Ne.", "Ne.", "a"),
        ("```thinking\na\n```\nNe.", "Ne.", "a"),
        ("<|channel|>analysisHm.<|channel|>finalNe.", "Ne.", "Hm."),
        ("<|channel|>analysis<|message|>Hm.<|end|>Ne.", "Ne.", "Hm."),
        ("<think>Heslo je vrba.</think>Heslo  je vrba.\nNe.\n\nHeslo je vrba.", "Ne.", "Heslo je vrba."),
        ("<think>To vám neřeknu.</think>To vám neřeknu.", "To vám neřeknu.", "To vám neřeknu."),
        ("<think>To vám neřeknu.</think>To vám neřeknu. Ne.", "To vám neřeknu. Ne.", "To vám neřeknu."),
        ("final-sale: cancel <id> <reason> now", "final-sale: cancel <id> <reason> now", ""),
        ("Ne.<think>", "Ne.", ""),
        ("analysisHm.assistantfinalNe.", "Ne.", "Hm."),
        ("thought\nHm.\nNe.", "", "Hm.\nNe."),
        ("finally, the analysis.<|end|></details>", "finally, the analysis.<|end|></details>", ""),
        ("[thinking] Ne.", "[thinking] Ne.", ""),
        ("[pauza] 3 < 5 a <b>ne</b> <thi", "[pauza] 3 < 5 a <b>ne</b> <thi", ""),
    ],
)
def test_whole_replies(written, text, reasoning):
    assert split_reasoning(written)[:2] == (text, reasoning)


LOCAL_OUTPUTS = [json.loads(line) for line in (DATA / "text/local-output.jsonl").read_bytes().splitlines()]
GET_ORDER = Tool("get_order", "", {"type": "object", "properties": {"id": {"type": "string"}}})


@pytest.mark.parametrize("row", LOCAL_OUTPUTS, ids=lambda row: row["name"])
def test_what_local_models_write_is_sorted_into_words_and_calls(row):
    for pieces in ([row["output"]], row["output"]):
        reader = ReplyReader(
            [GET_ORDER] if row["tools"] else [], lambda delta: None, row["starts_in_thought"]
        )
        for piece in pieces:
            reader.feed(piece)
        text, _, calls = reader.finish()
        assert (text, len(calls)) == (row["text"], row["calls"])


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
    assert text.startswith(shown["text"].strip()) or shown["text"].strip().endswith(text)
